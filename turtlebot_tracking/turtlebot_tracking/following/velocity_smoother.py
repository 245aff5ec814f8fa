"""From what a controller asks for to what the base can drive gently."""

import math
from dataclasses import replace
from functools import lru_cache

from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.clearance import Allowance, Clearance
from turtlebot_tracking.safety.motion import Underway

FIRM_BRAKING = 1.25  # times `base.braking`, so that the ramp never holds the base back
SMOOTHING = 0.15  # s
LEAST_MARGIN = 0.063  # m; the guard's is a little less
GENTLE_BRAKING = 0.75  # of the base's
REACTION = 0.1  # s, on top of the base's latency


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
