"""Scripted people and objects."""

import math
from typing import NamedTuple

import numpy as np

from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.furniture import OBJECT
from tracking_simulation.worlds.scenario import Route, Scenario
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped

BODY = 0.25  # m: the radius that counts as touching
BERTH = 0.25  # m by which they pass a robot that is standing or backing away
STEPS_ASIDE = 0.422  # m before that
ACCELERATION = 1.0  # m/s²
TURN_RATE = 2.5  # rad/s
GONE = -50.0  # m: far below the floor


class Placement(NamedTuple):
    x: float
    y: float
    z: float
    yaw: float
    walked: float  # sets the phase of the stride


class RobotState(NamedTuple):
    pose: Pose
    velocity: Velocity

    @property
    def on_floor(self) -> Array:
        return Pose(yaw=self.pose.yaw).to_world(np.array([self.velocity.linear, 0.0]))


class Walker:
    def __init__(self, route: Route) -> None:
        self._route, points = route, route.waypoints
        self.place = points[0].at.copy()
        self.velocity = np.zeros(2)
        self.reached = 0  # the index of the last waypoint
        self._wait, self._speed, self._walked = points[0].wait, 0.0, 0.0
        self._yaw = math.atan2(*(points[1].at - self.place)[::-1]) if len(points) > 1 else math.pi

    @property
    def finished(self) -> bool:
        return self.reached == len(self._route.waypoints) - 1

    @property
    def present(self) -> bool:
        return not (self.finished and self._route.leaves)

    @property
    def height(self) -> float:
        return self._route.appearance.height if self._route.is_person else OBJECT.top

    def placement(self, scenario: Scenario) -> Placement:
        height = scenario.floor_height(self.place) if self.present else GONE
        return Placement(self.place[0], self.place[1], height, self._yaw, self._walked)

    def _turn_towards(self, heading: float) -> None:
        most = TURN_RATE * FRAME_PERIOD
        self._yaw += min(max(wrapped(heading - self._yaw), -most), most)


class ScriptedWalker(Walker):
    """Walks straight from one waypoint to the next, and steps round only a robot that stands."""

    def __init__(self, route: Route, robot_radius: float) -> None:
        super().__init__(route)
        self._passing = BODY + robot_radius + BERTH

    def step(self, target_reached: int, robot: Array, velocity: Velocity) -> None:
        self.velocity, passing = np.zeros(2), self._passing
        if self.finished or target_reached < self._route.starts_at_waypoint:
            return
        if self._wait > 0:
            self._wait, self._speed = self._wait - FRAME_PERIOD, 0.0
            return
        goal = self._route.waypoints[self.reached + 1]
        left = math.dist(self.place, goal.at)
        wanted = goal.speed
        if goal.wait or goal is self._route.waypoints[-1]:
            wanted = min(wanted, math.sqrt(2 * ACCELERATION * left))
        self._speed += float(
            np.clip(wanted - self._speed, *np.array([-1, 1]) * ACCELERATION * FRAME_PERIOD)
        )
        heading = math.atan2(*(goal.at - self.place)[::-1])
        gap, blocked = math.dist(self.place, robot), False
        if velocity.linear < 0.1 and gap < passing + STEPS_ASIDE:
            towards = math.atan2(*(robot - self.place)[::-1])
            off, berth = wrapped(heading - towards), math.asin(min(passing / gap, 1.0))
            if abs(off) < berth and left > gap - passing:
                heading = towards + math.copysign(berth, off)
                blocked = math.dist(goal.at, robot) < passing and gap < passing + 0.1
        stride = min(self._speed * FRAME_PERIOD, left)
        step = stride * np.array([math.cos(heading), math.sin(heading)])
        self.place, self.velocity = self.place + step, step / FRAME_PERIOD
        self._walked += stride
        self._turn_towards(heading)
        if left <= stride + 0.01 or blocked:
            self.reached, self._wait = self.reached + 1, goal.wait


class ScriptedCrowd:
    def __init__(self, scenario: Scenario) -> None:
        radius = scenario.hardware.base.outer_radius
        self.walkers = [ScriptedWalker(route, radius) for route in scenario.routes]

    def step(self, robot: RobotState | None) -> None:
        pose, velocity = robot or (Pose(1e3, 1e3), Velocity())
        for walker in self.walkers:
            walker.step(self.walkers[0].reached, pose.place, velocity)
