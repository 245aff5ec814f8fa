"""The next velocity: of many short trajectories, the one that gains most along the route.

Each holds a heading for a while, and then follows the route. It brakes and creeps where the
guard would make it. Places are complex numbers here.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.building_map import BLIND_ZONE
from turtlebot_tracking.following.controller import BODY, ControllerContext
from turtlebot_tracking.following.crowd import Crowd
from turtlebot_tracking.following.steering import GENTLE_BRAKING, MARGIN, REACTION, TURNING, Goal
from turtlebot_tracking.robot_model import CREEP, RobotModel
from turtlebot_tracking.sensing.motion import COAST

STEP = 0.2  # s
TIMES = STEP * np.arange(1, 13)
SWERVES = np.radians([0, 12, -12, 5, -5, 22, -22, 35, -35, 55, -55, 80, -80])
HOLDS = np.array([0.6, 1.6])  # s
PACES = np.array([1.0, 0.5, 0.0])  # shares of the wanted speed while the heading is held
WIDEST_TURN = 1.0  # rad off its heading, from which the robot turns on the spot
STRAIGHT = 0.25  # rad; after a larger turn, the floor just ahead has not been in view
OPENING = 0.03  # m of room for each metre, by which it must get out of a tight spot
# What each is worth, in metres of progress.
TURN_COST, SPIN_COST = 0.45, 0.06  # a radian between the heading and the route, and one turned
PINNED_COST = 1.0  # staying beside a mark that it cannot pass, when only a step aside would help
CHANGE_COST = 0.04  # a radian between this choice and the last
INTRUSION_COST = 2.5  # a metre at a walker's body
# In a crowd it would stand for ever, so that cost falls after some seconds without progress.
STALLS, CARES = (0.6, 1.4), (1.0, 0.2)
IMPATIENCE = 0.5  # s without progress in which comfort and the view cease to count
IN_THE_WAY = 0.6  # m/s by which a robot that stands counts as moving there
AFTERWARDS = 2.0  # s in which a walker may come to where the trajectory ends
EFFORT_SHARE = 0.8  # of what the route charges for tight, crowded or unseen floor
# Losing sight of a walker, by their bearing as a share of half the view.
BEARINGS, VIEW_COSTS = (0, 0.4, 0.7, 1.0, 2.0, 6.0), (0, 0.03, 0.25, 0.8, 1.0, 1.3)


class Choice(NamedTuple):
    speed: float
    heading: float


class Surroundings(NamedTuple):
    route: Grid  # a route's field
    room: Grid  # two layers: the distance to a mark, and to floor that has not been seen lately
    crowd: Crowd
    stalled: float  # s without progress

    @property
    def fussiness(self) -> float:
        return math.exp(-self.stalled / IMPATIENCE)


def _at(grid: Grid, places: Array) -> Array:
    """The layers (layers, n) of a grid, between its cells."""
    cells = (places - complex(*grid.corner)) / grid.resolution - (0.5 + 0.5j)
    columns, rows = np.array([[cells.real], [cells.imag]], np.float32)
    return cv2.remap(grid.cells, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0].T


def _wrapped(angles: Array) -> Array:
    return (angles + math.pi) % math.tau - math.pi


class _Trajectories:
    """The states of many, as the base and the guard would let them develop."""

    def __init__(
        self, robot: RobotModel, pose: Pose, moving: Velocity, room: Grid, count: int
    ) -> None:
        self._robot, self._room, self.start = robot, room, np.array(complex(pose.x, pose.y))
        self._first_gap = _at(room, self.start[None])[0, 0]
        self._needed = robot.half_width + MARGIN + 0.75 * room.resolution
        self.is_pinned = self._first_gap < self._needed
        self.place, self.yaw = np.full(count, self.start), np.full(count, pose.yaw)
        self.speed = np.full(count, max(moving.linear, 0))
        self.rate = np.full(count, moving.angular)
        self._looked = self.yaw.copy()  # the heading from which the floor just ahead was seen

    def stop(self) -> tuple[Array, Array]:
        """The direction and the length of a stop."""
        robot, speed = self._robot, self.speed
        time = robot.latency + REACTION + STEP / 2 + speed / (2 * GENTLE_BRAKING * robot.braking)
        return np.exp(1j * self.yaw), MARGIN / 2 + speed * time

    def guarded(self, wanted: Array, end: Array) -> Array:
        """`end` is where each could stop."""
        radius, from_start = self._robot.half_width, np.abs(end - self.start)
        gaps, seen = _at(self._room, np.concatenate([end, (self.place + end) / 2]))
        unseen = (from_start < BLIND_ZONE) | (np.abs(self.yaw - self._looked) > STRAIGHT)
        wanted = np.where(unseen & (seen[: len(end)] < radius), np.minimum(wanted, CREEP), wanted)
        least = np.minimum(self._needed, self._first_gap + OPENING * from_start)
        return wanted * (gaps.reshape(2, -1).min(0) >= least)

    def advance(self, wanted: Array, error: Array) -> None:
        robot, speed, rate = self._robot, self.speed, self.rate
        self.speed = wanted.clip(speed - robot.braking * STEP, speed + robot.acceleration * STEP)
        turn, most = TURNING * error, robot.turn_acceleration * STEP
        self.rate = turn.clip(-robot.max_turn, robot.max_turn).clip(rate - most, rate + most)
        self.place = self.place + self.speed * STEP * np.exp(1j * (self.yaw + self.rate * STEP / 2))
        self.yaw = self.yaw + self.rate * STEP
        self._looked += (self.yaw - self._looked) * self.speed * STEP / BLIND_ZONE


class TrajectorySampler:
    def __init__(self, context: ControllerContext) -> None:
        self._robot, self._half_view = context.robot, context.camera.half_view
        self._last = 0.0

    def choose(self, pose: Pose, moving: Velocity, goal: Goal, around: Surroundings) -> Choice:
        _, _, east, north = _at(around.route, np.array([complex(pose.x, pose.y)]))[:, 0]
        way, direct = math.atan2(north, east), math.atan2(*(goal.place - pose.place)[::-1])
        headings = np.concatenate([way + SWERVES, direct + SWERVES[:3], [pose.yaw, self._last]])
        plans = np.reshape(np.meshgrid(headings, HOLDS, PACES), (3, -1))
        each = _Trajectories(self._robot, pose, moving, around.room, plans.shape[1])
        costs, speeds = self._simulate(each, plans, goal, around)
        best = (costs + CHANGE_COST * np.abs(_wrapped(plans[0] - self._last))).argmin()
        self._last = float(plans[0, best])
        return Choice(float(speeds[best]), self._last)

    def _simulate(
        self, each: _Trajectories, plans: Array, goal: Goal, around: Surroundings
    ) -> tuple[Array, Array]:
        """The mean cost of each plan over its time, and the speed that it asks for first."""
        (headings, holds, paces), end = plans, complex(*goal.place)
        way, arrived = headings, np.zeros(len(headings), bool)
        (spent, total, intruded), asked = np.zeros((3, len(headings))), []
        attention = goal.attention - min(goal.attention, 1) * (1 - around.fussiness)
        for time in TIMES:
            aim, holding = (
                end + complex(*goal.velocity) * min(time - STEP, COAST),
                time < holds + 1e-6,
            )
            error = _wrapped(np.where(holding, headings, way) - each.yaw)
            wanted = goal.speed(each.place, aim).clip(0, self._robot.max_speed)
            wanted *= np.where(holding, paces, 1) * (1 - (error / WIDEST_TURN) ** 2).clip(0)
            ahead, stop = each.stop()
            asked.append(
                np.minimum(wanted, around.crowd.speed_limit(each.place, ahead, stop, time))
            )
            each.advance(each.guarded(asked[-1], each.place + stop * ahead), error)
            to_go, effort, east, north = _at(around.route, each.place)
            # The route ends where the goal is now, which says nothing about what comes after.
            arrived |= np.abs(each.place - end) < MARGIN + goal.distance / 3
            way = np.where(arrived, np.angle(aim - each.place), np.arctan2(north, east))
            strain = around.fussiness * EFFORT_SHARE * (effort - 1) * ~arrived * each.speed
            spent += STEP * (strain + SPIN_COST * np.abs(each.rate))
            depth = around.crowd.intrusion(each.place, time - STEP / 2, time + STEP / 2)
            intruded += STEP * depth * (IN_THE_WAY + each.speed)
            total += spent + ~arrived * (to_go + TURN_COST * np.abs(_wrapped(way - each.yaw)))
            total += attention * self._view_cost(each, aim) if attention else 0
        # Or slowing down would seem to avoid a meeting that it only puts off.
        intruded += IN_THE_WAY * around.crowd.intrusion(each.place, time, time + AFTERWARDS)
        if each.is_pinned:
            stays = (1 - np.abs(each.place - each.start) / BODY).clip(0)
            total += len(TIMES) * PINNED_COST * (1 - around.fussiness) * stays
        care = INTRUSION_COST * np.interp(around.stalled, STALLS, CARES)
        return total / len(TIMES) + care * intruded, asked[0]

    def _view_cost(self, each: _Trajectories, aim: complex) -> Array:
        aside = np.abs(_wrapped(np.angle(aim - each.place) - each.yaw)) / self._half_view
        return np.interp(aside, BEARINGS, VIEW_COSTS)
