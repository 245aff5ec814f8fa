"""A robot that does what its guard allows, with late and faulty sensors."""

import heapq
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from itertools import count

import numpy as np

from tracking_system_tests.rooms.world import Cuboid, DepthCamera, World
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.depth_source import DepthReading
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.safety.guard import DEPTH, ODOMETRY, SCAN, Guard, GuardSettings
from turtlebot_tracking.sensing.camera import Tilt

STEP = 0.1  # s between two readings or commands
PARTS = 4  # of a step, in which the base moves
BEAMS = np.linspace(-math.pi, math.pi, 360, endpoint=False)
ROLLS_OVER = 0.04  # m
FULL_AHEAD = Velocity(9.0, 0.0)


class Fault(Enum):
    FROZEN_DEPTH = auto()
    SATURATED_DEPTH = auto()
    SILENT_DEPTH = auto()
    FROZEN_ODOMETRY = auto()
    SILENT_ODOMETRY = auto()
    FROZEN_SCAN = auto()
    HOLES = auto()
    FALSE_RETURN = auto()


@dataclass
class Drive:
    world: World
    settings: GuardSettings = field(default_factory=GuardSettings)
    tilt: Tilt = field(default_factory=Tilt)
    pose: Pose = field(default_factory=Pose)
    delays: dict[str, float] = field(default_factory=dict)  # s, by input
    seed: int = 0
    noise: float = 1.0  # times a Kinect's
    obedience: float = 1.0  # how much harder than promised the base brakes, and how much sooner

    def __post_init__(self) -> None:
        self.guard, self.robot = Guard(self.settings), self.settings.robot
        self.camera = DepthCamera(self.settings.camera, self.tilt)
        self.told = self.settings.camera  # what the guard is told of the camera
        self.retouch: Callable[[Array], None] = lambda _: None
        self.retouch_scan: Callable[[Array], None] = lambda _: None
        self.faults: set[Fault] = set()
        self.time, self.velocity = 0.0, Velocity()
        self.sent: Velocity | None = None
        self.fell = self.touched = self.touched_seen = False
        self._random = np.random.default_rng(self.seed)
        self._odometry_error = self._random.normal(1, (0.01, 0.005)).tolist()
        self._odometry, self._steps = Pose(), 0
        self._last: dict[str, Array] = {}
        self._seen: list[Array] = []
        self._rims: dict[Cuboid, Array] = {}
        self._commands = deque(
            [Velocity()] * int(self.robot.latency / self.obedience / STEP * PARTS + 1e-6)
        )
        self._in_transit: list[tuple[float, int, Callable[[], None]]] = []
        self._order = count()
        self.guard.arm(0.0)

    def go(self, seconds: float, request: Velocity | None = FULL_AHEAD) -> Velocity | None:
        """Returns the last command. It ends early at a contact or a fall."""
        for _ in range(round(seconds / STEP)):
            if self.touched or self.fell:
                break
            self._steps += 1
            self.time = self._steps * STEP
            self._sense()
            while self._in_transit and self._in_transit[0][0] <= self.time + 1e-6:
                heapq.heappop(self._in_transit)[2]()
            if request is not None:
                self.guard.hear_request(self.time, request)
            self.sent = self.guard.command(self.time)
            self._commands += [self.sent or Velocity()] * PARTS
            for _ in range(PARTS):
                self._move(self._commands.popleft(), STEP / PARTS)
            self._judge()
        return self.sent

    def _send(self, name: str, hear: Callable[..., None], reading: object) -> None:
        arrival = self.time + self.delays.get(name, 0.0)
        measured = self.time

        def deliver() -> None:
            hear(self.time, measured, reading)

        heapq.heappush(self._in_transit, (arrival, next(self._order), deliver))

    def _sense(self) -> None:
        front = self.robot.outline[self.robot.outline[:, 0] > 0]
        cliff = (self.pose.to_world(0.88 * front)[:, 0] > self.world.edge).any()
        self.guard.hear_hazards(self.time, ["cliff"] * bool(cliff and self.robot.cliff_sensors))
        if Fault.SILENT_ODOMETRY not in self.faults:
            pose = self._unless(Fault.FROZEN_ODOMETRY, lambda: np.array(self._odometry))
            self._send(ODOMETRY, self.guard.hear_odometry, Pose(*pose.tolist()))
        if Fault.SILENT_DEPTH not in self.faults:
            depth = self._unless(Fault.FROZEN_DEPTH, self._depth)
            reading = DepthReading(depth, self.camera.intrinsics, self.told)
            self._send(DEPTH, partial(self.guard.hear_reading, DEPTH), reading)
        if self.settings.scan.enabled:
            ranges = self._unless(Fault.FROZEN_SCAN, self._ranges)
            scan = Scan(ranges, BEAMS[0], BEAMS[1] - BEAMS[0], 0.15, 12.0, self.settings.scan)
            self._send(SCAN, partial(self.guard.hear_reading, SCAN), scan)

    def _unless(self, frozen: Fault, measure: Callable[[], Array]) -> Array:
        if frozen not in self.faults or frozen.name not in self._last:
            self._last[frozen.name] = measure()
        return self._last[frozen.name]

    def _depth(self) -> Array:
        if Fault.SATURATED_DEPTH in self.faults:
            return np.full(self.camera.shape, 65.535, np.float32)
        depth, points = self.camera.read(self.world, self.pose)
        noise = self._random.standard_normal(depth.shape, np.float32)
        depth += self.noise * (0.0012 + 0.0019 * (depth - 0.4) ** 2) * noise
        if Fault.HOLES in self.faults:
            blots = self._random.random(np.array(depth.shape) // 3) < 0.15
            depth[blots.repeat(3, 0).repeat(3, 1)] = np.nan
        self.retouch(depth)
        # A step within a centimetre of what the base rolls over is no obstacle to speak of.
        self._seen.append(points[:, (points[2] > ROLLS_OVER + 0.025) & (depth.ravel() < 3)])
        if Fault.FALSE_RETURN in self.faults:
            self.faults.remove(Fault.FALSE_RETURN)
            row, column = (self._random.uniform((0.1, 0.3), (0.8, 0.7)) * depth.shape).astype(int)
            depth[row : row + 4, column : column + 4] = self._random.uniform(0.6, 1.5)
        return depth

    def _ranges(self) -> Array:
        laser = self.settings.scan
        origin = np.array([*self.pose.to_world(np.array([laser.x, laser.y])), laser.height])
        angles = BEAMS + math.radians(laser.yaw) + self.pose.yaw
        rays = np.array([np.cos(angles), np.sin(angles), np.full_like(angles, 1e-9)], np.float32)
        ranges = self.world.cast(origin, rays)
        ranges[ranges > 12] = np.inf
        valid = (ranges > 0.15) & (ranges < 3)
        self._seen.append(origin[:, None] + rays[:, valid] * ranges[valid])
        noisy = ranges + self._random.normal(0, 0.005, len(ranges))
        ranges = np.where(ranges > 0.15, noisy, -np.inf)
        self.retouch_scan(ranges)
        return ranges

    def _move(self, command: Velocity, seconds: float) -> None:
        before, rates = self.velocity, (self.robot.braking, self.robot.turn_acceleration)
        self.velocity = Velocity(
            *(
                old + min(max(new - old, -most), most)
                for old, new, rate in zip(before, command, rates, strict=True)
                for most in [seconds * self.obedience * rate]
            )
        )
        distance, turn = (seconds * (a + b) / 2 for a, b in zip(before, self.velocity, strict=True))
        self.pose = _advanced(self.pose, distance, turn)
        wheels, gyro = self._odometry_error
        self._odometry = _advanced(self._odometry, distance * wheels, turn * gyro)

    def _gaps(self, places: Array) -> Array:
        return self.robot.gaps(self.pose.to_local(places) @ np.array([1, 1j]))

    def _judge(self) -> None:
        self.fell = bool(
            (self.pose.to_world(0.7 * self.robot.outline)[:, 0] > self.world.edge).any()
        )
        (x, y, _), reach = self.pose, self.robot.outer_radius
        height = max(self.robot.height, self.camera.settings.height)
        for box in self.world.cuboids:
            near = box.x0 - reach < x < box.x1 + reach and box.y0 - reach < y < box.y1 + reach
            if near and box.bottom < height:
                rim = (
                    self._rims[box] if box in self._rims else self._rims.setdefault(box, box.rim())
                )
                self.touched |= bool(self._gaps(rim).min() <= 0)
        if self.touched and self._seen:
            seen = np.hstack(self._seen).T
            self.touched_seen = bool((self._gaps(seen[seen[:, 2] < height, :2]) < 0.02).any())


def _advanced(pose: Pose, distance: float, turn: float) -> Pose:
    x, y, yaw = pose
    middle = yaw + turn / 2
    return Pose(x + distance * math.cos(middle), y + distance * math.sin(middle), yaw + turn)
