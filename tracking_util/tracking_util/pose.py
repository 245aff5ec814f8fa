"""The base's pose and velocity on the floor."""

import math
from typing import Any, NamedTuple

import numpy as np

from tracking_util.arrays import Array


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

    def is_near(self, other: "Pose") -> bool:
        """Whether a sensor could give the same reading at both."""
        return math.dist(self[:2], other[:2]) < 0.02 and abs(wrapped(self.yaw - other.yaw)) < 0.02
