"""What could be legs in a laser scan, and which of them have just come there."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from tracking_util.settings import setting
from turtlebot_tracking.costmap.scan_source import LONGEST_SCAN, Scan


@dataclass(frozen=True)
class LegSettings:
    reach: float = setting(7.0, "Distance up to which legs are looked for", "m", (1, 20))
    beside: float = setting(2.0, "Distance up to which legs alone place the target", "m", (0, 20))
    gap: float = setting(0.1, "Distance between the returns of two things", "m", (0.03, 0.3))
    narrowest: float = setting(0.05, "Least width of a leg", "m", (0.01, 0.15))
    widest: float = setting(0.45, "Greatest width of two legs side by side", "m", (0.2, 1))
    calf: float = setting(0.06, "Least width of a leg that is known by its shape", "m", (0.02, 0.2))
    speed: float = setting(0.5, "Least speed of a walker", "m/s", (0.05, 2))
    spread: float = setting(0.18, "Usual distance of a leg from the body's centre", "m", (0.1, 0.5))
    agility: float = setting(0.6, "How readily legs change their velocity", "m²/s³", (0.01, 10))
    memory: float = setting(1.5, "How long the laser remembers free floor", "s", (0.3, 5))
    steps: float = setting(0.5, "How long legs must walk or pair to be a person's", "s", (0.1, 3))
    timeout: float = setting(2.0, "How long a person's legs may be hidden", "s", (0.2, 5))
    patience: float = setting(
        20.0, "How long what gives no sign of life is a person", "s", (1, 600)
    )
    jump: float = setting(
        0.15, "Step aside from which a track may be on other legs", "m", (0.05, 1)
    )
    swap: float = setting(1.0, "Rate at which tracks that touch swap people", "1/s", (0, 10))


class PlacedScan(NamedTuple):
    time: float  # s, on the frames' clock
    scan: Scan
    pose: Pose  # of the base, in the odometry frame
    stamp: float = math.nan  # s, as in its header


class Legs(NamedTuple):
    places: Array  # (n, 2), in the odometry frame
    have_moved: Array  # whether an earlier scan saw through each place
    are_paired: Array  # whether each is one of two legs that stand apart from all else


class _Beams(NamedTuple):
    origin: Pose  # of the first beam, in the odometry frame
    step: float  # rad
    ranges: Array  # infinite for nothing there, and NaN where a beam says nothing

    def pass_through(self, places: Array, margin: float) -> Array:
        """Whether the beams went well past each place, and past both its sides."""
        x, y = self.origin.to_local(places).T
        reach, bearing = np.hypot(x, y), np.arctan2(y, x) * np.sign(self.step)
        across = np.linspace(-1, 1, 9) * (margin / np.maximum(reach, margin))[:, None]
        beams = np.rint((bearing[:, None] + across) % math.tau / abs(self.step)).astype(int)
        read = np.append(self.ranges, math.nan)[np.minimum(beams, len(self.ranges))]
        farther, nearer = read > reach[:, None] + 2 * margin, read <= reach[:, None] + 2 * margin
        return (farther.mean(1) > 0.5) & ~nearer.any(1)


class LegFinder:
    def __init__(self, settings: LegSettings) -> None:
        self._settings = settings
        self._earlier: deque[tuple[float, _Beams]] = deque(maxlen=4)

    def find(self, placed: PlacedScan) -> Legs:
        time, scan, pose, _ = placed
        settings, ranges = self._settings, np.array(scan.ranges, float)
        ranges[ranges >= scan.range_max] = math.inf
        ranges[ranges <= max(scan.range_min, 0)] = math.nan
        if not (scan.angle_increment and np.isfinite(scan[1:3]).all()):  # the guard complains
            return Legs(np.zeros((0, 2)), np.zeros(0, bool), np.zeros(0, bool))
        turn = scan.velocity.angular * scan.time_increment * (0 < scan.duration < LONGEST_SCAN)
        x, y = pose.to_world(scan.origin.place).tolist()
        origin = Pose(x, y, pose.yaw + scan.origin.yaw + scan.angle_min)
        beams = _Beams(origin, scan.angle_increment + turn, ranges)
        centres, are_paired = self._clusters(beams)
        places = origin.to_world(np.column_stack([centres.real, centres.imag]))
        passes = np.zeros(len(places))
        for then, earlier in self._earlier:
            if abs(time - then) <= settings.memory:
                passes += earlier.pass_through(places, settings.gap)
        if not self._earlier or abs(time - self._earlier[-1][0]) >= settings.memory / 5:
            self._earlier.append((time, beams))
        return Legs(places, passes > 1, are_paired)  # one beam may miss a dark or a thin thing

    def _clusters(self, beams: _Beams) -> tuple[Array, Array]:
        """Those as wide as a leg or two: complex centres in the first beam's frame, and pairs."""
        settings = self._settings
        returned = np.flatnonzero(beams.ranges < settings.reach + settings.widest)
        if not len(returned):
            return np.zeros(0, complex), np.zeros(0, bool)
        ranges = beams.ranges[returned]
        points, spacing = ranges * np.exp(1j * beams.step * returned), ranges * abs(beams.step)
        breaks = np.abs(points - np.roll(points, 1)) > settings.gap + spacing
        # A full circle may begin in the middle of a leg.
        points, spacing, breaks = (np.roll(a, -breaks.argmax()) for a in (points, spacing, breaks))
        starts = np.flatnonzero(np.append(True, breaks[1:]))
        counts = np.diff(starts, append=len(points))
        widths = np.abs(points[starts] - points[starts + counts - 1])
        centres = np.add.reduceat(points, starts) / counts
        is_leg = (counts * spacing[starts] >= settings.narrowest) & (widths <= settings.widest)
        is_leg &= np.abs(centres) < settings.reach
        breadths = counts * spacing[starts]
        is_calf = (
            is_leg & (breadths > settings.calf) & (widths < settings.widest / 2) & (counts > 2)
        )
        # Each counts itself. A table or a wall has more parts close by.
        near = np.abs(centres[is_leg, None] - points) < settings.widest + settings.gap
        near = np.logical_or.reduceat(near, starts, axis=1) & (counts > 1)
        are_paired = (near.sum(1) == 2) & ((near & is_calf).sum(1) == 2) & is_calf[is_leg]
        centres = centres[is_leg]
        centres *= 1 + settings.narrowest / np.abs(centres)  # from the surface to the middle
        return centres, are_paired
