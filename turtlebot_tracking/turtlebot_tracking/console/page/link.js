// The WebSocket. It reconnects by itself, and repeats each request until the robot answers it.
// Browsers delay WebSockets for seconds once many have failed. So a stop also goes by plain HTTP,
// and a WebSocket that has failed is tried again only rarely, until HTTP gets through.

const HEARTBEAT = 200; // ms
const SILENCE = 1500; // ms without a word from the robot
const RETRY = 5000; // ms between two WebSockets that fail

class Link {
  socket = null;
  lost = false; // it has been silent, and has not answered since
  refused = false; // the robot no longer takes this link's token
  #heardAt = 0;
  #retryAt = 0;
  #asking = false;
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
    const patience = this.socket?.readyState === WebSocket.CONNECTING && this.lost ? RETRY : SILENCE;
    if (this.socket && (!wanted || now - this.#heardAt > patience)) this.#drop(Boolean(wanted));
    if (!this.socket && wanted) now >= this.#retryAt ? this.#open() : this.#ask();
    if (this.pending("stop")) this.#post(this.pending("stop"));
    this.send("alive");
    for (const [kind, { number, words, deadline, failure }] of this.#requests) {
      if (now < deadline) this.send(number, ...words);
      else if (this.#requests.delete(kind)) this.handlers.notice(failure);
    }
    this.handlers.change();
  }

  #open() {
    this.#heardAt = performance.now();
    this.#retryAt = this.#heardAt + RETRY;
    this.socket = Object.assign(new WebSocket(`ws://${location.host}/socket${location.search}`), {
      binaryType: "arraybuffer",
      onopen: () => this.beat(),
      onmessage: ({ data }) => this.#receive(data),
      onclose: () => this.#drop(true),
    });
  }

  #drop(lost) {
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
    this.lost = lost;
    this.handlers.state(null);
  }

  #fetch(address, method) {
    return fetch(address, { method, signal: AbortSignal.timeout?.(SILENCE) }).catch(() => null);
  }

  // Whether the robot is back. A WebSocket would not say why it was refused.
  async #ask() {
    if (this.#asking) return;
    this.#asking = true;
    const reply = await this.#fetch(location.href, "HEAD");
    this.#asking = false;
    if (reply) this.refused = reply.status === 403;
    if (reply?.ok) this.#retryAt = 0;
  }

  async #post(stop) {
    const reply = await this.#fetch(`/${stop.words[0]}${location.search}`, "POST");
    if (reply?.ok && this.pending("stop") === stop) this.withdraw("stop");
  }

  #receive(data) {
    this.#heardAt = performance.now();
    this.lost = this.refused = false;
    this.#retryAt = 0;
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
