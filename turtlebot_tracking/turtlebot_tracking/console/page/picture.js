// The camera's picture, and taps and drags on it. Places are shares of its width and height.

// In px on the screen:
const SLOP = 32; // by which a tap may slide, and twice as far on a person
const NARROWEST = 10; // side of a box

class Picture {
  people = [];
  #frame = null;
  #drag = null;

  constructor(canvas, handlers) {
    Object.assign(this, { canvas, handlers, pen: canvas.getContext("2d") });
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => this.#release(event);
    canvas.onpointercancel = canvas.oncontextmenu = () => {
      this.#drag = null;
    };
    // A second finger ends the gesture, wherever it comes down.
    addEventListener("pointerdown", ({ isPrimary }) => isPrimary || (this.#drag = null), { capture: true });
  }

  async show(jpeg) {
    const frame = await createImageBitmap(new Blob([jpeg]));
    this.#frame?.close();
    this.#frame = frame;
    this.#draw();
  }

  #draw() {
    if (!this.#frame) return;
    Object.assign(this.canvas, { width: this.#frame.width, height: this.#frame.height });
    this.pen.drawImage(this.#frame, 0, 0);
    this.people.forEach(({ box }) => this.#outline(box, "#4db8ff", [8, 5]));
    if (this.#drag && Math.min(...this.#slide()) >= NARROWEST) this.#outline(this.#box(), "#ffcf66", []);
  }

  #outline([x, y, w, h], colour, dashes) {
    const { width, height } = this.canvas;
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width / 200 });
    this.pen.setLineDash(dashes);
    this.pen.strokeRect(x * width, y * height, w * width, h * height);
  }

  // Any button but the first ends the gesture.
  #press(event) {
    const plain = event.isPrimary && event.button === 0 && !event.ctrlKey;
    const inside = this.#shares(event).every((share) => share >= 0 && share < 1);
    this.#drag = plain && inside ? { from: event, to: event, people: this.people } : null;
    if (this.#drag) this.canvas.setPointerCapture(event.pointerId);
  }

  #move(event) {
    if (!this.#drag || !event.isPrimary) return;
    this.#drag.to = event;
    this.#draw();
  }

  #release(event) {
    this.#move(event);
    if (!this.#drag) return;
    const [longer, shorter] = this.#slide().sort((a, b) => b - a);
    const [x, y, w, h] = this.#box();
    const point = ["point", x + w / 2, y + h / 2];
    const box = shorter >= NARROWEST ? ["box", x, y, w, h] : null;
    const person = longer < 2 * SLOP && this.#personAt(x + w / 2, y + h / 2);
    if (person) this.handlers.select(["person", person.id], point); // the track may have ended
    else if (longer < SLOP) this.handlers.select(point, box); // or it is a box round a small thing
    else if (box) this.handlers.select(box);
    else this.handlers.notice("To draw a box, drag from one corner to the opposite one.");
    this.#drag = null;
  }

  // Where boxes overlap, the one whose middle is nearest.
  #personAt(x, y) {
    const off = ({ box: [left, , w] }) => Math.abs(left + w / 2 - x) / w;
    const under = ({ box: [left, top, w, h] }) => x >= left && x <= left + w && y >= top && y <= top + h;
    return this.#drag.people.filter(under).sort((a, b) => off(a) - off(b))[0];
  }

  #slide() {
    const { from, to } = this.#drag;
    return [Math.abs(to.clientX - from.clientX), Math.abs(to.clientY - from.clientY)];
  }

  #box() {
    const corner = (event) => this.#shares(event).map((share) => Math.min(Math.max(share, 0), 1));
    const [[x0, y0], [x1, y1]] = [this.#drag.from, this.#drag.to].map(corner);
    return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  }

  // The picture may be letterboxed in its element.
  #shares({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const scale = Math.min(width / this.canvas.width, height / this.canvas.height);
    return [
      0.5 + (clientX - left - width / 2) / (scale * this.canvas.width),
      0.5 + (clientY - top - height / 2) / (scale * this.canvas.height),
    ];
  }
}
