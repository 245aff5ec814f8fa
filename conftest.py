"""Settings and pictures that the tests of every package share, and the rule for skipping."""

import http.server
import importlib.util
import os
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import skimage.data
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

EVALUATION_DATA = Path(__file__).parents[1] / "shared" / "data"


def _can_unshare():
    probe = ["unshare", "--map-root-user", "--net", "--mount", "true"]
    return shutil.which("unshare") and not subprocess.run(probe, capture_output=True).returncode


# What .ci/run cannot install, with a probe for each. `@pytest.mark.needs(NAME)` skips a test only
# where the probe fails. With TRACKING_STRICT_SKIPS set, a skip of any other kind is a failure.
BEYOND_CI = {
    "evaluation data": EVALUATION_DATA.is_dir,
    "network namespaces": _can_unshare,
    "ros2 launch": lambda: shutil.which("ros2") and importlib.util.find_spec("launch_ros"),
    **{
        package: lambda package=package: importlib.util.find_spec(package)
        for package in ("tf2_ros", "vision_msgs", "irobot_create_msgs", "kobuki_ros_interfaces")
    },
}
LACKING = pytest.StashKey[bool]()


def pytest_configure(config):
    config.addinivalue_line("markers", f"needs(name): one of {', '.join(BEYOND_CI)}")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    names = [name for mark in item.iter_markers("needs") for name in mark.args]
    names += ["evaluation data"] * ("evaluation_data" in item.fixturenames)
    if lacking := [name for name in names if not BEYOND_CI[name]()]:
        item.stash[LACKING] = True
        pytest.skip(f"this machine has no {' or '.join(lacking)}")


def _fail_if_skipped(report):
    if report.skipped and os.environ.get("TRACKING_STRICT_SKIPS"):
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "xfail"
        report.outcome, report.longrepr = "failed", f"CI has the means to run this. {reason}"
        vars(report).pop("wasxfail", None)  # or pytest would not count the failure
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.stash.get(LACKING, False) else _fail_if_skipped(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


def _bgr(rgb):
    return np.ascontiguousarray(rgb[..., ::-1])


@pytest.fixture(scope="session")
def astronaut():
    return _bgr(skimage.data.astronaut())


@pytest.fixture(scope="session")
def stage():
    """stage(x, y, size) is a 480x320 frame with a cat's face at that box; stage() is without it."""
    background = cv2.resize(_bgr(skimage.data.rocket()), (480, 320), interpolation=cv2.INTER_AREA)
    face = _bgr(skimage.data.chelsea())[40:280, 120:360]

    def frame(x=None, y=120, size=70):
        image = cv2.copyMakeBorder(background, 200, 200, 200, 200, cv2.BORDER_CONSTANT)
        if x is not None:
            small = cv2.resize(face, (size, size), interpolation=cv2.INTER_AREA)
            image[200 + y : 200 + y + size, 200 + x : 200 + x + size] = small
        return image[200:-200, 200:-200].copy()

    return frame


@pytest.fixture
def sequence(tmp_path, stage):
    """An OTB-style folder: 30 frames in which the box goes from 100,120,70,70 by 4 px a frame."""
    folder = tmp_path / "data" / "Cat"
    (folder / "img").mkdir(parents=True)
    for index in range(30):
        cv2.imwrite(str(folder / "img" / f"{index + 1}.jpg"), stage(100 + 4 * index))
    rows = [f"{101 + 4 * index},121,70,70\n" for index in range(30)]
    (folder / "groundtruth_rect.txt").write_text("".join(rows))
    return folder


@pytest.fixture(scope="session")
def evaluation_data():
    return EVALUATION_DATA


@pytest.fixture
def mjpeg_camera(stage):
    """An MJPEG camera on loopback. After `frames` pictures it falls silent."""
    state, ended = SimpleNamespace(frames=10**6), threading.Event()
    jpeg = cv2.imencode(".jpg", stage(100))[1].tobytes()
    part = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n")
            self.wfile.write(b"Content-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
            with suppress(OSError):
                for _ in range(state.frames):
                    self.wfile.write(part + jpeg + b"\r\n")
                    time.sleep(0.02)
                ended.wait()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        state.url = f"http://me:secret@127.0.0.1:{server.server_port}/video?key=secret"
        yield state
        ended.set()
        server.shutdown()
