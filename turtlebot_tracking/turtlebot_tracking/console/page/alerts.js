// Sounds and vibrations for the person who walks ahead and does not look at the screen.

// `every` is the ms after which a signal is repeated.
const SIGNALS = {
  behind: { notes: [520, 780], length: 120, every: 3000 },
  searching: { notes: [880, 660, 440], length: 180, every: 3000 },
  blocked: { notes: [330, 330], length: 350, every: 3000 },
  stopped: { notes: [260], length: 900 },
  calling: { notes: [660], length: 250, every: 10000 },
  countdown: { notes: [660], length: 100, every: 900 },
  chosen: { notes: [520, 660, 780], length: 150 },
  recognised: { notes: [780, 1040], length: 150 },
  nobody: { notes: [440, 260], length: 300 },
  battery: { notes: [990, 990, 990], length: 80 },
};
const PAUSE = 80; // ms between notes

class Alerts {
  #audio = null;
  #name = "";
  #playedAt = 0;

  // Browsers allow neither sound nor vibration until the page has been touched.
  constructor() {
    document.addEventListener("pointerup", () => (this.#audio ??= new AudioContext()).resume());
    // A hidden page may not vibrate, and may have been muted, so a signal is given again on return.
    document.addEventListener("visibilitychange", () => document.hidden || (this.#name = ""));
  }

  update(name) {
    const signal = SIGNALS[name];
    const due = name !== this.#name || performance.now() - this.#playedAt > signal?.every;
    this.#name = name;
    if (signal && due && this.#audio) this.#play(signal);
  }

  #play({ notes, length }) {
    this.#playedAt = performance.now();
    navigator.vibrate?.(notes.flatMap(() => [length, PAUSE]));
    notes.forEach((frequency, index) => {
      const tone = new OscillatorNode(this.#audio, { frequency, type: "triangle" });
      const start = this.#audio.currentTime + (index * (length + PAUSE)) / 1000;
      tone.connect(this.#audio.destination);
      tone.start(start);
      tone.stop(start + length / 1000);
    });
  }
}
