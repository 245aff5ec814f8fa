"""Turns that only serve to show the camera a place beside the way, before the robot enters it."""

import math
from collections import deque

import numpy as np

from tracking_util.pose import Pose, Velocity, wrapped
from turtlebot_tracking.costmap.grid import VACATED, Grid
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.static_map import CELL, Building
from turtlebot_tracking.following.smooth.visibility import SQUEEZE, View, cell_at, is_in_view
from turtlebot_tracking.robot_model import CREEP, RobotModel


def glance(costmap: Grid, pose: Pose, heading: float, width: float, view: View) -> float:
    """The bearing of a vacated place by the way, which only a look can open; or else 0."""
    reach = width + BODY
    near = costmap.window(pose.place - reach, pose.place + reach)
    places = pose.to_local(near.places_of(near.cells == VACATED)) @ (1, 1j)
    on_way = places * np.exp(1j * (pose.yaw - heading))
    is_in_way = (on_way.real > 0) & (abs(on_way.imag) < width + CELL / 2)
    bearings = np.angle(places[is_in_way])
    return float(min(bearings[abs(bearings) > view.half_angle / 2], key=abs, default=0))


class BlindSpot:
    """A turn sweeps only one side of the way. Somebody may have come to stand on the other."""

    def __init__(self) -> None:
        self._time = 0.0
        self._poses: deque[tuple[float, Pose]] = deque()

    def update(self, pose: Pose, s: Settings, dt: float) -> None:
        self._time += dt
        self._poses.append((self._time, pose))
        while self._time - self._poses[0][0] > s.look_lasts:
            self._poses.popleft()

    def turn_to_check(
        self,
        way: float,
        moving: Velocity,
        building: Building,
        robot: RobotModel,
        view: View,
        s: Settings,
    ) -> float:
        """The angle to turn by first, if it spins to set off on the heading `way`; or else 0."""
        pose, side = self._poses[-1][1], math.copysign(1, moving.angular)
        has_turned = any(abs(wrapped(way - then.yaw)) > view.half_angle for _, then in self._poses)
        if moving.linear > CREEP or abs(moving.angular) < s.spin_rate or not has_turned:
            return 0.0
        leg = np.array([BODY, side * (robot.half_width + BODY / 2)])
        x, y = place = pose._replace(yaw=way).to_world(leg)
        soon = pose._replace(yaw=pose.yaw + moving.angular * robot.latency)
        looks = [soon, *(earlier for _, earlier in self._poses)]
        if any(is_in_view(look, view, x, y, 0.0, view.far) for look in looks):
            back = wrapped(way - pose.yaw)  # or it would set off towards that place
            return back * (back * side < 0)
        bearing = pose.polar(place)[1]
        has_room = building.clearance[cell_at(building, x, y)] > SQUEEZE
        return (bearing - side * view.half_angle / 2) * bool(has_room and bearing * side > 0)
