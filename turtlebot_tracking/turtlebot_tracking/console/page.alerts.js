// Sounds and vibrations for the person who walks ahead and does not look at the screen.

const REPEAT = 3000; // ms
const SIGNALS = {
  behind: { notes: [520, 780], length: 120, repeats: true },
  searching: { notes: [880, 660, 440], length: 180, repeats: true },
  blocked: { notes: [330, 330], length: 350, repeats: true },
  stopped: { notes: [260], length: 900, repeats: false },
};
const PAUSE = 80; // ms between notes

class Alerts {
  #audio = null;
  #name = "";
  #playedAt = 0;

  // Browsers allow neither sound nor vibration until the page has been touched.
  constructor() {
    document.addEventListener("pointerup", () => (this.#audio ??= new AudioContext()).resume());
  }

  update(name) {
    const signal = SIGNALS[name];
    const due = name !== this.#name || (signal?.repeats && performance.now() - this.#playedAt > REPEAT);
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
