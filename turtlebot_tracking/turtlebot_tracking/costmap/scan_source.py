"""A 2D laser as an obstacle source."""

import math
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.plugins import NoSettings
from tracking_util.pose import Pose, Velocity
from tracking_util.settings import setting
from turtlebot_tracking.costmap.source import (
    SELF_MARGIN,
    Observation,
    Ray,
    SensorError,
    SourceContext,
)
from turtlebot_tracking.sensing.floor import FIT_RANGE

PAST_THE_HIT = 0.06  # m past a point, from which a return is from something else
LONGEST_SCAN = 0.5  # s
BEAM_STEP = 0.1  # m between the ranges of neighbouring beams
# Sunlight gives false returns of up to 2 degrees, each in one scan. A chair's leg is as narrow,
# but it stays.
NARROW, FEWEST_BEAMS = math.radians(2.5), 3
REMEMBERED = 4  # scans
SAME_PLACE, SAME_BEARING = 0.04, 0.02  # m, and rad on top of that


@dataclass(frozen=True)
class ScanSettings:
    enabled: bool = setting(False, "Use a 2D laser on `scan`, and stop when it is silent")
    x: float = setting(0.0, "The laser's place ahead of the base's centre", "m", (-0.8, 0.8))
    y: float = setting(0.0, "Its place to the left of the base's centre", "m", (-0.8, 0.8))
    height: float = setting(0.2, "Its height above the floor", "m", (0.05, 2))
    yaw: float = setting(0.0, "The direction of its zero angle, to the left", "deg", (-360, 360))
    timeout: float = setting(0.24, "Its silence that stops the robot", "s", (0.05, 0.5))
    most_blind: float = setting(
        0.5,
        "The share of its beams that may be invalid or end on the robot; more stops the robot",
        "",
        (0.1, 0.95),
    )
    confirmations: int = setting(
        2,
        f"How many of the last {REMEMBERED} scans must also show something narrow before it counts",
        "",
        (0, REMEMBERED),
    )


class Scan(NamedTuple):
    """As in sensor_msgs/LaserScan, with the laser's mounting."""

    ranges: Array
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    mounting: ScanSettings
    time_increment: float = 0.0
    velocity: Velocity = Velocity()  # the base's during the scan, which the guard fills in

    @property
    def duration(self) -> float:
        return self.time_increment * (len(self.ranges) - 1)

    @property
    def origin(self) -> Pose:
        return Pose(self.mounting.x, self.mounting.y, math.radians(self.mounting.yaw))


class _Beams(NamedTuple):
    """Beam i starts at (x + i dx, y + i dy) in the base's frame at the time of the first."""

    x: float
    y: float
    dx: float
    dy: float
    angle: float
    step: float


def _beams(scan: Scan) -> _Beams:
    (x, y, yaw), (linear, angular) = scan.origin, scan.velocity
    interval = scan.time_increment if 0 < scan.duration < LONGEST_SCAN else 0.0
    motion = (linear - angular * y) * interval, angular * x * interval
    angles = yaw + scan.angle_min, scan.angle_increment + angular * interval
    return _Beams(*map(float, (x, y, *motion, *angles)))


class ScanSource:
    """Reads ranges by REP 117: +Inf is nothing there, -Inf is too near, and NaN is an error."""

    def __init__(self, settings: NoSettings, context: SourceContext) -> None:
        self._robot, self.timeout = context
        self._last: tuple[Array, Pose] | None = None
        self._earlier: deque[Array] = deque(maxlen=REMEMBERED)  # returns in the odometry frame

    def observe(self, scan: Scan, pose: Pose) -> Observation:
        if len(scan.ranges) < 3 or not (scan.angle_increment and np.isfinite(scan[1:4]).all()):
            raise SensorError("the scan has no beams, or no valid angles")
        ranges, beams = np.array(scan.ranges, float), _beams(scan)
        is_empty = (ranges >= scan.range_max) | (ranges == math.inf)
        returned = np.flatnonzero((ranges > max(scan.range_min, 0)) & ~is_empty)
        starts = complex(beams.x, beams.y) + complex(beams.dx, beams.dy) * returned
        places = starts + ranges[returned] * np.exp(1j * (beams.angle + beams.step * returned))
        # The robot has moved on with the laser, so its own body is where it was at the start.
        still = _beams(scan._replace(time_increment=0.0))
        own = ranges[returned] * np.exp(1j * (still.angle + still.step * returned))
        outside = self._robot.gaps(complex(still.x, still.y) + own) > SELF_MARGIN
        returned, places = returned[outside], places[outside]
        self._check(scan, pose, returned, int(is_empty.sum()))
        usable = np.where(is_empty, math.inf, math.nan)
        usable[returned] = ranges[returned]
        near = ranges[returned] < FIT_RANGE
        points = np.column_stack([places.real, places.imag])[near]
        believed = self._believed(scan, pose.to_world(points), returned[near], usable)
        hits = np.column_stack([points, np.full(len(points), scan.mounting.height)])[believed]
        rays = partial(_rays, beams, usable, float(scan.range_min), float(scan.range_max))
        return Observation(pose, hits, rays, heights=(scan.mounting.height,))

    def _check(self, scan: Scan, pose: Pose, returned: Array, empty: int) -> None:
        if 1 - (len(returned) + empty) / len(scan.ranges) > scan.mounting.most_blind:
            raise SensorError(
                f"the laser is blind in over {scan.mounting.most_blind:.0%} of its beams; uncover "
                "it, or raise scan.most_blind if the robot itself hides that much"
            )
        if not len(returned):  # a broken lidar goes on sending scans of infinity
            raise SensorError("the scan has no return at all; check that the laser turns")
        if self._last is None or not np.array_equal(self._last[0], scan.ranges, equal_nan=True):
            self._last = scan.ranges, pose
        elif scan.ranges[returned].min() < FIT_RANGE and not pose.is_near(self._last[1]):
            raise SensorError("the scan repeats itself while the robot moves")

    def _believed(self, scan: Scan, places: Array, returned: Array, ranges: Array) -> Array:
        """Which returns are of something wide, or of something that earlier scans showed too."""
        is_wide = _widths(ranges)[returned] >= max(FEWEST_BEAMS, NARROW / abs(scan.angle_increment))
        slack = SAME_PLACE + SAME_BEARING * ranges[returned]
        # A scan from before the start might have shown it.
        needed = scan.mounting.confirmations - (REMEMBERED - len(self._earlier))
        missing = np.where(is_wide, 0, needed)
        for earlier in self._earlier:
            _confirm(missing, places, slack, earlier)
        self._earlier.append(places)
        return missing <= 0


@compiled
def _widths(ranges: Array) -> Array:
    """For each beam, how many in a row end on the same surface."""
    widths, start = np.empty(len(ranges), np.int64), 0
    for end in range(1, len(ranges) + 1):
        if end == len(ranges) or not abs(ranges[end] - ranges[end - 1]) < BEAM_STEP:
            widths[start:end], start = end - start, end
    return widths


@compiled
def _confirm(missing: Array, places: Array, slack: Array, earlier: Array) -> None:
    for i in range(len(places)):
        for j in range(len(earlier) if missing[i] > 0 else 0):
            x, y = places[i, 0] - earlier[j, 0], places[i, 1] - earlier[j, 1]
            if x * x + y * y < slack[i] ** 2:
                missing[i] -= 1
                break


@compiled
def _beam_to(beams: _Beams, x: float, y: float, beam: float) -> tuple[float, float]:
    """The beam that points at a place and its range, from where the laser was at `beam`."""
    x, y = x - beams.x - beam * beams.dx, y - beams.y - beam * beams.dy
    turn = (np.sign(beams.step) * (math.atan2(y, x) - beams.angle)) % math.tau
    return turn / abs(beams.step), math.sqrt(x * x + y * y)


@compiled
def _rays(beams: _Beams, ranges: Array, least: float, most: float, points: Array) -> Array:
    """`ranges` are infinite for nothing there, and NaN where a beam says nothing."""
    rays, count = np.zeros(len(points), np.int8), len(ranges)
    is_closed = abs(count * abs(beams.step) - math.tau) < 1.5 * abs(beams.step)
    for i in range(len(points)):
        middle, reach = _beam_to(beams, points[i, 0], points[i, 1], 0.0)
        if beams.dx or beams.dy:
            for _ in range(3):
                middle, reach = _beam_to(beams, points[i, 0], points[i, 1], min(middle, count))
        # The beams on both sides must agree, so that none slips past a thin leg.
        ray = Ray.PASSES.value
        for beam in range(round(middle) - 1, round(middle) + 2):
            read = ranges[beam % count] if is_closed or 0 <= beam < count else math.nan
            if read == math.inf and least + PAST_THE_HIT < reach < most - PAST_THE_HIT:
                ray = min(ray, Ray.NO_RETURN.value)
            elif not reach + PAST_THE_HIT < read < math.inf:
                ray = Ray.NOTHING.value
        rays[i] = ray
    return rays
