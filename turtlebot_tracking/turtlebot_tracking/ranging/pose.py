"""The base's pose and velocity on the floor."""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from tracking_models.arrays import Array


def wrapped(angle: float) -> float:
    return math.remainder(angle, math.tau)


class Velocity(NamedTuple):
    linear: float = 0.0  # m/s, forwards
    angular: float = 0.0  # rad/s, to the left


class Pose(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @classmethod
    def of(cls, pose: Any) -> "Pose":
        """From a geometry_msgs/Pose, whether rclpy's or a bag's."""
        q = pose.orientation
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
        return cls(pose.position.x, pose.position.y, yaw)

    @property
    def place(self) -> Array:
        return np.array([self.x, self.y])

    def _axes(self) -> Array:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([[cos, sin], [-sin, cos]])

    def to_world(self, points: Array) -> Array:
        return points @ self._axes() + self.place

    def to_local(self, points: Array) -> Array:
        return (points - self.place) @ self._axes().T

    def polar(self, point: Array) -> tuple[float, float]:
        """Range and bearing."""
        ahead, left = self.to_local(point)
        return math.hypot(ahead, left), math.atan2(left, ahead)


class Odometry:
    """Recent poses, so that an image is placed where the robot was when it was taken."""

    NEAREST = 0.25  # s between an image and a pose that can stand for it
    JUMP = 0.5  # m or rad between two messages; more means that odometry was reset

    def __init__(self) -> None:
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=100)
        self.time = -math.inf
        self.pose = Pose()

    def add(self, time: float, pose: Pose) -> bool:
        """Returns whether it jumped, after which places remembered in this frame are wrong."""
        if not all(map(math.isfinite, pose)):
            return False
        moved = math.dist(pose[:2], self.pose[:2]), abs(wrapped(pose.yaw - self.pose.yaw))
        jumped = bool(self._poses) and max(moved) > self.JUMP
        if jumped or time < self.time:
            self._poses.clear()
        self._poses.append((time, pose))
        self.time, self.pose = time, pose
        return jumped

    def at(self, time: float) -> Pose | None:
        if not self._poses:
            return None
        gap, pose = min((abs(when - time), pose) for when, pose in self._poses)
        return pose if gap <= self.NEAREST else None
