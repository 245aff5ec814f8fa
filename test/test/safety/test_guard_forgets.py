"""What the guard forgets, and how fast it goes where it has not seen the floor lately."""

import math

import numpy as np
import pytest

from tracking_system_tests.rooms.drive import Drive
from tracking_system_tests.rooms.world import Cuboid, World, legs
from tracking_util.pose import Velocity
from turtlebot_tracking.costmap.grid import BLOCKED, GLIMPSED, VACATED
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.robot_model import CREEP
from turtlebot_tracking.safety.guard import GuardSettings
from turtlebot_tracking.sensing.camera import Tilt

STILL = Velocity()
WALL = Cuboid(3.2, 3.3, -9, 9, 2.5)
LASER = GuardSettings(scan=ScanSettings(enabled=True))


def marks(drive, least=GLIMPSED, most=BLOCKED):
    """Short of the wall."""
    grid = drive.guard.grid
    places = grid.places_of((grid.cells >= least) & (grid.cells <= most))
    return places[places[:, 0] < 2.9]


def face(drive, yaw):
    while abs(yaw - drive.pose.yaw) > 0.02 and not drive.touched:
        drive.go(0.1, Velocity(0, 2 * (yaw - drive.pose.yaw)))
    drive.go(0.3, STILL)


def visited(things, settings=None, until=9.0):
    """Things come on to the empty floor, and the robot drives up to them."""
    drive = Drive(World([WALL]), settings or GuardSettings())
    drive.go(0.5, STILL)
    drive.world.cuboids = [WALL, *things]
    drive.go(2, STILL)
    while drive.time < 12 and drive.pose.x < until:
        drive.go(0.1, Velocity(0.3))
    return drive


def test_somebody_who_stood_is_no_obstacle_once_out_of_view_but_their_place_is_not_entered():
    drive = visited(legs(1.2, 0), until=0.2)
    face(drive, 1.2)
    drive.go(1, STILL)
    assert not len(marks(drive))
    assert np.abs(marks(drive, VACATED) - (1.15, 0)).max() < 0.25
    # They are still there, and the camera is blind.
    drive.retouch = lambda depth: depth.__setitem__(np.s_[:52], np.nan)
    face(drive, 0)
    assert drive.go(8) == STILL
    assert not drive.touched
    assert drive.pose.x < 1.05 - 0.178 - 0.04


@pytest.mark.parametrize("leaves", [True, False])
def test_one_look_through_the_legs_at_the_bumper_frees_the_feet_too(leaves):
    drive = visited(legs(1.2, 0))
    assert drive.sent == STILL
    face(drive, 1.5)
    drive.world.cuboids = [WALL, *legs(1.2, 0) * (not leaves)]
    drive.go(1, STILL)
    face(drive, 0)
    drive.go(5)
    assert (drive.pose.x > 1.5) == leaves
    assert not drive.touched


@pytest.mark.parametrize("settings", [GuardSettings(), LASER])
@pytest.mark.parametrize("x", [0.35, 0.42, 0.5])
def test_somebody_who_pauses_in_the_blind_zone_of_a_hall_leaves_nothing_in_the_way(settings, x):
    hall = [Cuboid(7.5, 7.6, -9, 9, 2)]
    drive = Drive(World(hall), settings)
    for y in [*np.arange(1.2, 0, -0.08), *[0] * 20, *np.arange(0, -2, -0.08)]:
        shins = [Cuboid(side, side + 0.11, y - 0.05, y + 0.05, 1) for side in (x, x + 0.19)]
        drive.world.cuboids = hall + shins + [shin._replace(y0=y - 0.2, top=0.09) for shin in shins]
        drive.go(0.1, STILL)
    drive.go(5)
    assert drive.pose.x > 1


def test_a_hem_above_the_near_view_goes_with_the_legs():
    hem = Cuboid(1.2, 1.24, -0.3, -0.26, 0.47, 0.43)
    drive = visited([hem, Cuboid(1.2, 1.3, -0.14, -0.04, 1)], until=0.5)
    face(drive, 1.5)
    drive.world.cuboids = [WALL]
    drive.go(1.5, STILL)
    assert not len(marks(drive))


def test_a_camera_that_is_tilted_up_need_not_creep_through_its_long_blind_zone():
    drive = Drive(World([Cuboid(3.9, 4, -9, 9, 2.5)]), tilt=Tilt(math.radians(-14)))
    drive.go(5)
    assert drive.pose.x > 1.5 * CREEP * drive.time


def test_a_laser_looks_for_the_camera():
    drive = visited(legs(1.2, 0), LASER)
    face(drive, 1.5)
    drive.world.cuboids = [WALL]
    drive.go(1.5, STILL)
    assert not len(marks(drive, VACATED))


@pytest.mark.parametrize("seed", range(12))
def test_what_is_put_down_holds_whatever_its_shape_when_its_bearer_has_gone(seed):
    random = np.random.default_rng(seed)
    (length, width), y = random.uniform(0.04, 0.3, 2), random.uniform(-0.15, 0.1)
    top = random.uniform(0.08, 0.6)
    thing = Cuboid(1.3, 1.3 + length, y, y + width, top, max(top - 0.3, 0) * (seed % 2))
    bearer = legs(1.35, y + width + random.uniform(0.2, 0.4))
    drive = visited([thing, *bearer], LASER if seed % 3 == 0 else None, random.uniform(0.3, 1))
    face(drive, -1.2)
    drive.world.cuboids = [WALL, thing]
    drive.go(1.5, STILL)
    face(drive, 0)
    assert drive.go(5) == STILL
    assert not drive.touched


@pytest.mark.parametrize("seed", range(10, 16))
def test_a_ray_that_grazes_a_pole_too_near_to_measure_does_not_free_its_place(seed):
    random = np.random.default_rng(seed)
    width, y, x = random.uniform((0.02, -0.17, 1), (0.07, 0.14, 1.4))
    drive = Drive(World([WALL]), seed=seed)
    drive.go(0.5, STILL)
    drive.world.cuboids = [WALL, Cuboid(x, x + width, y, y + width, 1)]
    drive.go(1.5, STILL)
    drive.go(5)
    drive.go(1, Velocity(0, random.choice([-1, 1])))
    face(drive, 0)
    drive.go(3)
    assert not drive.touched


def test_walls_do_not_lapse():
    walls = [Cuboid(-1, 9, side, side + 0.05, 2) for side in (-0.7, 0.65)]
    drive = Drive(World([*walls, Cuboid(6, 6.1, -1, 1, 2)]))
    drive.go(10)
    face(drive, math.pi / 2)
    drive.go(2, STILL)
    cells = drive.guard.grid.cells
    assert (cells == VACATED).sum() < 0.02 * (cells >= GLIMPSED).sum()


@pytest.mark.parametrize(
    ("settings", "things", "speed"),
    [
        (GuardSettings(), [], 0.3),
        (GuardSettings(), [Cuboid(0.3, 0.34, -0.01, 0.04, 1)], CREEP),  # too near to measure
        (GuardSettings(require_hazards=False), [], CREEP),
    ],
)
def test_the_blind_zone_is_crossed_faster_while_nothing_upright_is_seen_in_it(
    settings, things, speed
):
    drive = Drive(World([WALL, *things]), settings)
    assert max(drive.go(0.1).linear for _ in range(14)) == pytest.approx(speed, abs=0.011)
    assert not drive.touched


def with_shin_too_near(aside):
    """It is put 18 cm before the bumper, on floor that the robot has just seen."""
    drive = visited([], until=0.6)
    drive.go(1, STILL)
    x = drive.pose.x + 0.36
    drive.world.cuboids = [WALL, Cuboid(x, x + 0.12, aside - 0.06, aside + 0.06, 1)]
    drive.go(1.5, STILL)
    return drive


@pytest.mark.parametrize(("aside", "yaw"), [(0.1, -0.2), (-0.1, 0.2), (0.05, -0.35), (0, 0.5)])
def test_a_thing_that_is_too_near_to_measure_is_remembered_after_a_turn(aside, yaw):
    drive = with_shin_too_near(aside)
    face(drive, yaw)
    drive.go(4)
    assert not drive.touched


def test_a_thing_that_was_too_near_to_measure_leaves_no_mark():
    drive = with_shin_too_near(0.05)
    assert len(marks(drive))
    drive.world.cuboids = [WALL]
    drive.go(4)
    assert not len(marks(drive))
    assert drive.pose.x > 2


def test_an_image_without_any_depth_leaves_no_mark():
    drive = visited([], until=0.6)
    drive.retouch = lambda depth: depth.fill(np.nan)
    assert drive.go(0.5) == STILL
    assert not len(marks(drive))
