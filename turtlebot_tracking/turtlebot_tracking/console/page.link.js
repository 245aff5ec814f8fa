// The WebSocket. It reconnects by itself, and repeats each request until the robot answers it.

const HEARTBEAT = 200; // ms
const SILENCE = 1500; // ms without a word from the robot

class Link {
  socket = null;
  lost = false; // it has been silent, and has not answered since
  refused = false; // the robot no longer takes this link's token
  #heardAt = 0;
  #count = 0;
  #requests = new Map(); // by kind; a newer one replaces an older one

  constructor(handlers) {
    this.handlers = handlers;
    setInterval(() => this.beat(), HEARTBEAT);
    document.addEventListener("visibilitychange", () => this.beat());
  }

  // After `patience` ms without an answer it is given up, and `failure` is shown.
  // If the robot refuses it, `otherwise` is asked for in its place.
  request(kind, words, patience = Infinity, failure = "", otherwise = null) {
    const at = this.#requests.get(kind)?.at ?? performance.now();
    const deadline = performance.now() + patience;
    this.#requests.delete(kind); // the robot expects rising numbers
    this.#requests.set(kind, { number: (this.#count += 1), words, at, deadline, failure, patience, otherwise });
    this.beat();
  }

  pending(kind) {
    return this.#requests.get(kind);
  }

  withdraw(kind) {
    this.#requests.delete(kind);
  }

  send(...message) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  beat() {
    const now = performance.now();
    const wanted = !document.hidden || this.pending("stop");
    if (this.socket && (!wanted || now - this.#heardAt > SILENCE)) this.#drop(Boolean(wanted));
    if (!this.socket && wanted) this.#open();
    this.send("alive");
    for (const [kind, { number, words, deadline, failure }] of this.#requests) {
      if (now < deadline) this.send(number, ...words);
      else if (this.#requests.delete(kind)) this.handlers.notice(failure);
    }
    this.handlers.change();
  }

  #open() {
    this.#heardAt = performance.now();
    this.socket = Object.assign(new WebSocket(`ws://${location.host}/socket${location.search}`), {
      binaryType: "arraybuffer",
      onopen: () => this.beat(),
      onmessage: ({ data }) => this.#receive(data),
      onclose: () => this.#drop(true),
      onerror: () => this.#checkToken(),
    });
  }

  #drop(lost) {
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = this.socket.onerror = null;
    this.socket.close();
    this.socket = null;
    this.lost = lost;
    this.handlers.state(null);
  }

  // A WebSocket does not say why it was refused.
  async #checkToken() {
    const reply = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (reply) this.refused = reply.status === 403;
  }

  #receive(data) {
    this.#heardAt = performance.now();
    this.lost = this.refused = false;
    if (typeof data !== "string") return this.handlers.picture(data);
    const message = JSON.parse(data);
    if ("state" in message) return this.handlers.state(message.state);
    if ("map" in message) return this.handlers.map(message.map);
    for (const [kind, { number, patience, failure, otherwise }] of this.#requests) {
      if (number !== message.done) continue;
      this.#requests.delete(kind);
      if (message.notice && otherwise) this.request(kind, otherwise, patience, failure);
      else this.handlers.notice(message.notice);
    }
    this.handlers.change();
  }
}
