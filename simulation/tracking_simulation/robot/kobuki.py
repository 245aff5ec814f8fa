"""The base's firmware and sensors: its command time-out, drifting odometry, bumper and cliffs."""

import math
from collections import deque

import numpy as np

from tracking_simulation.robot.contacts import Contacts
from tracking_simulation.robot.hardware import TURTLEBOT
from tracking_simulation.timing import FRAME_PERIOD, STEP, STEPS_PER_FRAME
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped

COMMAND_TIMEOUT = 0.6  # s
RESERVE = 1.25  # times the accelerations that a profile promises, which the motors manage
MOST_TURN_ACCELERATION = 3.5  # rad/s²
BUMPER_HEIGHT = 0.1  # m
CLIFF_SENSORS = np.array([[0.156, 0], [0.087, 0.136], [0.087, -0.136]])  # a Kobuki's


def _towards(value: float, wanted: float, most: float) -> float:
    return value + min(max(wanted - value, -most), most)


class Kobuki:
    """Another base differs in its size, its limits and its latency."""

    def __init__(self, scenario: Scenario) -> None:
        random, base = np.random.default_rng([scenario.seed, 2]), scenario.hardware.base
        self._wheel_error, self._gyro_error = random.normal(1, (0.01, 0.005))
        self._gyro_bias = random.normal(0, 0.001)  # rad/s
        self._base, self._stairwell = base, scenario.stairwell
        self._bumper = Contacts(base, [b for b in scenario.blocks if b.bottom < BUMPER_HEIGHT])
        size = base.outline[:, 0].max(), base.half_width
        self._cliff_sensors = CLIFF_SENSORS * size / TURTLEBOT.base.radius
        self._top_speed = max(base.max_speed, TURTLEBOT.base.max_speed)
        self._acceleration = RESERVE * max(base.acceleration, base.braking)
        self._turn_acceleration = min(RESERVE * base.turn_acceleration, MOST_TURN_ACCELERATION)
        # Every command is a frame late already, which covers a Kobuki's latency.
        self._delay = max(base.latency - TURTLEBOT.base.latency, 0.0)
        self._on_their_way: deque[tuple[float, Velocity]] = deque()
        self._command, self._commanded_at = Velocity(), -math.inf
        self._pose, self._travel = Pose(*scenario.robot), 0.0
        self.velocity, self.odometry = Velocity(), Pose()

    def command(self, time: float, velocity: Velocity) -> None:
        self._on_their_way.append((time + self._delay, velocity))

    def speeds(self, start: float) -> list[Velocity]:
        """At each physics step of the frame that begins at `start`."""
        speeds = []
        for time in (start + step * STEP for step in range(STEPS_PER_FRAME)):
            while self._on_their_way and self._on_their_way[0][0] <= time + 1e-6:
                self._commanded_at, self._command = self._on_their_way.popleft()
            is_fresh = time - self._commanded_at < COMMAND_TIMEOUT
            linear, angular = self._command if is_fresh else Velocity()
            linear, angular = _towards(0, linear, self._top_speed), _towards(0, angular, math.pi)
            self.velocity = Velocity(
                _towards(self.velocity.linear, linear, self._acceleration * STEP),
                _towards(self.velocity.angular, angular, self._turn_acceleration * STEP),
            )
            speeds.append(self.velocity)
        return speeds

    def sense(self, pose: Pose, wheel_travel: float) -> None:
        """Distance from the wheels, even if they slip, and heading from the gyro."""
        travel = (wheel_travel - self._travel) * self._wheel_error
        turn = wrapped(pose.yaw - self._pose.yaw) * self._gyro_error
        turn += self._gyro_bias * FRAME_PERIOD
        x, y = self.odometry.to_world(travel * np.array([math.cos(turn / 2), math.sin(turn / 2)]))
        self.odometry = Pose(x, y, wrapped(self.odometry.yaw + turn))
        self._pose, self._travel = pose, wheel_travel

    def bumped(self, people: list[Array]) -> bool:
        reach = self._base.outer_radius + 1
        near = [place for place in people if math.dist(place, self._pose[:2]) < reach]
        return self._base.bumper and self._bumper.is_touched_in_front(self._pose, near)

    def over_edge(self) -> bool:
        if self._stairwell is None or not self._base.cliff_sensors:
            return False
        return self._stairwell.covers(self._pose.to_world(self._cliff_sensors))
