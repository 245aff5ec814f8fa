"""What the base has been told to do, and whether odometry shows it."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped
from turtlebot_tracking.robot_model import RobotModel

NOTICEABLE = np.array([0.002, 0.005])  # m and rad of change in odometry
# m and rad that a base may drop as it stops. As travel, they would pin it beside an obstacle.
SLACK = np.array([0.015, 0.02])
MOST_UNEXPLAINED = np.array([0.1, 0.6])  # m and rad commanded while odometry stayed still
HISTORY = 2.0  # s


class Underway(NamedTuple):
    """Motion that no new command can prevent."""

    distance: float = 0.0  # since the last pose, until a new command takes effect
    turn: float = 0.0
    velocity: Velocity = Velocity()  # the most that the base may have by then


class _Command(NamedTuple):
    time: float
    sent: Velocity
    envelope: Velocity  # as fast as a base that brakes no harder than promised may still be


def _slowed(speed: float, command: float, change: float) -> float:
    left = math.copysign(max(abs(speed) - change, 0.0), speed)
    return left if abs(left) > abs(command) else command


class CommandedMotion:
    def __init__(self, robot: RobotModel) -> None:
        self._robot = robot
        self._commands: deque[_Command] = deque()
        self._anchor: tuple[float, Pose] | None = None  # with each part of it as it last changed
        self._unexplained = np.zeros(2)

    def last(self, now: float) -> tuple[float, Velocity]:
        """The latest command before `now`, with its age."""
        command = self._before(now)
        return now - command.time, command.sent

    def send(self, now: float, velocity: Velocity) -> None:
        linear, angular = self._velocity(now)
        envelope = Velocity(
            _slowed(linear, velocity.linear, 0), _slowed(angular, velocity.angular, 0)
        )
        while self._commands and self._commands[-1].time >= now:
            self._commands.pop()
        self._commands.append(_Command(now, velocity, envelope))
        while len(self._commands) > 1 and now - self._commands[1].time > HISTORY:
            self._commands.popleft()

    def hear_odometry(self, time: float, pose: Pose) -> bool:
        """Returns whether odometry has stayed still for longer than a driven base could."""
        before, anchor = self._anchor or (time, pose)
        change = [math.dist(pose[:2], anchor[:2]), abs(wrapped(pose.yaw - anchor.yaw))]
        moved, turned = noticed = change > NOTICEABLE
        self._anchor = (
            time,
            Pose(*(pose if moved else anchor)[:2], (pose if turned else anchor).yaw),
        )
        latency = self._robot.latency
        commanded = self._integral(before - latency, time - latency, sent=True)
        self._unexplained = np.where(noticed, 0.0, self._unexplained + commanded)
        if frozen := bool((np.abs(self._unexplained) > MOST_UNEXPLAINED).any()):
            self.forget_odometry()
        return frozen

    def forget_odometry(self) -> None:
        self._anchor, self._unexplained = None, np.zeros(2)

    def underway(self, posed_at: float, now: float) -> Underway:
        """Travel that odometry has not shown counts too: odometry may be what has stopped."""
        since = posed_at - self._robot.latency
        unexplained = self._unexplained - self._unexplained.clip(-SLACK, SLACK)
        distance, turn = self._integral(since, now, sent=False) + unexplained
        return Underway(float(distance), float(turn), self._velocity(now))

    def _before(self, now: float) -> _Command:
        earlier = (command for command in reversed(self._commands) if command.time < now)
        return next(earlier, _Command(now, Velocity(), Velocity()))

    def _velocity(self, now: float) -> Velocity:
        (time, sent, envelope), robot = self._before(now), self._robot
        return Velocity(
            _slowed(envelope.linear, sent.linear, robot.braking * (now - time)),
            _slowed(envelope.angular, sent.angular, robot.turn_acceleration * (now - time)),
        )

    def _integral(self, start: float, end: float, *, sent: bool) -> Array:
        distance = turn = 0.0
        for command in reversed(self._commands):
            if (span := end - max(command.time, start)) > 0:
                linear, angular = command.sent if sent else command.envelope
                distance, turn = distance + span * linear, turn + span * angular
            if (end := min(end, command.time)) <= start:
                break
        return np.array([distance, turn])
