import math

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import GLIMPSED
from turtlebot_tracking.costmap.scan_source import Scan, ScanSettings
from turtlebot_tracking.costmap.source import Ray, SensorError
from turtlebot_tracking.safety.guard import SCAN, Guard, GuardSettings

LASER = ScanSettings(enabled=True)
STEP = math.tau / 360
INVALID = [math.nan, -math.inf, 0.0, 0.15, 0.17]  # the last is a cover inside the footprint


@pytest.fixture
def source():
    return GuardSettings(scan=LASER).sources()[SCAN]


def scan(ranges, mounting=LASER):
    return Scan(ranges, -math.pi, STEP, 0.15, 12.0, mounting)


@pytest.mark.parametrize(
    ("value", "ray"),
    [(3.0, Ray.PASSES), (math.inf, Ray.NO_RETURN), (12.0, Ray.NO_RETURN)]
    + [(value, Ray.NOTHING) for value in INVALID],
)
def test_only_a_beam_that_went_past_or_met_nothing_can_clear(source, value, ray):
    ranges = np.full(360, 3.0)
    ranges[150:210] = value
    assert source.observe(scan(ranges), Pose()).rays(np.array([[1.0, 0, 0.2]])) == [ray]


@pytest.mark.parametrize("value", INVALID)
def test_a_largely_blind_laser_is_a_named_fault(source, value):
    ranges = np.full(360, 3.0)
    ranges[:200] = value
    with pytest.raises(SensorError, match="blind in over 50%"):
        source.observe(scan(ranges), Pose())
    assert len(source.observe(scan(ranges, ScanSettings(most_blind=0.7)), Pose()).hits) == 160


@pytest.mark.parametrize(("beams", "delay"), [(1, 2), (2, 2), (3, 0), (12, 0)])
def test_something_wide_counts_at_once_and_something_narrow_once_it_has_stayed(
    source, beams, delay
):
    ranges = np.full(360, 5.0)
    for _ in range(5):
        source.observe(scan(ranges), Pose())
    ranges[180 : 180 + beams] = 0.8
    counts = [len(source.observe(scan(ranges), Pose()).hits) for _ in range(4)]
    assert counts == [0] * delay + [beams] * (4 - delay)


@pytest.mark.parametrize("seed", range(6))
def test_a_slow_scan_from_a_moving_robot_puts_walls_where_they_are(seed):
    random = np.random.default_rng(seed)
    linear, angular = Velocity(random.uniform(0, 0.7), random.choice([-1.5, 1.5]))
    step, interval = STEP * random.choice([-1, 1]), 0.18 / 360
    laser = ScanSettings(enabled=True, x=0.1, y=-0.05, yaw=random.uniform(-180, 180))
    guard = Guard(GuardSettings(scan=laser))

    def pose(time):
        yaw = angular * time
        return linear / angular * -1j * (np.exp(1j * yaw) - 1), yaw

    for start in np.arange(0.2, 1.3, 0.18):
        for time in np.arange(start, start + 0.175, 0.02):
            place, yaw = pose(time)
            guard.hear_odometry(time, time, Pose(place.real, place.imag, yaw))
        places, yaws = pose(start + interval * np.arange(360))
        origins = places + complex(laser.x, laser.y) * np.exp(1j * yaws)
        ways = np.exp(1j * (yaws + math.radians(laser.yaw) + step * np.arange(360)))
        ranges = np.minimum(  # to the walls of a room of 4 by 4 m
            (2 * np.sign(ways.real) - origins.real) / ways.real,
            (2 * np.sign(ways.imag) - origins.imag) / ways.imag,
        )
        guard.hear_reading(SCAN, time, start, Scan(ranges, 0, step, 0.15, 12, laser, interval))
    marks = guard.grid.places_of(guard.grid.cells >= GLIMPSED)
    assert len(marks) > 300
    assert np.abs(np.abs(marks).max(1) - 2).max() < 0.07


def test_sunlight_leaves_few_marks_and_legs_leave_theirs(evaluation_data, source):
    with AnyReader([evaluation_data / "laser" / "outdoor.bag"]) as bag:
        scans = [bag.deserialize(data, link.msgtype) for link, _, data in bag.messages()][2290:2490]
    false = raw = 0
    for index, m in enumerate(scans):  # somebody stands still, 2.3 m away
        limits = m.range_min, m.range_max
        hits = source.observe(
            Scan(m.ranges, m.angle_min, m.angle_increment, *limits, LASER), Pose()
        ).hits
        beams = (np.arctan2(hits[:, 1], hits[:, 0]) - m.angle_min) / m.angle_increment
        on_legs = (beams > 150) & (beams < 182)
        if index >= 4:
            assert on_legs.sum() >= 15
            false = false + (~on_legs).sum()
            raw = raw + (np.delete(m.ranges, np.s_[151:182]) < 3.5).sum()
    assert raw > 500
    assert false < 0.03 * raw
