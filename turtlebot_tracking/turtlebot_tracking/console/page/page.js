// What the page shows, and what its buttons do.

const UNCONFIRMED = 500; // ms after which the page says that Stop has not got through
const PATIENCE = 4000; // ms; a Follow that came any later would take people by surprise
const NOTICE = 6000; // ms for which a notice is shown
const STEP = 0.2; // m

const element = (id) => document.getElementById(id);
let state = null; // the robot's; null while it is unknown
let wasLeading = false; // then losing the connection stops the robot
let asked = null; // the distance last asked for, until the robot's state shows it
let cutting = null;
let noticeTimer;

const alerts = new Alerts();
const picture = new Picture(element("video"), {
  select: (words, otherwise) =>
    link.request("select", words, PATIENCE, "Your choice did not reach the robot. Try again.", otherwise),
  notice: notify,
});
const link = new Link({
  state(next) {
    state = next;
    wasLeading = next?.leading ?? wasLeading;
    picture.people = next?.people ?? [];
    show();
  },
  picture: (jpeg) => picture.show(jpeg).finally(() => link.send("shown")),
  map: (places) => drawMap(element("map"), places),
  notice: (text) => text && notify(text),
  change: show,
});

function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function notify(text, duration = NOTICE) {
  write("notice", text);
  element("notice").hidden = !text;
  clearTimeout(noticeTimer);
  if (duration) noticeTimer = setTimeout(() => (element("notice").hidden = true), duration);
}

function withoutState() {
  const alert = wasLeading ? "stopped" : "";
  if (!link.lost) return { headline: "Connecting", alert };
  if (link.refused) return { headline: "This link is out of date", step: "Open the robot's new link", alert };
  const reason = "The robot may still be moving. Trying to connect again.";
  return { headline: "Not connected", step: "Check the Wi-Fi", reason, alert };
}

function wantedDistance() {
  if (asked && (asked.distance === state?.distance || performance.now() - asked.at > PATIENCE)) asked = null;
  return asked?.distance ?? state?.distance;
}

function show() {
  const { headline, step = "", reason = "", alert, range, battery, computerLow, live } = state ?? withoutState();
  const stop = link.pending("stop");
  write("headline", headline);
  write("step", step);
  write("reason", reason);
  write("range", range ? `Target is ${range.toFixed(1)} m away` : "");
  write("battery", battery ? `Battery ${battery.percent}%${battery.charging ? ", charging" : battery.low ? ", low" : ""}` : "");
  write("computer", computerLow ? "Laptop battery low" : "");
  element("battery").classList.toggle("low", Boolean(battery?.low));
  element("alarm").hidden = !stop || performance.now() - stop.at < UNCONFIRMED;
  document.body.classList.toggle("stale", !live);
  document.body.classList.toggle("attention", Boolean(SIGNALS[alert]?.every) || link.lost);
  alerts.update(alert);
  showButtons();
}

function showButtons() {
  const { ready, paused, busy, canCutOut, foreign, limits: [least, most] = [] } = state ?? {};
  const distance = foreign ? 0 : wantedDistance();
  write("distance", distance ? `Follow at ${distance.toFixed(1)} m` : "");
  write("follow", link.pending("follow") ? "Sending…" : paused ? "Resume" : "Follow");
  element("nearer").disabled = !(distance > least);
  element("farther").disabled = !(distance && distance < most);
  element("follow").disabled = !ready || Boolean(link.pending("stop") || link.pending("follow"));
  element("pause").disabled = !busy || Boolean(link.pending("stop"));
  element("cutout").disabled = !canCutOut;
}

function changeDistance(change) {
  const [least, most] = state.limits;
  const distance = Math.min(Math.max(Math.round(10 * (wantedDistance() + change)) / 10, least), most);
  asked = { distance, at: performance.now() };
  link.request("distance", ["distance", distance], PATIENCE, "The new distance did not reach the robot.");
}

function halt(word) {
  link.withdraw("follow");
  link.request("stop", [word]);
}

// A second press gives up the first, so that a request that is never answered blocks nothing.
async function cutOut() {
  cutting?.abort();
  const { signal } = (cutting = new AbortController());
  notify("Cutting out. The first time can take minutes.", 0);
  try {
    const reply = await fetch(`/cutout${location.search}`, { method: "POST", signal });
    if (reply.status !== 200) return notify(reply.status === 503 ? await reply.text() : "Cut out was refused.");
    const href = URL.createObjectURL(await reply.blob());
    Object.assign(document.createElement("a"), { href, download: "cutout.png" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    notify("Saved as cutout.png.");
  } catch {
    if (!signal.aborted) notify("Cut out did not get through. Press it again.");
  }
}

element("nearer").onclick = () => changeDistance(-STEP);
element("farther").onclick = () => changeDistance(STEP);
element("follow").onclick = () =>
  link.request("follow", ["follow", state.lastEnd], PATIENCE, "Follow did not reach the robot. Press it again.");
element("cutout").onclick = cutOut;
// On the way down, since a finger that slides while its owner walks makes no click.
element("stop").onpointerdown = element("stop").onclick = () => halt("stop");
element("pause").onclick = () => halt("pause");
document.addEventListener("keydown", ({ key }) => key === "Escape" && halt("stop"));
drawMap(element("map"), {});
link.beat();
