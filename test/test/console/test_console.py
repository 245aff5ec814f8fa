"""The operator's page in headless Chromium."""

import asyncio
import contextlib
import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import PIL.Image
import psutil
import pytest
from pages import (
    CLEAR,
    SPY,
    at_each_size,
    drag,
    photograph,
    pinch,
    place,
    tap_and_follow,
    tap_the_person,
    watchers,
)
from std_msgs.msg import String
from std_srvs.srv import Trigger

from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import until
from tracking_system_tests.proxy import StallingProxy
from tracking_system_tests.room import PARCEL
from turtlebot_tracking.console.connection import MOST_PAGES
from turtlebot_tracking.console.hands_free.toggle import REST
from turtlebot_tracking.console.phases import Phase

LONGEST = (
    "Stopped: found no safe way to the target in 15 s: an obstacle, a drop or floor with no depth "
    "is in the way"
)


@pytest.fixture(scope="module")
def system(rig, tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    # The longest time-out, since Chromium shares the machine.
    own = f"/**: {{ros__parameters: {{port: {port}, folder: {folder}, timeout: 0.5}}}}"
    (folder / "own.yaml").write_text(own)
    options = ("--console", "local", "--button", "--matting", "--params", folder / "own.yaml")
    with rig(*options, namespace="paged") as started:
        started.link = re.findall(r"http://\S+", started.program.output)[-1]
        yield started
        assert "Traceback" not in started.program.output


@pytest.fixture
def network(system):
    with StallingProxy(system.link) as proxy:
        yield proxy


@pytest.fixture
def page(system, browser, network):
    system.room.meet()
    system.room.stranger = system.room.parcel = None
    system.room.commands.clear()
    with browser.new_context(viewport={"width": 390, "height": 740}, has_touch=True) as context:
        page, own = context.new_page(), (network.link.partition("?")[0], "blob:")
        page.problems = []
        page.on("pageerror", page.problems.append)
        page.on("request", lambda r: r.url.startswith(own) or page.problems.append(r))
        page.add_init_script(SPY)
        page.goto(network.link)
        page.wait_for_selector("#video[width='320']")
        yield page
        if not page.is_closed():
            print(page.inner_text("body"))  # pytest shows it only for a failed test
        assert page.problems == []
    until(lambda: not system.user.guard.armed, "the guard to disarm")


def test_from_tap_to_moving_robot_to_stop(system, page):
    tap_and_follow(system, page)
    page.wait_for_selector("#headline:text-is('Following')")
    assert re.fullmatch(r"Target is \d\.\d m away", page.text_content("#range"))
    page.wait_for_selector("#battery:text-is('Battery 80%')")
    photograph(page, "following")
    selection = system.user.target.selection
    page.touchscreen.tap(*place(page, 160, 110))
    drag(page, place(page, 20, 170), 60, 50)
    page.wait_for_selector("#notice:has-text('Press Stop before')")
    assert system.user.guard.armed
    assert system.user.target.selection == selection
    assert page.evaluate("felt") == []
    page.press("#stop", "Enter")
    until(lambda: not system.user.guard.armed, "the guard to disarm", patience=4)
    assert system.halts_and_stays()
    page.wait_for_selector("#reason:has-text('Stop was pressed')")
    page.wait_for_selector("#step:text-is('Press Follow')")
    page.wait_for_selector("#notice", state="hidden")


def test_a_pause_keeps_the_person_and_resuming_waits_for_them(system, page):
    tap_and_follow(system, page)
    room, selection = system.room, system.user.target.selection
    page.tap("#pause")
    page.wait_for_selector("#headline:text-is('Paused')")
    assert system.halts_and_stays()
    room.target = room.ahead(0, 50)
    page.wait_for_selector("#cutout:disabled")
    room.stranger = room.ahead(1.8, -0.3)
    room.commands.clear()
    photograph(page, "paused")
    page.tap("#follow:text-is('Resume')")
    page.wait_for_selector("#headline:text-is('Waiting to see you')")
    photograph(page, "expecting")
    assert not any(any(command[1:]) for command in room.commands)
    room.stranger, room.target = room.ahead(1.8, -0.7), room.ahead(2.4, 0.4)
    until(system.is_moving, "the robot to move")
    assert system.user.target.selection == selection
    assert until(system.user.target_place, "a place") == pytest.approx(room.target, abs=0.3)


def test_toggle_needs_no_page_and_any_page_stops_its_countdown(system, page):
    def start_countdown(seconds):
        system.user.set("console", "countdown", seconds)
        time.sleep(REST + 0.3)
        assert system.user.call(Trigger, "toggle").message == f"starting in {seconds} s"

    system.user.call(SelectTarget, "select_target", SelectTarget.Request(mode=CLEAR))
    start_countdown(15)
    page.wait_for_selector("#headline:text-is('Get ready')")
    photograph(page, "countdown")
    page.tap("#stop")
    page.wait_for_selector("#headline:text-is('Choose a target')")
    start_countdown(2)
    page.close()
    until(system.is_moving, "the robot to move")
    time.sleep(1.5)
    assert system.user.guard.armed
    answers = [system.user.call(Trigger, "toggle") for _ in range(3)]
    assert answers[0].message == "paused"
    assert not any("starting" in answer.message for answer in answers)
    assert system.halts_and_stays()


def test_a_hidden_page_stops_the_robot_and_says_so_aloud(system, page):
    tap_and_follow(system, page)
    page.wait_for_selector("#headline:text-is('Following')")
    assert page.evaluate("""() => {
      const before = notes;
      Object.defineProperty(document, "hidden", { value: true });
      document.dispatchEvent(new Event("visibilitychange"));
      return notes > before;
    }""")
    until(lambda: not system.user.guard.armed, "the guard to disarm", patience=4)


def test_stop_needs_no_websocket_and_a_dropout_uses_up_few(system, page, network):
    """Chromium delays each new WebSocket, by up to 5 s, once about 14 have failed."""
    result = system.set_off()
    with network.cut():
        page.wait_for_selector("#headline:text-is('Not connected')")
        page.tap("#stop")
        page.wait_for_selector("#alarm")
        time.sleep(2)
        assert page.evaluate("sockets") <= 3
        page.evaluate("() => { WebSocket.prototype.send = () => {}; }")
    assert "Stop was pressed" in until(result, "the result").message
    page.wait_for_selector("#alarm", state="hidden")


def test_nothing_is_cut_off_on_any_screen(system, page, network):
    page.wait_for_selector("body:not(.stale)")
    for _ in at_each_size(page, "start"):
        assert page.locator("#stop").bounding_box()["height"] >= 70
    page.route_web_socket(
        re.compile("socket"), lambda link: link.on_message(lambda _: link.send(say))
    )
    battery = {"percent": 12, "charging": False, "low": True}
    words = {"headline": "The target is out of sight", "reason": LONGEST, "battery": battery}
    words |= {"step": max((phase.step for phase in Phase), key=len), "computerLow": True}
    say = json.dumps({"state": words | {"range": 2.5, "distance": 1.2}})
    page.reload()
    page.wait_for_selector("#reason:has-text('no safe way')")
    for _ in at_each_size(page, "longest"):
        assert page.locator("#video").bounding_box()["height"] >= 100
    page.goto(network.link + "wrong")
    for _ in at_each_size(page, "refused"):
        assert "Scan the QR code" in page.text_content("p")


def test_slips_of_the_finger_choose_nothing(system, page):
    tap_the_person(system, page)
    selection, floor = system.user.target.selection, place(page, 60, 200)
    page.evaluate("requests = {}")
    pinch(page, place(page, 90, 150), place(page, 110, 170))
    pinch(page, place(page, 90, 220), place(page, 110, 280))
    drag(page, floor, 60, -60, button="right")
    drag(page, floor, 80, 4)
    drag(page, place(page, 160, 110), 14, 14)
    drag(page, floor, 6, 6)
    page.wait_for_selector("#notice:has-text('There is nobody where you tapped')")
    assert page.evaluate("Object.values(requests)") == ["point", "point"]
    drag(page, place(page, 150, 100), 35, 35)
    drag(page, floor, 35, 35)
    page.wait_for_selector("#notice:has-text('Nothing that can be followed')")
    assert system.user.target.selection == selection


def test_a_tight_box_round_a_small_thing_takes_it(system, page):
    system.room.parcel = system.room.ahead(2.2, 0.8)
    x, y, w, h, _ = system.room.box(system.room.parcel, PARCEL)
    time.sleep(0.3)
    selection, (left, top) = system.user.target.selection, place(page, x - 2, y - 2)
    right, bottom = place(page, x + w + 2, y + h + 2)
    assert max(right - left, bottom - top) < 32
    drag(page, (left, top), right - left, bottom - top)
    until(lambda: system.user.target.selection > selection, "the selection", patience=10)
    assert system.user.target.box.x == pytest.approx(x, abs=4)
    system.room.parcel = None


def test_a_tap_on_a_track_that_has_ended_takes_whoever_is_there(system, page):
    system.user.call(SelectTarget, "select_target", SelectTarget.Request(mode=CLEAR))
    page.wait_for_selector("#headline:text-is('Choose a target')")
    page.evaluate("""() => {
      const parse = JSON.parse;
      JSON.parse = (text) => parse(text, (key, value) =>
        key === "people" && text.includes("headline") ? [{ id: 9999, box: [0, 0, 1, 1] }] : value);
    }""")
    time.sleep(0.7)
    page.touchscreen.tap(*place(page, 160, 110))
    page.wait_for_selector("#follow:enabled")
    assert page.evaluate("Object.values(requests)")[-1] == "point"


def test_the_distance_is_set_before_and_during_a_follow(system, page):
    def settles_at(distance):
        gap = pytest.approx(distance, abs=0.15)
        until(lambda: system.room.gap == gap and system.is_still(), "arrival")

    page.wait_for_selector("#distance:text-is('Follow at 1.2 m')")
    page.click("#farther", click_count=3)
    tap_and_follow(system, page)
    system.room.walking = 0.0
    settles_at(1.8)
    page.click("#nearer", click_count=3)
    settles_at(1.2)
    assert system.user.guard.armed


def test_the_walker_hears_and_feels_that_they_are_lost(system, page):
    alerts = []
    system.user.create_subscription(String, "alert", lambda m: alerts.append(m.data), 10)
    tap_and_follow(system, page)
    assert page.evaluate("felt") == []
    system.room.walking, system.room.target = 0.0, system.room.ahead(0, 50)
    page.wait_for_selector("#headline:text-is('Looking for the target')")
    photograph(page, "searching")
    assert page.evaluate("felt.length > 0 && notes > 0")
    until(lambda: "searching" in alerts, "the alert")
    page.tap("#stop")
    until(lambda: not system.user.guard.armed, "the guard to disarm", patience=4)
    assert system.halts_and_stays()


def test_a_dragged_box_is_cut_out_across_a_stall(system, page, network):
    x, y, w, h, _ = system.room.box()
    selection, (left, top) = system.user.target.selection, place(page, x, y)
    right, bottom = place(page, x + w, y + h)
    drag(page, (left, top), right - left, bottom - top)
    until(lambda: system.user.target.selection > selection, "the selection")
    assert system.user.target.box.width == pytest.approx(w, rel=0.25)
    page.wait_for_selector("#cutout:enabled")
    with page.expect_download(timeout=300_000) as download, network.stalled():
        page.dispatch_event("#cutout", "click")
        time.sleep(1.2)
    with PIL.Image.open(download.value.path()) as cutout:
        assert cutout.mode == "RGBA"
        assert cutout.getpixel((5, 5))[3] == 0
        assert cutout.getpixel((x + w // 2, y + 2 * h // 3))[3] > 200


@pytest.mark.parametrize("silence", ["closed", "stalled"])
def test_a_silent_page_stops_the_robot(system, page, network, silence):
    tap_and_follow(system, page)
    with network.stalled() if silence == "stalled" else contextlib.nullcontext(page.close()):
        until(lambda: not system.user.guard.armed, "the guard to disarm", patience=4)
        assert system.halts_and_stays()


@pytest.mark.parametrize("headline", ["Following", "Not connected"])
def test_a_second_persons_stop_gets_through_after_a_stall(system, page, network, headline):
    result = system.set_off()
    page.wait_for_selector("#headline:text-is('Following')")
    with network.stalled():
        if headline == "Not connected":
            page.wait_for_selector("#reason:has-text('may still be moving')")
        page.tap("#stop")
        page.wait_for_selector("#alarm:has-text('Stop has not reached the robot')")
        photograph(page, "unconfirmed")
        time.sleep(0.5)
        assert system.user.guard.armed
    assert "Stop was pressed" in until(result, "the result").message
    assert system.halts_and_stays()
    page.wait_for_selector("#alarm", state="hidden")


def test_follow_outlasts_a_stall_but_never_undoes_a_stop_or_comes_late(system, page, network):
    tap_the_person(system, page)
    with network.stalled():
        page.dispatch_event("#follow", "click")
        page.wait_for_selector("#notice:has-text('Follow did not reach the robot')")
    page.wait_for_selector("#follow:enabled")
    second = page.context.new_page()
    second.goto(system.link)
    second.wait_for_selector("#follow:enabled")
    with network.stalled():
        page.dispatch_event("#follow", "click")
        second.keyboard.press("Escape")
        time.sleep(0.5)
    page.wait_for_selector("#notice:has-text('stopped after you pressed Follow')")
    assert system.room.commands == []
    page.wait_for_selector("#follow:enabled")
    with network.stalled():
        page.dispatch_event("#follow", "click")
        time.sleep(1.1)
    until(system.is_moving, "the robot to move")


def test_a_ninth_page_is_told_why_and_can_still_stop(system, page, network):
    page.goto("about:blank")
    with watchers(system.link, MOST_PAGES - 1):
        with watchers(system.link, 1):
            page.goto(network.link)
            page.wait_for_selector("#headline:text-is('Too many pages are open')")
            result = system.set_off()
            page.tap("#stop")
            assert "Stop was pressed" in until(result, "the result").message
        page.wait_for_selector("#video[width='320']")


def test_a_reopened_page_shows_no_false_state(system, page, network):
    tap_the_person(system, page)
    page.goto("about:blank")
    time.sleep(1)
    page.add_init_script("""window.said = new Set();
      new MutationObserver(() => said.add(document.querySelector("h1")?.textContent))
        .observe(document, { subtree: true, childList: true });""")
    page.goto(network.link)
    page.wait_for_selector("#follow:enabled")
    assert set(page.evaluate("[...said]")) <= {None, "", "Connecting", "Ready to follow"}


def test_only_loopback_the_token_and_the_page_itself_get_in(system):
    listening = system.program.child("console").net_connections("tcp")
    assert {c.laddr.ip for c in listening if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    base, token = system.link.split("/?token=")

    async def status(path, method="GET", **headers):
        async with (
            aiohttp.ClientSession() as client,
            client.request(method, base + path, headers=headers) as reply,
        ):
            return reply.status

    def ask(*words, **headers):
        with ThreadPoolExecutor() as thread:  # Playwright holds this thread's event loop
            return thread.submit(asyncio.run, status(*words, **headers)).result()

    for path in ("/", "/socket", "/?token=wrong", "/?token=é", "/page.js", "/cutout"):
        assert ask(path) == 403
    assert ask(f"/socket?token={token}", Origin="http://other.example") == 403
    assert ask("/stop", method="POST") == 403
    assert ask(f"/stop?token={token}", method="POST", Origin="http://other.example") == 403
    assert ask(f"/?token={token}") == 200


@pytest.mark.parametrize(
    ("node", "words"), [("follower", "stopped|Stopped"), ("console", "may still be moving")]
)
def test_when_a_node_dies_the_robot_stops_and_the_open_page_recovers(system, page, node, words):
    system.user.wait_until_active()
    tap_and_follow(system, page)
    system.program.child(node).kill()
    until(lambda: not system.user.guard.armed, "the guard to disarm", patience=6)
    assert system.halts_and_stays()
    page.locator("#reason", has_text=re.compile(words)).wait_for()
    page.wait_for_selector("#follow:enabled", timeout=90_000)
    system.user.wait_until_active()  # the page is ready before the node that died is
