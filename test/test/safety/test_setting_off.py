"""The follower and the guard together, when somebody has come to stand beside the robot unseen."""

import math

import numpy as np
import pytest

from tracking_system_tests.rooms.drive import Drive
from tracking_system_tests.rooms.world import Cuboid, World
from tracking_util.pose import Velocity
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.safety.guard import GuardSettings


def towards(bearing, metres):
    return metres * np.array([math.cos(bearing), math.sin(bearing)])


def set_off(bearing, shins, scan):
    """It has looked round, and trusts the floor. Returns the drive and the farthest turn."""
    drive = Drive(World(), GuardSettings(scan=scan))
    drive.go(4, Velocity(0, math.copysign(math.tau / 4, bearing)))
    drive.go(0.6, Velocity())
    drive.world.cuboids = [Cuboid(x - 0.06, x + 0.06, y - 0.06, y + 0.06, 1) for x, y in shins]
    settings, start, turned = FollowerSettings(scan=scan), drive.pose.yaw, 0.0
    follower = Follower(settings, settings.new_controller(), drive.time, Request())
    while drive.time < 20 and math.hypot(*drive.pose.place) < 1 and not drive.touched:
        follower.sight(Sighting(drive.time, towards(bearing, 3.5), np.zeros(2), 0.5))
        follower.step(drive.time, drive.pose, drive.guard.grid)
        drive.go(0.1, follower.velocity)
        turned = max(turned, abs(drive.pose.yaw - start))
    return drive, turned


@pytest.mark.parametrize("seed", range(12))
def test_after_a_turn_it_does_not_drive_into_legs_on_the_side_that_the_turn_has_not_swept(seed):
    random, side = np.random.default_rng(seed), (-1) ** seed
    bearing = side * random.uniform(1.5, 2.8)
    shin = towards(bearing + side * random.uniform(0.4, 0.65), random.uniform(0.4, 0.5))
    drive, _ = set_off(bearing, [shin], ScanSettings())
    assert not drive.touched
    assert math.hypot(*drive.pose.place) >= 1


@pytest.mark.parametrize("has_laser", [False, True])
def test_only_a_robot_without_a_laser_turns_past_its_way(has_laser):
    _, turned = set_off(2.0, [], ScanSettings(enabled=has_laser))
    assert (turned > 2.3) != has_laser
