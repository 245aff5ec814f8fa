"""The next velocity: of many short trajectories, the one that gains most along the route.

Each holds a heading for a while, on the spot if need be, and then follows the route. It brakes
and creeps where the guard would make it.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import GLIMPSED, MOVING, VACATED, Grid
from turtlebot_tracking.following.controller import LEGS
from turtlebot_tracking.following.smooth.critics import (
    Layer,
    clearance,
    intrusion,
    out_of_view,
    passing_speed,
    speed_among,
    value_at,
)
from turtlebot_tracking.following.smooth.goal_selection import Goal
from turtlebot_tracking.following.smooth.planner import Route
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.static_map import Building, distances
from turtlebot_tracking.following.smooth.visibility import View, cell_at, is_in_view, turned
from turtlebot_tracking.following.velocity_smoother import GENTLE_BRAKING, REACTION
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.speed_limit import speed_limits

STEP = 0.2  # s
SWERVES = np.radians([0, 12, -12, 5, -5, 22, -22, 35, -35, 55, -55, 80, -80])
HOLDS = (0.15, 0.55)  # shares of the horizon for which a heading is held
ROUNDING = 0.4  # of a cell, which a mark's distance may be off by
FACES_FOCUS = 0.3  # the share of `arrival` that is left when it turns from the route to the focus
LEAST_COURTESY = 0.2  # the share of `people_weight` that is left however long it is held
PINNED_COST = 2.0  # s


class Limits(NamedTuple):
    """The robot, for compiled functions."""

    radius: float
    half_width: float
    rim: Array
    top_speed: float
    scanned_speed: float
    top_turn: float
    acceleration: float
    turn_acceleration: float
    braking: float
    latency: float

    @classmethod
    def of(cls, robot: RobotModel) -> "Limits":
        """Its nose is rounded out, so that it stops where it has room to turn away."""
        edges = np.linspace(robot.outline, np.roll(robot.outline, 1, 0), 8, endpoint=False)
        rim = edges.reshape(-1, 2)[: 0 if robot.is_round else None]
        front = rim[rim[:, 0] > 0, 1]
        nose = np.sqrt(np.maximum(robot.outer_radius**2 - front**2, 0))
        rim = np.vstack([rim, np.column_stack([nose, front])])
        speeds = robot.max_speed, robot.scanned_speed, robot.max_turn
        changes = robot.acceleration, robot.turn_acceleration, robot.braking, robot.latency
        return cls(robot.outer_radius, robot.half_width, rim, *map(float, (*speeds, *changes)))


class Surroundings(NamedTuple):
    marks: Layer  # m to the nearest obstacle
    movers: Layer  # m to the nearest mark of something that came, and is not tracked
    speeds: Layer  # that the floor under the robot allows
    times: Layer
    costs: Layer
    people: Array


class Pace(NamedTuple):
    """The wanted speed is the goal's own, and more for each metre that is left."""

    away: float  # m/s
    left: float  # m
    most: float  # m/s
    route: float  # m of it


class Situation(NamedTuple):
    pose: Pose
    moving: Velocity
    goal: Goal
    pace: Pace
    around: Surroundings
    robot: Limits
    view: View
    care: float  # from 1, it fades while the robot is held


def surroundings(
    route: Route,
    costmap: Grid,
    pose: Pose,
    people: Array,
    robot: RobotModel,
    view: View,
    s: Settings,
) -> Surroundings:
    reach = robot.max_speed * (s.horizon + 1) + robot.outer_radius
    near, building = costmap.window(pose.place - reach, pose.place + reach), route.terrain.building
    side = min(near.cells.shape)
    cells, place = np.ascontiguousarray(near.cells[:side, :side]), (near.corner, near.resolution)
    masks = _masks(cells, *place, building, pose, view)
    marks, movers = (Layer(distances(mask, near.resolution), *place) for mask in masks)
    floor = np.where(cells >= VACATED, robot.max_speed, speed_limits(robot, cells)).astype("f4")
    size = max(round(2 * robot.half_width / near.resolution - 3), 1) | 1
    floor = cv2.erode(floor, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size)))
    times, costs = (Layer(a, *building[:2]) for a in (route.times, route.terrain.costs))
    return Surroundings(marks, movers, Layer(floor, *place), times, costs, people)


@compiled
def _masks(
    cells: Array,
    corner: Array,
    size: float,
    building: Building,
    pose: Pose,
    view: View,
) -> tuple[Array, Array]:
    """People's legs will have gone, unless they are close."""
    marks, movers = np.zeros(cells.shape, np.bool_), np.zeros(cells.shape, np.bool_)
    for row, column in np.ndindex(cells.shape):
        value = cells[row, column]
        if value < VACATED:
            continue
        x, y = corner[0] + (column + 0.5) * size, corner[1] + (row + 0.5) * size
        cell = cell_at(building, x, y)
        is_close = (x - pose.x) ** 2 + (y - pose.y) ** 2 < view.floor_from**2
        if value >= GLIMPSED:
            marks[row, column] = (
                is_close or not building.of_people[cell] or building.clearance[cell] < size
            )
        else:
            marks[row, column] = is_close and not is_in_view(pose, view, x, y, 0.0, view.far)
        movers[row, column] = is_close and value in (MOVING, VACATED)
    return marks, movers


@compiled
def way_at(times: Layer, x: float, y: float) -> float:
    """The route's direction, over two strides, which is steadier than one."""
    step, to_x, to_y = times.resolution, x, y
    for _ in range(2):
        east = value_at(times, to_x - step, to_y) - value_at(times, to_x + step, to_y)
        north = value_at(times, to_x, to_y - step) - value_at(times, to_x, to_y + step)
        scale = 2 * step / (math.hypot(east, north) + 1e-9)
        to_x, to_y = to_x + east * scale, to_y + north * scale
    return math.atan2(to_y - y, to_x - x)


@compiled
def _allowed(
    around: Surroundings,
    robot: Limits,
    state: tuple[float, float, float, float],
    time: float,
    least: float,
    s: Settings,
) -> float:
    """The speed that the guard and the people would leave it."""
    x, y, yaw, speed = state
    braking, reaction = GENTLE_BRAKING * robot.braking, robot.latency + REACTION + STEP / 2
    speed = min(speed + robot.acceleration * STEP, robot.top_speed)
    stop, free, limit = speed * (reaction + speed / (2 * braking)), 0.0, math.inf
    cos, sin, step = math.cos(yaw), math.sin(yaw), around.marks.resolution
    while free < stop:
        at_x, at_y = x + (free + step) * cos, y + (free + step) * sin
        spare = clearance(around.marks, robot.rim, robot.radius, at_x, at_y, yaw) - least
        if spare < 0:
            limit = braking * (math.sqrt(reaction**2 + 2 * free / braking) - reaction)
            break
        free += step + spare
    east, north = stop * cos, stop * sin
    floor = value_at(around.speeds, x + east, y + north)
    beside = value_at(around.movers, x + east, y + north) - robot.half_width
    among = speed_among(around.people, x, y, yaw, time, stop, robot.half_width, s)
    return min(limit, max(floor, robot.scanned_speed), among, passing_speed(beside, s))


@compiled
def _rollout(heading: float, hold: float, now: Situation, s: Settings) -> tuple[float, float]:
    """Its cost, and the speed that it asks for first."""
    pose, moving, goal, pace, around, robot, view, care = now
    (x, y, yaw), way = pose, heading
    speed, rate, steps = max(moving.linear, 0.0), moving.angular, round(s.horizon / STEP)
    first_gap = clearance(around.marks, robot.rim, robot.radius, x, y, yaw)
    needed = s.margin + ROUNDING * around.marks.resolution
    spent = total = intruded = driven = asked = 0.0
    for step in range(steps):
        time = (step + 1) * STEP
        error = turned((heading if step < hold * steps else way) - yaw)
        left = pace.left + pace.away * min(time - STEP, s.coast) - driven
        wanted = min(max(pace.away + s.closing * left, 0.0), pace.most)
        # From rest it turns first, or it would swing into what the camera has not swept.
        under_way = min(speed / robot.scanned_speed, 1.0)
        widest = s.first_turn + under_way * (s.widest_turn - s.first_turn)
        wanted *= max(1 - (error / widest) ** 2, 0.0)
        least = min(needed, first_gap + s.opening * driven)
        wanted = min(wanted, _allowed(around, robot, (x, y, yaw, speed), time, least, s))
        asked = asked if step else wanted
        speed = min(max(wanted, speed - robot.braking * STEP), speed + robot.acceleration * STEP)
        turn = min(max(s.turning * error, -robot.top_turn), robot.top_turn)
        most = robot.turn_acceleration * STEP
        rate = min(max(turn, rate - most), rate + most)
        if len(robot.rim):  # its corners swing
            gap = clearance(around.marks, robot.rim, robot.radius, x, y, yaw + rate * STEP)
            rate *= gap >= min(s.margin, first_gap)
        x += speed * STEP * math.cos(yaw + rate * STEP / 2)
        y += speed * STEP * math.sin(yaw + rate * STEP / 2)
        yaw, driven = yaw + rate * STEP, driven + speed * STEP

        # At its end the route has no direction, and only what comes after counts.
        onwards = min(max(pace.route - driven, 0.0) / min(s.arrival, pace.route + 1e-6), 1.0)
        focus = complex(goal.focus[0], goal.focus[1])
        focus += complex(goal.velocity[0], goal.velocity[1]) * min(time, s.coast)
        to_focus = math.atan2(focus.imag - y, focus.real - x)
        way = way_at(around.times, x, y) if onwards > FACES_FOCUS else to_focus
        effort = care * s.effort_weight * (value_at(around.costs, x, y) - 1 / robot.top_speed)
        spent += STEP * (onwards * effort * speed + s.smoothness_weight * abs(rate))
        off_route = onwards * s.heading_weight * abs(turned(way - yaw))
        total += spent + value_at(around.times, x, y) + off_route
        attention = care**0.5 * goal.attention * s.view_weight
        total += attention * out_of_view(x, y, yaw, focus, view.half_angle)
        until = time + STEP / 2 + (s.horizon if step == steps - 1 else 0.0)
        depth = intrusion(around.people, x, y, time - STEP / 2, until, robot.half_width, s)
        # Afterwards too, or slowing down would seem to avoid a meeting that it only puts off.
        intruded += depth * (s.obstruction if step == steps - 1 else STEP * (s.obstruction + speed))
    # Beside a mark that it cannot pass, only a step aside helps, though that gains nothing.
    pinned = (1 - care) * max(1 - driven / LEGS, 0.0) * (first_gap < needed)
    courtesy = s.people_weight * max(care, LEAST_COURTESY)
    return total / steps + courtesy * intruded + PINNED_COST * pinned, asked


@compiled
def choose(now: Situation, way: float, last: float, s: Settings) -> tuple[float, float]:
    """The speed and the heading. `way` is the route's, and `last` the one that it chose before."""
    pose, goal = now.pose, now.goal
    direct = math.atan2(goal.place[1] - pose.y, goal.place[0] - pose.x)
    others = np.array([direct, direct + SWERVES[1], direct + SWERVES[2], pose.yaw, last])
    least, choice = math.inf, (0.0, pose.yaw)
    for heading in np.concatenate((way + SWERVES, others)):
        for hold in HOLDS:
            cost, speed = _rollout(heading, hold, now, s)
            cost += s.smoothness_weight * abs(turned(heading - last))
            if cost < least:
                least, choice = cost, (speed, heading)
    return choice
