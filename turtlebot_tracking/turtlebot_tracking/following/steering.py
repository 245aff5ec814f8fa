"""From a route to a velocity, and from that to one which the base can drive gently."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import GLIMPSED, Grid
from turtlebot_tracking.following.planner import Route
from turtlebot_tracking.following.recovery import VIEWING_DISTANCE
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.clearance import Allowance, Clearance, stoppable
from turtlebot_tracking.safety.motion import Underway

CLOSING = 1.1  # 1/s: speed for each metre beyond the set distance
TURNING = 2.2  # 1/s: turn rate for each radian off
SLACK = 0.06  # m of distance that is not worth moving for
TOO_NEAR = 0.15  # m inside the set distance, from where the robot backs away
FIRM_BRAKING = 1.25  # times `base.braking`, so that the ramp never holds the base back
SMOOTHING = 0.15  # s
MARGIN = 0.08  # m; more than the guard's, so that it seldom has to step in
GENTLE_BRAKING = 0.75  # of the base's
FIRST_STEP = 0.2  # m
SWERVES = np.radians(np.arange(-68, 69, 4))
REACTION = 0.1  # s, on top of the base's latency


def turn_to(bearing: float, base: RobotModel) -> float:
    """A turn rate from which the base can still stop on that bearing."""
    rate = min(TURNING * abs(bearing), stoppable(abs(bearing), base.turn_acceleration))
    return math.copysign(rate, bearing)


def face(bearing: float, base: RobotModel) -> Velocity:
    return Velocity(0.0, turn_to(bearing, base) * (abs(bearing) > 0.04))


def clear_aim(pose: Pose, aim: Array, grid: Grid, width: float) -> Array:
    """The aim, turned just enough to clear what is beside the base. A plan is too coarse for it."""
    offset = complex(*(aim - pose.place))
    near = grid.window(pose.place - width - FIRST_STEP, pose.place + width + FIRST_STEP)
    marks = (near.places_of(near.cells >= GLIMPSED) - pose.place) @ (1, 1j)
    if not (len(marks) and offset):
        return aim
    local = marks * np.exp(-1j * (np.angle(offset) + SWERVES))[:, None]
    gaps = np.abs(local - local.real.clip(-1e-9, min(FIRST_STEP, abs(offset))))
    is_clear = (gaps > np.minimum(width + 0.01, np.abs(marks) - 1e-6)).all(1)
    # With a neighbour on both sides, since the base never heads exactly as it is told.
    is_clear &= np.roll(is_clear, 1) & np.roll(is_clear, -1)
    turned = offset * np.exp(1j * SWERVES[np.where(is_clear, np.abs(SWERVES), np.inf).argmin()])
    return pose.place + np.array([turned.real, turned.imag]) if is_clear.any() else aim


def pursue(pose: Pose, route: Route, walking: Array, distance: float, base: RobotModel) -> Velocity:
    """Keep `distance` along the route behind something that moves at `walking` m/s."""
    reach, bearing = pose.polar(route.aim)
    ahead, left = Pose(yaw=pose.yaw + bearing).to_local(walking)
    if np.hypot(*walking) < 0.08:
        ahead = left = 0.0
    beyond = route.length - distance
    speed = ahead if route.direct else 0.7 * np.hypot(*walking)
    speed += CLOSING * (beyond - np.clip(beyond, -SLACK, SLACK))
    if speed > 0:
        in_sight = stoppable(route.free - VIEWING_DISTANCE, base.braking / 2)
        speed = min(speed, base.max_speed, in_sight) * max(0.0, 1 - (bearing / 0.8) ** 2)
    elif beyond > -TOO_NEAR:
        speed = 0.0
    sweep = 0.8 * left / max(reach, 0.6) if route.direct else 0.0
    speed *= abs(speed) > 0.01
    if abs(bearing) < 0.04 and not speed and not sweep:
        return Velocity()
    return Velocity(float(speed), turn_to(bearing, base) + float(sweep))


@lru_cache(1)
def _gentle(base: RobotModel) -> RobotModel:
    return replace(base, braking=GENTLE_BRAKING * base.braking, cliff_sensors=True)


def gentle_allowance(wanted: Velocity, pose: Pose, costmap: Grid, base: RobotModel) -> Allowance:
    """Brakes earlier than the guard would. Whether unknown floor may be entered is left to it."""
    clearance = Clearance(_gentle(base), costmap, pose, Underway(), MARGIN, base.latency + REACTION)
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
