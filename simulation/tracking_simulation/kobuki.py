"""The base's firmware and sensors: its command time-out, drifting odometry, bumper and cliffs."""

import math

import numpy as np

from tracking_simulation.furniture import Block, offsets
from tracking_simulation.gazebo import STEPS_PER_FRAME, Frame
from tracking_simulation.scenario import Scenario
from tracking_simulation.turtlebot import FRAME_PERIOD, RADIUS
from tracking_simulation.walkers import BODY
from tracking_simulation.world import STEP
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped

COMMAND_TIMEOUT = 0.6  # s
TOP_SPEEDS = np.array([0.7, math.pi])
ACCELERATIONS = np.array([1.0, 3.5])  # what its motors are taken to manage
BUMPER_HEIGHT = 0.1  # m
CLIFF_SENSORS = np.array([[0.156, 0], [0.087, 0.136], [0.087, -0.136]])


class Kobuki:
    def __init__(self, scenario: Scenario, first: Frame) -> None:
        random = np.random.default_rng([scenario.seed, 2])
        self._wheel_error, self._gyro_error = random.normal(1, (0.01, 0.005))
        self._gyro_bias = random.normal(0, 0.001)  # rad/s
        self._low: list[Block] = [b for b in scenario.blocks if b.bottom < BUMPER_HEIGHT]
        self._stairwell, self._last = scenario.stairwell, first
        self._command, self._commanded_at = Velocity(), -math.inf
        self.velocity, self.odometry = Velocity(), Pose()

    def command(self, time: float, velocity: Velocity) -> None:
        self._command, self._commanded_at = velocity, time

    def speeds(self, start: float) -> list[tuple[float, float]]:
        """Linear and angular velocity at each physics step of the frame that begins at `start`."""
        speeds: list[tuple[float, float]] = []
        for step in range(STEPS_PER_FRAME):
            fresh = start + step * STEP - self._commanded_at < COMMAND_TIMEOUT
            wanted = np.clip(self._command if fresh else Velocity(), -TOP_SPEEDS, TOP_SPEEDS)
            change = (wanted - self.velocity).clip(-ACCELERATIONS * STEP, ACCELERATIONS * STEP)
            self.velocity = Velocity(*(change + self.velocity).tolist())
            speeds.append(self.velocity)
        return speeds

    def sense(self, frame: Frame) -> None:
        """Distance from the wheels, even if they slip, and heading from the gyro."""
        travel = (frame.wheel_travel - self._last.wheel_travel) * self._wheel_error
        turn = wrapped(frame.robot[2] - self._last.robot[2]) * self._gyro_error
        turn += self._gyro_bias * FRAME_PERIOD
        x, y = self.odometry.to_world(travel * np.array([math.cos(turn / 2), math.sin(turn / 2)]))
        self.odometry, self._last = Pose(x, y, wrapped(self.odometry.yaw + turn)), frame

    def bumped(self, people: list[Array]) -> bool:
        pose = Pose(*self._last.robot)
        gaps = np.hypot(*offsets(self._low, pose.place[None])[0].T)
        near = [self._low[index] for index in np.flatnonzero(gaps < 2 * RADIUS)]
        contacts = [(block.offset(pose.place), RADIUS + 0.003) for block in near]
        contacts += [(place - pose.place, RADIUS + BODY) for place in people]
        ahead = np.array([math.cos(pose.yaw), math.sin(pose.yaw)])
        return any(np.hypot(*offset) < reach and offset @ ahead >= 0 for offset, reach in contacts)

    def over_edge(self) -> bool:
        sensors = Pose(*self._last.robot).to_world(CLIFF_SENSORS)
        return self._stairwell is not None and self._stairwell.covers(sensors)
