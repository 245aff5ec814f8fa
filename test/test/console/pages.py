"""Using the operator's page in a browser. Screenshots go to $TRACKING_SCREENSHOTS, if set."""

import asyncio
import contextlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aiohttp

from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import until

SIZES = [(390, 740), (320, 460), (568, 260), (1280, 720)]
CLEAR = SelectTarget.Request.CLEAR
SPY = """
window.felt = [];
navigator.vibrate = (pattern) => felt.push(pattern);
window.notes = 0;
window.requests = {};
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (text) {
  const [number, kind] = JSON.parse(text);
  if (kind) requests[number] = kind;
  send.call(this, text);
};
window.sockets = 0;
window.WebSocket = new Proxy(WebSocket, {
  construct: (kind, words) => ((sockets += 1), new kind(...words)),
});
OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => (notes += 1);
"""


@contextlib.contextmanager
def watchers(link, count):
    """Takes the places of pages. A busy Chromium would be silent for too long, and lose them."""
    admitted, leaving = set(), threading.Event()

    async def watch(client):
        async with client.ws_connect(link.replace("/?", "/socket?")) as socket:
            while not leaving.is_set():
                await socket.send_json(["alive"])
                with contextlib.suppress(TimeoutError):
                    if (await socket.receive(0.1)).type == aiohttp.WSMsgType.BINARY:
                        admitted.add(socket)

    async def watch_all():
        async with aiohttp.ClientSession() as client:
            await asyncio.gather(*(watch(client) for _ in range(count)))

    with ThreadPoolExecutor() as thread:  # Playwright holds this thread's event loop
        watching = thread.submit(asyncio.run, watch_all())
        try:
            until(lambda: len(admitted) == count, "a picture on each socket")
            yield
        finally:
            leaving.set()
            watching.result()


def photograph(page, name):
    if folder := os.environ.get("TRACKING_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{page.viewport_size['width']}-{name}.png"))


def place(page, x, y):
    """Of a pixel of the 320x240 picture."""
    box = page.locator("#video").bounding_box()
    scale = min(box["width"] / 320, box["height"] / 240)
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return centre[0] + (x - 160) * scale, centre[1] + (y - 120) * scale


def tap_the_person(system, page):
    system.user.call(SelectTarget, "select_target", SelectTarget.Request(mode=CLEAR))
    page.wait_for_selector("#headline:text-is('Choose a target')")

    def tapped():
        """Again if need be: the person has jumped here, so their box may be an old track's."""
        page.touchscreen.tap(*place(page, 160, 110))
        with contextlib.suppress(TimeoutError):
            return until(lambda: page.is_enabled("#follow"), "the selection", patience=3)
        return print(page.text_content("#notice"))

    until(tapped, "the selection")


def tap_and_follow(system, page):
    tap_the_person(system, page)
    page.click("#follow")
    until(system.is_moving, "the robot to move")
    system.room.walking = 0.25


def drag(page, start, *by, button="left"):
    page.mouse.move(*start)
    page.mouse.down(button=button)
    page.mouse.move(start[0] + by[0], start[1] + by[1], steps=3)
    page.mouse.up(button=button)


def pinch(page, first, second):
    touch = page.context.new_cdp_session(page).send
    for kind, gap in (("touchStart", 0), ("touchMove", 45)):
        ends = (first, -gap), (second, gap)
        fingers = [{"x": x + shift, "y": y + shift} for (x, y), shift in ends]
        touch("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def cut_off(page):
    """The parts that are not whole on the screen, or that run into another."""
    return page.evaluate("""() => {
      const parts = [...document.querySelectorAll("h1, #state p, .refused p, button, canvas")];
      const box = (part) => part.getBoundingClientRect();
      const meet = (a, b) => Math.min(a.right, b.right) > Math.max(a.left, b.left) + 1
        && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 1;
      return parts.filter((part) => box(part).bottom > innerHeight + 1
        || box(part).right > innerWidth + 1 || part.scrollWidth > part.clientWidth + 1
        || parts.some((other) => other !== part && meet(box(part), box(other)))
      ).map((part) => part.id || part.tagName);
    }""")


def at_each_size(page, name):
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        photograph(page, name)
        assert cut_off(page) == []
        yield
