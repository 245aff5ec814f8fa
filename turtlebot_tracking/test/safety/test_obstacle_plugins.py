import gc
import threading
import time
import weakref
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from tracking_util.pose import Pose, Velocity
from tracking_util.settings import build
from turtlebot_tracking.costmap.depth_source import DepthReading
from turtlebot_tracking.costmap.source import Observation, SensorError
from turtlebot_tracking.safety.guard import DEPTH, Guard, GuardSettings
from turtlebot_tracking.sensing.camera import CameraSettings


class Scripted:
    """Its reading is a function, which changes what it would have answered."""

    def __init__(self, settings, context):
        pass

    def observe(self, reading, pose):
        return reading(Observation(pose, np.zeros((0, 3)), lambda points: np.zeros(len(points))))


@pytest.mark.parametrize(
    "fault",
    [
        lambda seen: 1 / 0,
        lambda seen: None,
        lambda seen: replace(seen, hits=np.full((2, 3), np.nan)),
        lambda seen: replace(seen, hits=np.ones((2, 2))),
        lambda seen: replace(seen, rays=lambda points: np.zeros(7)),
        lambda seen: time.sleep(0.3) or seen,
    ],
)
def test_a_source_that_fails_stops_the_robot_at_once_and_is_named(fault):
    name = f"{__name__}:Scripted"
    values = {"depth_source": name, "require_hazards": True, "source_time_limit": 0.25}
    guard = Guard(build(GuardSettings, values))
    guard.arm(0)

    def command(now, reading):
        guard.hear_hazards(now, [])
        guard.hear_odometry(now, now, Pose())
        guard.hear_reading(DEPTH, now, now, reading)
        guard.hear_request(now, Velocity(0.1, 0.3))
        return guard.command(now)

    assert command(0.1, lambda seen: seen).angular > 0
    assert command(0.2, fault) == (0, 0)
    assert name in guard.reason


@pytest.mark.parametrize("stuck_in", ["observe", "rays"])
def test_zero_does_not_wait_for_a_source_that_hangs(stuck_in):
    name, freed = f"{__name__}:Scripted", threading.Event()
    guard = Guard(build(GuardSettings, {"depth_source": name, "source_time_limit": 60.0}), 0.01)
    guard.arm(0)

    def hang(seen):
        if stuck_in == "observe":
            freed.wait()
        return replace(seen, rays=lambda points: freed.wait() and seen.rays(points))

    def command(now, reading=None):
        guard.hear_hazards(now, [])
        guard.hear_odometry(now, now, Pose())
        if reading:
            guard.hear_reading(DEPTH, now, now, reading)
        guard.hear_request(now, Velocity(0, 0.3))
        return guard.command(now)

    def until_mapped(now, measured):
        for _ in range(3000):
            if command(now) and guard.mapped_at == measured:
                return command(now)
            time.sleep(0.01)
        raise TimeoutError

    command(0.1, lambda seen: seen)
    assert until_mapped(0.1, 0.1).angular > 0
    assert command(0.2, hang).angular > 0
    assert command(0.33) == (0, 0)
    assert command(0.5) == (0, 0)
    assert f"{name} takes over 0.22 s" in guard.reason
    freed.set()
    assert until_mapped(1.1, 0.2) == (0, 0)  # so late an answer is no reason to move
    command(1.2, lambda seen: seen)
    assert until_mapped(1.2, 1.2).angular > 0


def test_a_refused_image_is_freed_without_the_garbage_collector():
    source, depth = GuardSettings().sources()[DEPTH], np.full((120, 160), np.nan, np.float32)
    image = weakref.ref(depth)
    gc.disable()
    try:
        with suppress(SensorError):
            source.observe(DepthReading(depth, None, CameraSettings()), Pose())
        del depth
        assert image() is None
    finally:
        gc.enable()
