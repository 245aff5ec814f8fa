"""The guard in a closed loop, in plain Python."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numba.core.event import install_recorder

from tracking_system_tests.rooms.drive import Drive, Fault
from tracking_system_tests.rooms.trials import trial
from tracking_system_tests.rooms.world import Cuboid, DepthCamera, World, legs
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.following.goal import limit_reached
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.guard import DEPTH, GuardSettings
from turtlebot_tracking.sensing.camera import CameraSettings, Tilt

STILL = Velocity()
WALL = Cuboid(2.5, 2.6, -9, 9, 2.5)
NO_HAZARD_SENSORS = GuardSettings(require_hazards=False)
LASER = GuardSettings(scan=ScanSettings(enabled=True))
LONG = RobotModel(footprint="[[0.4, 0.2], [-0.4, 0.2], [-0.4, -0.2], [0.4, -0.2]]")


def down(degrees):
    return Tilt(math.radians(degrees))


def is_unharmed(drive):
    return not (drive.touched or drive.fell)


def test_random_robots_touch_nothing_they_saw_never_fall_and_drive_open_paths():
    GuardSettings().sources()
    with install_recorder("numba:compile") as compilations:
        outcomes = [trial(seed) for seed in range(48)]
    assert compilations.buffer == []  # none that the warm-up has missed
    assert [o.seed for o in outcomes if o.fell or o.touched_seen] == []
    assert [o.seed for o in outcomes if o.open_path and not o.driven] == []
    assert sum(o.distance for o in outcomes if not o.open_path) > 25


SOLID = {
    "wall": Drive(World([WALL])),
    "low box": Drive(World([Cuboid(2.5, 2.7, -0.1, 0.1, 0.08)])),
    "chair leg": Drive(World([Cuboid(2.5, 2.53, 0.12, 0.15, 0.45)])),
    "stairs": Drive(World(edge=2.5)),
    "a deep drop, tilted camera": Drive(World(edge=2.5, drop=3), tilt=Tilt(0.15, 0.02)),
    "stairs, no cliff sensors": Drive(World(edge=2.5), NO_HAZARD_SENSORS),
    "shelf, tilted camera": Drive(World([Cuboid(2.5, 2.9, -1, 1, 0.41, 0.37)]), tilt=down(13)),
    "table, tall robot": Drive(
        World([Cuboid(2.5, 3.3, -1, 1, 0.73, 0.7)]), GuardSettings(base=RobotModel(height=1.0))
    ),
    "wall, large fast robot": Drive(
        World([WALL]), GuardSettings(base=RobotModel(0.3, max_speed=1.5, acceleration=2.0))
    ),
}


@pytest.mark.parametrize("name", SOLID)
def test_it_stops_short_and_stays_stopped(name):
    drive = SOLID[name]
    assert drive.go(22) == STILL
    assert is_unharmed(drive)
    assert drive.pose.x > 1.5
    assert drive.guard.armed
    assert drive.guard.reason


def test_a_low_robot_passes_under_a_table():
    drive = Drive(World([Cuboid(2, 2.8, -1, 1, 0.73, 0.7)]))
    drive.go(9)
    assert drive.pose.x > 3


@pytest.mark.parametrize("gap", np.arange(0.3, 0.9, 0.05))
def test_a_box_stays_when_the_person_beside_it_walks_off(gap):
    box = Cuboid(1.6, 1.75, -0.075, 0.075, 0.15)
    drive = Drive(World([box, *legs(1.65, 0.3)]))
    while drive.pose.x < 1.6 - gap - 0.05:
        drive.go(0.1, Velocity(0.2))
    drive.go(1, STILL)
    for step in range(12):
        drive.world.cuboids = [box, *legs(1.65 + 0.05 * step, 0.3 + 0.08 * step)]
        drive.go(0.1, STILL)
    assert drive.go(7) == STILL
    assert is_unharmed(drive)


@pytest.mark.parametrize("drop", [0.17, 3])
@pytest.mark.parametrize("heading", [0, 0.5, 1.0])
def test_turning_to_a_near_edge_without_cliff_sensors(drop, heading):
    drive = Drive(World(edge=0.27, drop=drop), NO_HAZARD_SENSORS, pose=Pose(yaw=math.pi))
    while drive.pose.yaw > heading + 0.5:
        drive.go(0.1, Velocity(0, -1))
    drive.go(1, STILL)
    drive.go(8)
    assert drive.pose.x < 0.27 - 0.178 + 0.04


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Fault.FROZEN_DEPTH, "depth image repeats itself"),
        (Fault.SATURATED_DEPTH, "no depth straight ahead"),
        (Fault.FROZEN_ODOMETRY, "odometry stayed still"),
    ],
)
def test_a_lying_sensor_stops_it_within_three_tenths(fault, reason):
    drive = Drive(World(legs(4.5, 0)))
    assert drive.go(6).linear == 0.7
    drive.faults.add(fault)
    assert drive.go(0.1 if fault is Fault.SATURATED_DEPTH else 0.3) == STILL
    assert not any(drive.go(3) or STILL)
    assert reason in drive.guard.reason


def test_a_frozen_image_is_not_believed_again_once_the_robot_has_rolled_on():
    outcome = trial(11329)  # a fast robot with a short view, 0.8 m from a drop
    assert not outcome.fell
    assert "repeats itself" in outcome.reason


def test_a_long_robot_does_not_swing_into_what_it_has_passed():
    post = Cuboid(2, 2.05, 0.32, 0.37, 1)
    drive = Drive(World([post]), GuardSettings(base=LONG))
    while drive.pose.x < 1.7:
        drive.go(0.1, Velocity(0.3))
    for turn in (1.5, -1.5):
        assert drive.go(4, Velocity(0, turn)) == STILL
    assert is_unharmed(drive)


def test_a_laser_guards_the_side_that_the_camera_never_saw():
    settings = GuardSettings(base=LONG, scan=ScanSettings(enabled=True, x=0.1, yaw=90.0))
    drive = Drive(World([Cuboid(-0.05, 0, 0.35, 0.4, 1), WALL]), settings)
    assert drive.go(6, Velocity(0, 1.5)) == STILL
    assert is_unharmed(drive)
    drive.world.cuboids = [WALL]
    drive.go(8, Velocity(0, 1.5))
    assert drive.pose.yaw > 2


@pytest.mark.parametrize("value", [math.nan, -math.inf, 0.0, 0.15])
@pytest.mark.parametrize(("covered", "reason"), [(120, "obstacle"), (300, "laser is blind")])
def test_a_covered_laser_does_not_forget_a_pole(value, covered, reason):
    settings = GuardSettings(base=LONG, scan=ScanSettings(enabled=True))
    drive = Drive(World([Cuboid(0, 0.04, 0.35, 0.39, 1), WALL]), settings)
    drive.go(0.6, STILL)
    drive.retouch_scan = lambda ranges: ranges.put(range(-covered - 30, -30), value)
    assert drive.go(5, Velocity(0, 1.5)) == STILL
    assert is_unharmed(drive)
    assert reason in drive.guard.reason


@pytest.mark.parametrize("seed", range(4))
def test_false_laser_returns_do_not_slow_it_and_a_chair_leg_stops_it(seed):
    random = np.random.default_rng(seed)
    drive = Drive(World([Cuboid(9, 9.1, -9, 9, 2)]), LASER, seed=seed)
    drive.go(4)
    drive.retouch_scan = lambda r: r.put(random.integers(150, 210), random.uniform(0.2, 1.5))
    assert {drive.go(0.1).linear for _ in range(45)} == {0.7}
    y = random.uniform(-0.15, 0.13)
    drive.world.cuboids.append(Cuboid(7, 7.02, y, y + 0.02, 0.45))
    # Only the laser sees it.
    read, hall = drive.camera.read, World(drive.world.cuboids[:1])
    vars(drive.camera)["read"] = lambda _, pose: read(hall, pose)
    assert drive.go(6) == STILL
    assert is_unharmed(drive)


@pytest.mark.parametrize(("laser", "blind", "goes"), [(0, 1, 1), (0, 0, 0), (1, 0, 1)])
def test_without_blind_reverse_it_backs_only_into_space_that_a_sensor_sees(laser, blind, goes):
    base, scan = RobotModel(blind_reverse=bool(blind)), ScanSettings(enabled=bool(laser))
    walls = [Cuboid(x, x + 0.1, -9, 9, 2) for x in (-1, 5)]
    drive = Drive(World(walls), GuardSettings(base=base, scan=scan))
    drive.go(4)
    drive.go(1.5, STILL)
    x = drive.pose.x
    drive.go(2, Velocity(-0.1))
    assert drive.pose.x < x - 0.15 if goes else drive.pose.x > x - 0.03
    assert goes or "no sensor sees the space behind" in drive.guard.reason
    if not blind:  # somebody steps up behind it
        drive.world.cuboids += legs(drive.pose.x - 0.45, 0)
        assert drive.go(3, Velocity(-0.1)) == STILL
        assert is_unharmed(drive)


def test_legs_too_near_to_measure_stop_it():
    drive = Drive(World())
    drive.go(5)
    x = drive.pose.x
    drive.world.cuboids = [Cuboid(x + 0.33, x + 0.4, -0.06, 0.06, 1)]
    assert drive.go(0.1).linear == 0


def test_a_large_patch_without_depth_is_not_entered():
    drive = Drive(World())
    drive.retouch = lambda depth: depth.__setitem__(depth + drive.pose.x > 2.1, np.nan)
    assert drive.go(15) == STILL
    assert drive.pose.x < 2 - 0.178


def test_it_goes_slowly_over_unseen_floor_and_reverses_only_over_seen_floor():
    drive = Drive(World(), GuardSettings(base=RobotModel(blind_reverse=True)))
    assert drive.go(1, Velocity(-0.5)) == STILL
    while drive.pose.x < 0.3:
        assert drive.go(0.1).linear <= 0.3
    assert drive.go(4).linear == 0.7
    assert drive.go(2, Velocity(-0.5)).linear == -0.1


def blank(rows, columns, value):
    return lambda depth: depth.__setitem__((slice(*rows), slice(*columns)), value)


OPEN = {
    "depth 0.15 s late": {"delays": {DEPTH: 0.15}},
    "depth 0.3 s late": {"delays": {DEPTH: 0.3}},
    "tilted 19 degrees down": {"tilt": down(19)},
    "tilted 14 degrees up": {"tilt": down(-14)},
    "level, 0.9 m up": {"settings": replace(NO_HAZARD_SENSORS, camera=CameraSettings(height=0.9))},
    "its own pole, too near to measure": {"retouch": blank((0, 72), (44, 56), np.nan)},
    "its own pole, measured": {"retouch": blank((0, 72), (44, 56), 0.2)},
    "its own plate, too near to measure": {"retouch": blank((58, 72), (0, 96), np.nan)},
    "its own plate, measured": {"retouch": blank((58, 72), (0, 96), 0.15)},
    "holes": {"faults": {Fault.HOLES}},
}


@pytest.mark.parametrize("name", OPEN)
def test_it_reaches_full_speed_on_open_floor(name):
    drive = Drive(
        World(), OPEN[name].get("settings", NO_HAZARD_SENSORS), OPEN[name].get("tilt", Tilt())
    )
    vars(drive).update(OPEN[name])
    while drive.time < 25 and drive.pose.x < 4:
        sent = drive.go(0.5)
    assert sent.linear == 0.7


def test_older_depth_means_braking_sooner():
    def speed_at(x, delay):
        drive = Drive(World([WALL]), delays={DEPTH: delay})
        while drive.pose.x < x:
            drive.go(0.1)
        return drive.velocity.linear

    assert speed_at(1.95, 0.4) < speed_at(1.95, 0) - 0.05


@pytest.mark.parametrize("row", [8, 34, 50])
@pytest.mark.parametrize("speed", [0, 0.7])
def test_one_false_return_does_not_hold_it_up(row, speed):
    drive = Drive(World())
    drive.go(5)
    drive.go(1.5, Velocity(speed))
    drive.retouch, start = blank((row, row + 4), (46, 50), 0.687), drive.pose.x
    drive.go(0.1, Velocity(speed))
    drive.retouch = lambda _: None
    drive.go(8)
    assert drive.pose.x > start + 1.5


@pytest.mark.parametrize(
    ("settings", "goes"), [(GuardSettings(), True), (NO_HAZARD_SENSORS, False)]
)
def test_where_someone_passed_out_of_sight_only_a_bumper_allows_a_creep(settings, goes):
    drive = Drive(World(), settings)
    drive.go(5)
    drive.go(1.5, STILL)
    x = drive.pose.x
    for y in np.arange(-0.9, 0.1, 0.1):
        drive.world.cuboids = legs(x + 0.8, y)
        drive.go(0.1, STILL)
    # They leave while the floor where they stood cannot be seen.
    drive.world.cuboids, drive.retouch = [], blank((53, 72), (0, 96), np.nan)
    drive.go(12)
    assert (drive.pose.x > x + 1) == goes


def test_the_follower_backs_away_to_see_that_a_box_was_picked_up():
    walls = [Cuboid(-1, 9, side, side + 0.05, 2) for side in (-0.55, 0.5)]
    drive = Drive(World([*walls, Cuboid(2, 2.2, -0.3, 0.3, 0.12)]), NO_HAZARD_SENSORS)
    assert drive.go(7) == STILL
    drive.world.cuboids = walls
    assert drive.go(1) == STILL
    settings = FollowerSettings()
    follower = Follower(settings, settings.new_controller(), drive.time, Request())
    while drive.pose.x < 2.5 and not limit_reached(follower, drive.time):
        follower.sighting = Sighting(drive.time, np.array([5.0, 0]), np.zeros(2), 0.5)
        follower.step(drive.time, drive.pose, drive.guard.grid)
        drive.go(0.1, follower.velocity)
    assert drive.pose.x >= 2.5


def test_clearing_the_costmap_frees_it():
    drive = Drive(World([Cuboid(2, 2.2, -0.3, 0.3, 0.12)]))
    assert drive.go(10) == STILL
    drive.world.cuboids = []
    drive.guard.clear_costmap()
    drive.go(6)
    assert drive.pose.x > 2.5


def test_a_camera_may_change_its_shape():
    drive = Drive(World([Cuboid(5, 5.2, -0.1, 0.1, 0.1)]))
    drive.go(5)
    drive.camera = DepthCamera(shape=(54, 96))
    assert drive.go(1).linear == 0.7
    assert drive.go(8) == STILL
    assert is_unharmed(drive)


def test_a_gap_in_odometry_during_a_turn_leaves_it_armed_and_the_map_true():
    drive = Drive(World([Cuboid(1.2, 1.3, 0.6, 0.7, 1)]))
    drive.go(0.5, Velocity(0, 1.5))
    drive.faults.add(Fault.SILENT_ODOMETRY)
    drive.go(0.8, Velocity(0, 1.5))
    drive.faults.clear()
    drive.go(0.3, STILL)
    blocked = drive.guard.grid.places_of(drive.guard.grid.cells >= 80)
    assert np.abs(blocked - (1.25, 0.65)).max() < 0.12
    assert drive.go(6).linear == 0.7


@pytest.mark.parametrize(
    ("height", "tilt", "advice"),
    [
        (0.297, 30, "own height; tilt it -15 to 21 degrees down"),
        (0.297, -25, "tilt it -15 to 21 degrees down"),
        (1.5, 0, "tilt it 8 to 21 degrees down"),
    ],
)
def test_a_mounting_that_cannot_work_is_refused_with_the_range_that_would(height, tilt, advice):
    drive = Drive(World([WALL]), GuardSettings(camera=CameraSettings(height=height)), down(tilt))
    assert drive.go(1) == STILL
    assert advice in drive.guard.reason
