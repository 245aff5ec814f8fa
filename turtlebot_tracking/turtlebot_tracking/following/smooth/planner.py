"""Travel times over the map, at the speeds that the guard allows."""

import heapq
import math
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import GLIMPSED, MOVING, Grid
from turtlebot_tracking.following.controller import BODY, LEGS
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.static_map import Building, distances, is_near
from turtlebot_tracking.following.smooth.visibility import View, cell_at, place_of
from turtlebot_tracking.robot_model import CREEP, RobotModel
from turtlebot_tracking.safety.speed_limit import speed_limits

FAR = 1e6  # s: the time of a cell that was not reached
MARCH_BEYOND = 8.0  # s past the robot, for which times are still worked out
LONGEST_ROUTE = 600  # cells


class Terrain(NamedTuple):
    building: Building
    costs: Array  # s/m
    room: Array  # m from a cell to the nearest wall, mark or standing person

    def coarser(self) -> "Terrain":
        halved = (np.ascontiguousarray(layer[::2, ::2]) for layer in self[1:])
        return Terrain(self.building.coarser(), *halved)


class Route(NamedTuple):
    terrain: Terrain
    times: Array  # from each cell to the goal
    path: Array  # (n, 2), from the robot
    length: float
    closed_at: float  # m along it where there is no room; infinite if there is

    def at(self, metres: float) -> Array:
        """The place about that far along it, or else its end."""
        return self.path[min(round(metres / self.terrain.building.resolution), len(self.path) - 1)]


def terrain_of(
    building: Building,
    costmap: Grid,
    pose: Pose,
    people: tuple[Array, Array],
    robot: RobotModel,
    view: View,
    s: Settings,
    delayed: float,
) -> Terrain:
    """`people` are those who stand and those who walk. The longer it is `delayed`, the less it
    hopes that what is in its way will go.
    """
    standing, walking = people
    marks = _marks(building, costmap.cells, costmap.corner, costmap.resolution, walking, pose, view)
    to_marks = distances(marks, building.resolution)
    floor = costmap.window(pose.place - view.floor_from, pose.place + view.floor_from)
    # Whatever it faces is soon scanned, and what lies beyond the blind zone is soon seen.
    speeds = np.maximum(speed_limits(robot, floor.cells), max(robot.scanned_speed, CREEP))
    near = np.minimum(speeds, robot.max_speed), floor.corner, floor.resolution
    limits = (
        robot.half_width + s.margin,
        robot.max_speed,
        s.mark_cost * (1 + delayed / s.yield_after),
    )
    return Terrain(building, *_costs(building, to_marks, standing, *near, *limits, s))


@compiled
def _marks(
    building: Building,
    cells: Array,
    corner: Array,
    size: float,
    walking: Array,
    pose: Pose,
    view: View,
) -> Array:
    """What came with somebody will have gone, unless it is too near to be seen again."""
    marks = np.zeros(building.unknown.shape, np.bool_)
    for row, column in np.ndindex(cells.shape):
        if cells[row, column] >= GLIMPSED and cells[row, column] != MOVING:
            x, y = corner[0] + (column + 0.5) * size, corner[1] + (row + 0.5) * size
            cell = cell_at(building, x, y)
            is_close = math.hypot(x - pose.x, y - pose.y) < view.floor_from
            marks[cell] |= (is_close or not building.of_people[cell]) and not is_near(
                walking, x, y, LEGS
            )
    return marks


@compiled
def _costs(
    building: Building,
    to_marks: Array,
    standing: Array,
    speeds: Array,
    speeds_corner: Array,
    size: float,
    width: float,
    top_speed: float,
    mark_cost: float,
    s: Settings,
) -> tuple[Array, Array]:
    costs, room = np.empty_like(to_marks), np.minimum(to_marks, building.clearance)
    reach = int((BODY + width + s.personal_space) / building.resolution) + 1
    for x, y in standing:
        middle = cell_at(building, x, y)
        for row in range(max(middle[0] - reach, 0), min(middle[0] + reach + 1, len(room))):
            for column in range(max(middle[1] - reach, 0), min(middle[1] + reach + 1, len(room))):
                east, north = place_of(building, row, column)
                gap = math.hypot(east - x, north - y) - BODY - s.least_gap + s.margin / 2
                room[row, column] = min(room[row, column], gap)
    for row, column in np.ndindex(costs.shape):
        to_wall, to_any = float(building.clearance[row, column]), float(room[row, column])
        cost = 1 / top_speed
        if building.unknown[row, column]:
            cost += s.unknown_cost + (s.wall_cost if to_wall < s.wall_reach else 0.0)
        if to_any < width + s.comfort:
            cost += s.tight_cost * min((width + s.comfort - to_any) / s.comfort, 1.0) ** 2
            cost += mark_cost * min(max((width - to_any) / s.margin, 0.0), 2.0)
            cost += s.closed_cost * max(1 - to_wall / (width - s.margin / 2), 0.0)
        costs[row, column] = cost
    for row in range(0, len(speeds), 2):
        for column in range(0, speeds.shape[1], 2):
            x, y = speeds_corner[0] + (column + 0.5) * size, speeds_corner[1] + (row + 0.5) * size
            costs[cell_at(building, x, y)] += 1 / speeds[row, column] - 1 / top_speed
    return costs, room


@compiled
def march(costs: Array, size: float, times: Array, until: tuple[int, int], beyond: float) -> Array:
    """Fast marching (Sethian 1996) from the cells that have `times`, to `beyond` past a cell."""
    count = len(costs)
    done, limit = np.zeros(costs.shape, np.bool_), FAR
    front = [(time, cell) for cell, time in enumerate(times.ravel()) if time < FAR]
    heapq.heapify(front)
    while front:
        time, cell = heapq.heappop(front)
        row, column = divmod(cell, count)
        if time > limit:
            return np.minimum(times, limit)
        if done[row, column]:
            continue
        done[row, column] = True
        if (row, column) == until:
            limit = time + beyond
        for i, j in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if not (0 <= i < count and 0 <= j < count) or done[i, j]:
                continue
            a = min(times[max(i - 1, 0), j], times[min(i + 1, count - 1), j])
            b = min(times[i, max(j - 1, 0)], times[i, min(j + 1, count - 1)])
            step = costs[i, j] * size
            new = min(a, b) + step
            if abs(a - b) < step:
                new = (a + b + math.sqrt(2 * step**2 - (a - b) ** 2)) / 2
            if new < times[i, j]:
                times[i, j] = new
                heapq.heappush(front, (new, i * count + j))
    return times


@compiled
def times_from(building: Building, costs: Array, x: float, y: float, longest: float) -> Array:
    times, start = np.full(costs.shape, FAR), cell_at(building, x, y)
    times[start] = 0
    return march(costs, building.resolution, times, start, longest)


@compiled
def descend(building: Building, times: Array, x: float, y: float) -> Array:
    """The places (n, 3) downhill from one, each with the metres that lead there."""
    path, count = np.empty((LONGEST_ROUTE, 3)), 0
    (row, column), metres = cell_at(building, x, y), 0.0
    while count < LONGEST_ROUTE:
        path[count, 0], path[count, 1] = place_of(building, row, column)
        path[count, 2], count = metres, count + 1
        steepest, best, length = 0.0, (row, column), 0.0
        for i in range(max(row - 1, 0), min(row + 2, len(times))):
            for j in range(max(column - 1, 0), min(column + 2, len(times))):
                step = math.sqrt(2.0) if i != row and j != column else 1.0
                if (times[row, column] - times[i, j]) / step > steepest:
                    steepest, best, length = (times[row, column] - times[i, j]) / step, (i, j), step
        if not steepest:
            break
        (row, column), metres = best, metres + length * building.resolution
    return path[:count]


@compiled
def _closed_at(terrain: Terrain, path: Array, width: float) -> float:
    """A robot that is in a tight spot already is held only by a tighter one."""
    least = min(width, terrain.room[cell_at(terrain.building, path[0, 0], path[0, 1])])
    for x, y, metres in path:
        if terrain.room[cell_at(terrain.building, x, y)] < least - terrain.building.resolution:
            return metres if metres < path[-1, 2] - LEGS else math.inf
    return math.inf


def _along(building: Building, path: Array, radius: float) -> Array:
    mask = np.zeros(building.unknown.shape, np.uint8)
    cells = (path - building.corner) / building.resolution
    cv2.polylines(mask, [cells.astype(np.int32)], False, 1, round(2 * radius / building.resolution))
    return mask.view(bool)


def route_to(
    terrain: Terrain,
    endings: Array,
    pose: Pose,
    width: float,
    last: Array,
    sight: Array,
    s: Settings,
) -> Route:
    """`endings` are the costs of stopping in each cell. It is loyal to its `last` path.

    What it has `sight` over is worth only a short detour: it had better wait there, in view.
    """
    building = terrain.building
    start = cell_at(terrain.building, pose.x, pose.y)
    costs = terrain.costs.copy()
    if len(last) > 1:
        costs[~_along(building, last, 2 * width)] *= s.route_loyalty
    if len(sight):
        np.minimum(costs, s.barrier_cost, out=costs, where=_along(building, sight, width / 2))
    terrain = terrain._replace(costs=costs)
    times = march(terrain.costs, building.resolution, endings, start, MARCH_BEYOND)
    path = descend(building, times, pose.x, pose.y)
    return Route(terrain, times, path[:, :2], path[-1, 2], _closed_at(terrain, path, width))
