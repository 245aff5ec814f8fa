"""The operator's page in headless Chromium. Screenshots go to $TRACKING_SCREENSHOTS, if set."""

import asyncio
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aiohttp
import PIL.Image
import psutil
import pytest

from tracking_system_tests.harness import until

SIZES = {"phone": (390, 740), "desktop": (1280, 720)}


@pytest.fixture(scope="module")
def system(rig, tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    own = f"/**: {{ros__parameters: {{port: 0, folder: {folder}}}}}"
    (folder / "own.yaml").write_text(own)
    options = ("--console", "local", "--matting", "--params", folder / "own.yaml")
    with rig(*options, namespace="paged") as started:
        started.link = re.findall(r"http://\S+", started.program.output)[-1]
        yield started


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(system, browser, request):
    name = getattr(request, "param", "phone")
    size = dict(zip(("width", "height"), SIZES[name], strict=True))
    system.room.walking, system.room.target = 0.0, [system.room.x + 2.2, system.room.y]
    system.room.commands.clear()
    with browser.new_context(viewport=size, has_touch=True) as context:
        page = context.new_page()
        page.problems = []
        page.on("pageerror", page.problems.append)
        page.on(
            "request", lambda r: r.url.startswith((system.link, "blob:")) or page.problems.append(r)
        )
        page.goto(system.link)
        page.wait_for_selector("#video[width='320']")
        yield page
        assert page.problems == []


def photograph(page, name):
    if folder := os.environ.get("TRACKING_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{page.viewport_size['width']}-{name}.png"))


def place(page, x, y):
    """Of a pixel of the 320x240 picture."""
    box = page.locator("#video").bounding_box()
    scale = min(box["width"] / 320, box["height"] / 240)
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return centre[0] + (x - 160) * scale, centre[1] + (y - 120) * scale


def tap_and_follow(system, page):
    selection = system.user.target.selection
    page.touchscreen.tap(*place(page, 160, 110))
    until(lambda: system.user.target.selection > selection, "the selection")
    page.click("#follow")
    until(system.is_moving, "the robot to move")
    system.room.walking = 0.25


@pytest.mark.parametrize("page", SIZES, indirect=True)
def test_from_tap_to_moving_robot_to_stop(system, page):
    time.sleep(1)
    photograph(page, "start")
    tap_and_follow(system, page)
    page.wait_for_selector("#headline:text-is('Following')")
    assert re.fullmatch(r"\d\.\d m", page.text_content("#distance"))
    photograph(page, "following")
    stop = page.locator("#stop").bounding_box()
    assert stop["height"] >= 70
    assert stop["y"] + stop["height"] <= page.viewport_size["height"]
    page.tap("#stop")
    assert system.halts_and_stays()
    page.wait_for_selector("#reason:has-text('Stop was pressed')")
    photograph(page, "stopped")


def test_a_dragged_box_is_cut_out(system, page):
    x, y, w, h, _ = system.room.box()
    page.mouse.move(*place(page, x, y))
    page.mouse.down()
    page.mouse.move(*place(page, x + w, y + h), steps=3)
    selection = system.user.target.selection
    page.mouse.up()
    until(lambda: system.user.target.selection > selection, "the selection")
    assert system.user.target.box.width == pytest.approx(w, rel=0.25)
    with page.expect_download() as download:
        page.click("#cutout")
    with PIL.Image.open(download.value.path()) as cutout:
        assert cutout.mode == "RGBA"
        assert cutout.getpixel((5, 5))[3] == 0
        assert cutout.getpixel((x + w // 2, y + 2 * h // 3))[3] > 200


@pytest.mark.parametrize("silence", ["closed", "frozen"])
def test_a_silent_page_stops_the_robot(system, page, silence):
    tap_and_follow(system, page)
    if silence == "closed":
        page.close()
    else:
        page.evaluate("WebSocket.prototype.send = () => {}; 0")
    until(lambda: not system.user.guard.armed, "the guard to disarm", patience=4)
    assert system.halts_and_stays()


@pytest.mark.parametrize("outage", [1.2, 3])
def test_a_second_persons_stop_gets_through_after_a_stall(system, page, outage):
    result = system.set_off()
    page.evaluate("window.kept = WebSocket.prototype.send; WebSocket.prototype.send = () => {}; 0")
    page.tap("#stop")
    page.wait_for_selector("#alarm:has-text('Stop has not reached the robot')")
    photograph(page, "unconfirmed")
    time.sleep(outage)
    assert system.user.guard.armed
    page.evaluate("WebSocket.prototype.send = window.kept; 0")
    assert "Stop was pressed" in until(result, "the result").message
    assert system.halts_and_stays()
    page.wait_for_selector("#alarm", state="hidden")


def test_only_loopback_the_token_and_the_page_itself_get_in(system):
    listening = system.program.child("console").net_connections("tcp")
    assert {c.laddr.ip for c in listening if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    base, token = system.link.split("/?token=")

    async def status(path, **headers):
        async with (
            aiohttp.ClientSession() as client,
            client.get(base + path, headers=headers) as reply,
        ):
            return reply.status

    def ask(*words, **headers):
        with ThreadPoolExecutor() as thread:  # Playwright holds this thread's event loop
            return thread.submit(asyncio.run, status(*words, **headers)).result()

    for path in ("/", "/socket", "/?token=wrong", "/?token=é", "/page.js"):
        assert ask(path) == 403
    assert ask(f"/socket?token={token}", Origin="http://other.example") == 403
    assert ask(f"/?token={token}") == 200


def test_the_robot_stops_if_the_console_dies(system, page):
    tap_and_follow(system, page)
    system.program.child("console").kill()
    until(lambda: not system.user.guard.armed, "the guard to disarm", patience=4)
    assert system.halts_and_stays()
    page.wait_for_selector("#headline:text-is('Not connected')")
