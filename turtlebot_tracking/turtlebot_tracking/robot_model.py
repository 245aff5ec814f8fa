"""The one description of the robot: its shape, its limits and its hazard sensors."""

import json
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Velocity
from tracking_util.settings import SettingError, setting

CREEP = 0.15  # m/s: slow enough for a bumper and cliff sensors to stop the robot
LARGEST_RADIUS = 0.8  # m from the centre of turning
MOST_CORNERS = 32


class Footprint(NamedTuple):
    """The robot's shape, for compiled functions."""

    radius: float  # of the circle round it
    corners: Array  # (n, 2); none if it is round


@dataclass(frozen=True)
class RobotModel:
    """The defaults are a TurtleBot 2's. Places are in the base's frame: x ahead, y to the left."""

    radius: float = setting(0.178, "The radius of a round base", "m", (0.05, LARGEST_RADIUS))
    footprint: str = setting(
        "", "The corners of a base that is not round, in metres, as [[x, y], ...]; empty if round"
    )
    height: float = setting(
        0.42, "The robot's height; it counts as no lower than its camera", "m", (0.05, 2)
    )
    max_speed: float = setting(0.7, "Highest forward speed", "m/s", (0.05, 1.5), live=True)
    max_reverse: float = setting(0.1, "Highest backward speed", "m/s", (0, 0.15), live=True)
    max_turn: float = setting(
        1.8, "Highest turn rate; Kobuki's gyro is good to 1.9", "rad/s", (0.1, 3), live=True
    )
    acceleration: float = setting(0.8, "Highest forward acceleration", "m/s²", (0.1, 2), live=True)
    turn_acceleration: float = setting(3.0, "Highest angular acceleration", "rad/s²", (0.5, 3.5))
    braking: float = setting(0.8, "Deceleration that the base always reaches", "m/s²", (0.2, 3))
    latency: float = setting(0.15, "Time from a command to the wheels' response", "s", (0, 0.5))
    bumper: bool = setting(True, "It has a bumper; this counts only with `require_hazards`")
    cliff_sensors: bool = setting(
        True, "It has cliff sensors; this counts only with `require_hazards`"
    )
    scanned_speed: float = setting(
        0.3,
        "Highest speed, with a bumper, on known floor where a sensor sees only that nothing "
        "upright stands",
        "m/s",
        (CREEP, 0.3),
    )
    blind_reverse: bool = setting(
        False,
        "It may reverse over floor that it saw lately; if false, only where a sensor sees now",
    )
    step_height: float = setting(
        0.04, "The highest thing that the base rolls over; more is an obstacle", "m", (0.02, 0.1)
    )

    def __post_init__(self) -> None:
        _ = self.outline  # a wrong footprint is refused at once

    @cached_property
    def outline(self) -> Array:
        """The footprint's corners (n, 2); for a round base, points on its rim."""
        if self.is_round:
            angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
            return self.radius * np.column_stack([np.cos(angles), np.sin(angles)])
        return _corners(self.footprint)

    @property
    def is_round(self) -> bool:
        return not self.footprint.strip("[] ")  # Nav2 writes [] for no polygon

    @cached_property
    def outer_radius(self) -> float:
        return float(np.hypot(*self.outline.T).max())

    @cached_property
    def half_width(self) -> float:
        return float(np.abs(self.outline[:, 1]).max())

    @cached_property
    def shape(self) -> Footprint:
        return Footprint(self.outer_radius, np.zeros((0, 2)) if self.is_round else self.outline)

    @property
    def swing(self) -> float:
        """Metres by which the outline moves sideways for each radian of a turn on the spot."""
        return 0.0 if self.is_round else self.outer_radius

    def gaps(self, places: Array) -> Array:
        """Distances from the footprint to complex `places` (x + iy); negative inside it."""
        if self.is_round:
            return np.abs(places) - self.radius
        return _gaps(self.shape, np.array(places, complex).ravel()).reshape(np.shape(places))

    def bounded(self, velocity: Velocity) -> Velocity:
        return Velocity(
            min(max(velocity.linear, -self.max_reverse), self.max_speed),
            min(max(velocity.angular, -self.max_turn), self.max_turn),
        )


@compiled
def footprint_gap(footprint: Footprint, x: float, y: float) -> float:
    """The distance from the footprint to a place; negative inside it."""
    corners, nearest, is_inside = footprint.corners, math.inf, False
    if not len(corners):
        return math.sqrt(x * x + y * y) - footprint.radius
    for i in range(len(corners)):
        start_x, start_y = corners[i - 1, 0] - x, corners[i - 1, 1] - y
        end_y = corners[i, 1] - y
        dx, dy = corners[i, 0] - corners[i - 1, 0], corners[i, 1] - corners[i - 1, 1]
        share = min(max(-(start_x * dx + start_y * dy) / (dx * dx + dy * dy), 0.0), 1.0)
        nearest = min(nearest, (start_x + share * dx) ** 2 + (start_y + share * dy) ** 2)
        if (start_y > 0) != (end_y > 0) and start_x - start_y * dx / dy > 0:
            is_inside = not is_inside
    return -math.sqrt(nearest) if is_inside else math.sqrt(nearest)


@compiled
def _gaps(footprint: Footprint, places: Array) -> Array:
    gaps = np.empty(len(places))
    for i, place in enumerate(places):
        gaps[i] = footprint_gap(footprint, place.real, place.imag)
    return gaps


def _corners(text: str) -> Array:
    def refusal(need: str) -> SettingError:
        return SettingError(f"parameter base.footprint is {text[:80]}; it must {need}")

    try:
        corners = np.array(json.loads(text), float)
    except (ValueError, TypeError, RecursionError):
        corners = np.zeros(0)
    if corners.shape[1:] != (2,) or not 3 <= len(corners) <= MOST_CORNERS:
        raise refusal(f"list 3 to {MOST_CORNERS} corners, as [[0.3, 0.2], [-0.3, 0.2], ...]")
    if not np.hypot(*corners.T).max() <= LARGEST_RADIUS:
        raise refusal(f"be in metres, and within {LARGEST_RADIUS} m of the centre of turning")
    corners = corners[(corners != np.roll(corners, 1, 0)).any(1)]
    if len(corners) < 3 or cv2.pointPolygonTest(corners.astype("f4"), (0, 0), True) < 0.02:
        raise refusal("go round the centre of turning, [0, 0], with its corners in order")
    return corners
