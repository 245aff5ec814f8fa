"""What the camera sees from a pose, and where nobody could get past the robot."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.sensing.camera import CameraSettings

if TYPE_CHECKING:
    from turtlebot_tracking.following.smooth.static_map import Building

AT_WALL = 0.1  # m of clearance below which a cell is part of the wall
SQUEEZE = 0.7 * BODY  # m from a wall, within which nobody stands
WALL_SPACING = 2.0  # m of a line through unknown space, in which it probably meets a wall
SCREENED_CHANCE = 0.1  # that somebody shows from behind another
CLEAR_VIEW = 0.9  # of the camera's angle and reach, within which nobody is cut off
TOO_CLOSE = 0.8  # of the least range of depth, within which nobody is detected
FADING = 0.7  # of the camera's reach, over which people then get too small
RAYS = 16


class View(NamedTuple):
    """Distances are from the base's centre."""

    half_angle: float
    near: float  # m from which there is depth
    floor_from: float  # m from which a level camera sees the floor
    far: float

    @classmethod
    def of(cls, camera: CameraSettings) -> "View":
        floor = camera.height / math.tan(math.radians(camera.depth_height) / 2)
        reaches = camera.depth_near, max(floor, camera.depth_near), camera.depth_far
        return cls(camera.half_view, *(reach + camera.x for reach in reaches))


@compiled
def turned(angle: float) -> float:
    """The same direction, from -pi to pi."""
    return (angle + math.pi) % math.tau - math.pi


@compiled
def is_in_view(pose: Pose, view: View, x: float, y: float, near: float, far: float) -> bool:
    reach = math.hypot(x - pose.x, y - pose.y)
    if not near < reach < far:
        return False
    return abs(turned(math.atan2(y - pose.y, x - pose.x) - pose.yaw)) < CLEAR_VIEW * view.half_angle


@compiled
def cell_at(building: "Building", x: float, y: float) -> tuple[int, int]:
    """Row and column; on the rim for a place outside."""
    last = len(building.clearance) - 1
    row = int((y - building.corner[1]) / building.resolution)
    column = int((x - building.corner[0]) / building.resolution)
    return min(max(row, 0), last), min(max(column, 0), last)


@compiled
def place_of(building: "Building", row: int, column: int) -> tuple[float, float]:
    size = building.resolution
    return building.corner[0] + (column + 0.5) * size, building.corner[1] + (row + 0.5) * size


@compiled
def openness(
    building: "Building", x: float, y: float, to_x: float, to_y: float, blind: float
) -> float:
    """The chance that no wall is between two places. Floor within `blind` is never seen."""
    length, along, unknown = math.hypot(to_x - x, to_y - y), BODY / 2, 0.0
    while along < length - BODY:
        cell = cell_at(building, x + (to_x - x) * along / length, y + (to_y - y) * along / length)
        clearance = building.clearance[cell]
        if clearance < AT_WALL and building.opaque[cell]:
            return 0.0
        step = min(max(clearance - AT_WALL, building.resolution), BODY)
        unknown += step * (clearance < AT_WALL or (building.unknown[cell] and along > blind))
        along += step
    return math.exp(-unknown / WALL_SPACING)


@compiled
def walked_to(building: "Building", eye: Array, place: Array, step: Array) -> Array:
    """Where somebody gets by that step. One who is ranged into a wall stands before it."""
    here = place.copy()
    nearer = (eye - place) / (math.hypot(eye[0] - place[0], eye[1] - place[1]) + 1e-9)
    for _ in range(round(2 * BODY / building.resolution)):
        if building.clearance[cell_at(building, here[0], here[1])] < SQUEEZE:
            here += nearer * building.resolution
    count = int(math.hypot(step[0], step[1]) / building.resolution) + 1
    for _ in range(count):
        # Straight on, or else along the wall.
        for east, north in ((step[0], step[1]), (step[0], 0.0), (0.0, step[1])):
            x, y = here[0] + east / count, here[1] + north / count
            if building.clearance[cell_at(building, x, y)] >= SQUEEZE:
                here[0], here[1] = x, y
                break
    return here


@compiled
def is_screened(people: Array, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether somebody stands between two places."""
    length = math.hypot(to_x - x, to_y - y) + 1e-9
    for i in range(len(people)):
        east, north = people[i, 0] - x, people[i, 1] - y
        along = (east * (to_x - x) + north * (to_y - y)) / length
        if 0 < along < length - BODY and east**2 + north**2 - along**2 < BODY**2:
            return True
    return False


@compiled
def detectability(view: View, reach: float) -> float:
    """From 0 to 1. Shins tell little, and beyond the reach of depth people soon get small."""
    near = reach / view.near - TOO_CLOSE
    far = 1 - (reach - CLEAR_VIEW * view.far) / (FADING * view.far)
    return max(min(near, 1.0, far), 0.0)


@compiled
def chances_of_seeing(
    building: "Building", pose: Pose, view: View, places: Array, people: Array
) -> Array:
    """For each place: that no wall hides it, that nobody does either, and its detectability now."""
    chances = np.zeros((3, len(places)))
    for i in range(len(places)):
        x, y = places[i, 0], places[i, 1]
        chances[:2, i] = openness(building, pose.x, pose.y, x, y, view.floor_from)
        if chances[0, i] and is_in_view(pose, view, x, y, 0.0, math.inf):
            chances[1, i] *= SCREENED_CHANCE if is_screened(people, pose.x, pose.y, x, y) else 1.0
            chances[2, i] = detectability(view, math.hypot(x - pose.x, y - pose.y))
    return chances


@compiled
def is_bottleneck(building: "Building", x: float, y: float, reach: float) -> bool:
    """Whether there are walls within `reach` on two sides, with a way between them."""
    sides, was_hit = 0, False
    for ray in range(RAYS + 1):
        cos, sin = math.cos(math.tau * ray / RAYS), math.sin(math.tau * ray / RAYS)
        along, is_hit = 0.0, False
        while along < reach and not is_hit:
            clearance = building.clearance[cell_at(building, x + cos * along, y + sin * along)]
            is_hit, along = clearance < AT_WALL, along + max(clearance - AT_WALL, 0.05)
        sides += ray > 0 and is_hit and not was_hit
        was_hit = is_hit
    return sides > 1
