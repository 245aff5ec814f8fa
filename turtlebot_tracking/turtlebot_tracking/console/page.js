const HEARTBEAT = 200; // ms
const SILENCE = 2000; // ms without a word from the robot
const UNCONFIRMED = 500; // ms after which the page says that Stop has not got through
const TAP = 0.04; // share of the picture below which a drag is a tap
const PNG = 0x89; // a cut-out's first byte; video is JPEG

const element = (id) => document.getElementById(id);
const video = element("video");
const pen = video.getContext("2d");
let socket, picture, drag;
let people = [];
let heardAt = 0;
let presses = 0;
let stop = null; // a press of Stop that the robot has not confirmed yet

function send(...command) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
}

function show(state) {
  element("headline").textContent = state.headline;
  element("reason").textContent = state.reason;
  element("distance").textContent = state.distance ? `${state.distance.toFixed(1)} m` : "";
  element("follow").disabled = !state.tracking || state.following || stop !== null;
  element("cutout").disabled = !state.tracking;
  document.body.classList.toggle("stale", !state.live);
  people = state.people ?? [];
}

function notify(text) {
  element("notice").textContent = text;
}

function pressStop() {
  stop = { number: (presses += 1), at: stop?.at ?? performance.now() };
  repeatStop();
}

function repeatStop() {
  if (!stop) return;
  send("stop", stop.number);
  element("alarm").hidden = performance.now() - stop.at < UNCONFIRMED;
}

function confirmStop(number) {
  if (number !== stop?.number) return;
  stop = null;
  element("alarm").hidden = true;
}

function outline([x, y, width, height], colour, dashes) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: video.width / 250 });
  pen.setLineDash(dashes);
  pen.strokeRect(x * video.width, y * video.height, width * video.width, height * video.height);
}

function draw() {
  if (!picture) return;
  Object.assign(video, { width: picture.width, height: picture.height });
  pen.drawImage(picture, 0, 0);
  people.forEach((box) => outline(box, "#4db8ff", [8, 5]));
  if (drag) outline(between(drag.from, drag.to), "#ffcf66", []);
}

function download(bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
  Object.assign(document.createElement("a"), { href, download: "cutout.png" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  notify("");
}

async function receive({ data }) {
  heardAt = performance.now();
  if (typeof data === "string") {
    const { state, notice, stopped } = JSON.parse(data);
    if (stopped) return confirmStop(stopped);
    return state ? show(state) : notify(notice);
  }
  if (new Uint8Array(data)[0] === PNG) return download(data);
  const next = await createImageBitmap(new Blob([data]));
  picture?.close();
  picture = next;
  draw();
  send("shown");
}

function disconnect() {
  if (!socket) return;
  socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
  const reason = "The robot may still be moving. If it has restarted, open its new link.";
  show({ headline: "Not connected", reason });
}

function beat() {
  const wanted = !document.hidden || stop !== null;
  if (!wanted || performance.now() - heardAt > SILENCE) disconnect();
  if (!socket && wanted) {
    socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
    Object.assign(socket, { binaryType: "arraybuffer", onmessage: receive, onclose: disconnect });
    heardAt = performance.now();
  }
  send("alive");
  repeatStop();
}

// As shares of the picture, which may be letterboxed in its element.
function pointOf(event) {
  const { left, top, width, height } = video.getBoundingClientRect();
  const scale = Math.min(width / video.width, height / video.height);
  const x = 0.5 + (event.clientX - left - width / 2) / (scale * video.width);
  const y = 0.5 + (event.clientY - top - height / 2) / (scale * video.height);
  return [x, y].map((share) => Math.min(Math.max(share, 0), 0.999));
}

function between([x0, y0], [x1, y1]) {
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

video.onpointerdown = (event) => {
  video.setPointerCapture(event.pointerId);
  drag = { from: pointOf(event), to: pointOf(event) };
};
video.onpointermove = (event) => {
  if (!drag) return;
  drag.to = pointOf(event);
  draw();
};
video.onpointerup = (event) => {
  if (!drag) return;
  const box = between(drag.from, pointOf(event));
  send("select", ...(Math.max(box[2], box[3]) < TAP ? drag.from : box));
  drag = null;
};
video.onpointercancel = () => (drag = null);

element("follow").onclick = () => {
  notify("");
  send("follow");
};
element("cutout").onclick = () => {
  notify("cutting out…");
  send("cutout");
};
// On the way down, since a finger that slides while its owner walks makes no click.
element("stop").onpointerdown = element("stop").onclick = pressStop;
document.onkeydown = ({ key }) => key === "Escape" && pressStop();
document.onvisibilitychange = beat;
setInterval(beat, HEARTBEAT);
beat();
