"""Holding a distance and a heading, with velocities that the base can drive gently."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.clearance import Allowance, Clearance, stoppable
from turtlebot_tracking.safety.motion import Underway

CLOSING = 1.1  # 1/s: speed for each metre beyond the set distance
TURNING = 2.2  # 1/s: turn rate for each radian off
SLACK = 0.06  # m of distance that is not worth moving for
TOO_NEAR = 0.15  # m inside the set distance, from where the robot backs away
FIRM_BRAKING = 1.25  # times `base.braking`, so that the ramp never holds the base back
SMOOTHING = 0.15  # s
MARGIN, LEAST_MARGIN = 0.08, 0.063  # m that are planned, and kept; the guard's is a little less
GENTLE_BRAKING = 0.75  # of the base's
REACTION = 0.1  # s, on top of the base's latency


def turn_to(bearing: float, base: RobotModel) -> float:
    """A turn rate from which the base can still stop on that bearing."""
    rate = min(TURNING * abs(bearing), stoppable(abs(bearing), base.turn_acceleration))
    return math.copysign(rate, bearing)


class Goal(NamedTuple):
    """A place to keep `distance` from."""

    place: Array
    velocity: Array
    distance: float
    attention: float = 0.0  # the worth of having it in view; a stall takes up to 1 off

    def speed(self, places: Array, aim: complex) -> Array:
        """The speed that holds the distance from complex `places`, when the goal is at `aim`."""
        offsets = aim - places
        reach = np.abs(offsets) + 1e-6
        away = (complex(*self.velocity) * offsets.conj()).real / reach
        beyond = reach - self.distance
        return away + CLOSING * (beyond - beyond.clip(-SLACK, SLACK))


def attend(pose: Pose, goal: Goal, speed: float, base: RobotModel) -> Velocity:
    """Face a goal that is near enough, and back away at `speed` from one that is too near."""
    reach, bearing = pose.polar(goal.place)
    sweep = 0.8 * Pose(yaw=pose.yaw + bearing).to_local(goal.velocity)[1] / max(reach, 0.6)
    speed = min(speed, 0.0) * (reach < goal.distance - TOO_NEAR)
    if abs(bearing) < 0.04 and not speed and not sweep:
        return Velocity()
    return Velocity(speed, turn_to(bearing, base) + float(sweep))


@lru_cache(1)
def _gentle(base: RobotModel) -> RobotModel:
    return replace(base, braking=GENTLE_BRAKING * base.braking, cliff_sensors=True)


def gentle_allowance(wanted: Velocity, pose: Pose, costmap: Grid, base: RobotModel) -> Allowance:
    """Brakes earlier than the guard would. Whether unknown floor may be entered is left to it."""
    clearance = Clearance(
        _gentle(base), costmap, pose, Underway(), LEAST_MARGIN, base.latency + REACTION
    )
    return clearance.allowance(base.bounded(wanted))


def ramped(last: Velocity, wanted: Velocity, elapsed: float, base: RobotModel) -> Velocity:
    """A step towards `wanted`, within the base's limits."""
    wanted = base.bounded(wanted)
    share = 1 - math.exp(-elapsed / SMOOTHING)
    change = (wanted.linear - last.linear) * share
    most = (
        FIRM_BRAKING * base.braking if change * last.linear < 0 else base.acceleration
    ) * elapsed
    linear = last.linear + min(max(change, -most), most)
    most = base.turn_acceleration * elapsed
    angular = last.angular + min(max(wanted.angular - last.angular, -most), most)
    return base.bounded(Velocity(linear if wanted.linear or abs(linear) > 0.005 else 0.0, angular))
