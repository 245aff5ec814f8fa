"""The way to a place: clear of obstacles, over known floor or where the target walked."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from skimage.graph import route_through_array

from tracking_util.arrays import Array
from turtlebot_tracking.costmap.grid import BLOCKED, GLIMPSED, UNKNOWN, Grid

DETOUR = 1.3  # m round the robot and the goal in which a way is looked for
HORIZON = 3.5  # m
COMFORT = 0.22  # m of room that is kept beside the base where there is a choice
TRAIL_WIDTH = 0.55  # m
OWN_SPACE = 0.55  # m round a person in which obstacles are their own legs


class Route(NamedTuple):
    aim: Array  # the farthest place on the way that can be driven to in a straight line
    length: float
    direct: bool
    free: float = math.inf  # m that can be driven, if there is no way through


def _along(start: Array, end: Array, grid: Array) -> Array:
    """The grid's values on the line between two cells, each given as column and row."""
    columns, rows = np.rint(np.linspace(start, end, np.abs(end - start).max() + 1)).astype(int).T
    return grid[rows, columns]


def plan(
    grid: Grid, start: Array, goal: Array, trail: Array, width: float, *, wary: bool = False
) -> Route:
    """`trail` (n, 2) is where the target walked; `width` is the least room round the centre.

    Unless `wary`, what was glimpsed where the target walked is taken to have been the target.
    """
    distance = math.dist(start, goal)
    end = start + (goal - start) * min(1.0, HORIZON / max(distance, 1e-6))
    near = grid.window(np.minimum(start, end) - DETOUR, np.maximum(start, end) + DETOUR)
    first, last, cell = near.index(start), near.index(end), near.resolution
    walked = np.zeros(near.cells.shape, np.uint8)
    footsteps = near.index(np.vstack([trail, goal])).astype(np.int32)
    cv2.polylines(walked, [footsteps], False, 1, round(TRAIL_WIDTH / cell))
    excused = (walked > 0) & (not wary)
    passable = ((near.cells < GLIMPSED) | (near.cells < BLOCKED) & excused).astype(np.uint8)
    cv2.circle(passable, near.index(goal).tolist(), round(OWN_SPACE / cell), 1, -1)
    room = np.minimum(cv2.distanceTransform(passable, cv2.DIST_L2, 5) * cell, width + COMFORT)
    cv2.circle(walked, first.tolist(), round(0.8 / cell), 1, -1)  # the camera's blind zone
    doubtful = (near.cells == UNKNOWN) & (walked == 0)
    # Floor is seen in patches between a walker's legs; only a stretch of unseen ground counts.
    doubtful = cv2.erode(doubtful.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    least = min(_along(first, last, room).min() + 0.01, width + COMFORT)
    if (
        least >= min(width + COMFORT, room[first[1], first[0]])
        and not _along(first, last, doubtful).any()
    ):
        return Route(goal, distance, direct=True)
    tightness = (width + COMFORT - room) / COMFORT
    cost = 1 + 1.5 * doubtful + 4 * tightness**2 + 300 * (room < width) * tightness
    way = np.array(route_through_array(cost, first[::-1], last[::-1])[0])[:, ::-1]
    narrowest = np.minimum.accumulate(room[way[:, 1], way[:, 0]])
    aim = min(6, len(way) - 1)
    for index in [*range(aim, len(way), 3), len(way) - 1]:
        line = _along(first, way[index], room)
        # Leaving a tight spot, the room must grow as fast as it does on the planned way.
        planned = np.interp(
            np.linspace(0, index, len(line)), range(len(way)), room[way[:, 1], way[:, 0]]
        )
        if (line < np.maximum(narrowest[index] - 0.02, planned - 0.08)).any():
            break
        aim = index
    closed = narrowest < min(width, narrowest[0]) - cell
    free = math.dist(start, near.place(way[closed.argmax()])) if closed.any() else math.inf
    if aim == len(way) - 1:
        return Route(goal, distance, True, free)
    place = near.place(way[aim])
    return Route(place, math.dist(start, place) + math.dist(place, goal), False, free)
