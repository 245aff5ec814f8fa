"""Rooms of cuboids with one straight drop, and what a depth camera and a laser read in them."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt


class Cuboid(NamedTuple):
    x0: float
    x1: float
    y0: float
    y1: float
    top: float
    bottom: float = 0.0

    def rim(self) -> Array:
        """Places 1 cm apart round its outline."""
        x, y = (
            np.linspace(a, b, min(int(100 * (b - a)), 2000) + 2) for a, b in (self[:2], self[2:4])
        )
        sides = [np.broadcast_arrays(x, end) for end in self[2:4]]
        sides += [np.broadcast_arrays(end, y) for end in self[:2]]
        return np.hstack(sides).T


def legs(x: float, y: float) -> list[Cuboid]:
    """With feet that stick out."""
    shins = [Cuboid(x, x + 0.12, y + side, y + side + 0.11, 1) for side in (-0.17, 0.06)]
    return [*shins, *(shin._replace(x0=x - 0.15, top=0.09) for shin in shins)]


@dataclass
class World:
    cuboids: list[Cuboid] = field(default_factory=list)
    edge: float = math.inf  # the floor ends at this x
    drop: float = 0.3

    def cast(self, origin: Array, rays: Array) -> Array:
        """How many lengths of each ray (3, n) lead to the first surface; infinite if to none."""
        with np.errstate(divide="ignore", invalid="ignore"):
            inverse = 1 / rays
            nearest = np.where(rays[2] < 0, -np.float32(origin[2]) * inverse[2], np.float32(np.inf))
            lower = (origin[0] + nearest * rays[0] > self.edge) & (rays[2] < 0)
            nearest[lower] *= 1 + self.drop / origin[2]
            for x0, x1, y0, y1, top, bottom in self.cuboids:
                low, high = (
                    (np.array(corner) - origin).astype(np.float32)[:, None] * inverse
                    for corner in ((x0, y0, bottom), (x1, y1, top))
                )
                enter, leave = np.minimum(low, high).max(0), np.maximum(low, high).min(0)
                np.minimum(nearest, enter, out=nearest, where=(enter > 0) & (enter < leave))
        return nearest


@dataclass(frozen=True)
class DepthCamera:
    settings: CameraSettings = field(default_factory=CameraSettings)
    tilt: Tilt = field(default_factory=Tilt)
    shape: tuple[int, int] = (72, 96)

    @cached_property
    def intrinsics(self) -> Intrinsics:
        return Intrinsics.nominal(self.settings, self.shape)

    @cached_property
    def _rays(self) -> tuple[Array, Array]:
        """In the base's frame, (3, n); and which of them lie in the field with depth."""
        view = DepthView(np.ones(self.shape, np.float32), self.intrinsics, self.settings, self.tilt)
        points = view.points(slice(None), slice(None)).reshape(-1, 3)
        (right, down, _), (left_end, right_end, top, bottom) = view.sight(points), view.field
        inside = (right > left_end) & (right < right_end) & (down > top) & (down < bottom)
        return np.ascontiguousarray((points - view.origin).T), inside

    def read(self, world: World, pose: Pose) -> tuple[Array, Array]:
        """Exact depth, NaN out of range; and the points (3, n) in the world that it shows."""
        camera, (rays, inside) = self.settings, self._rays
        origin = np.array([*pose.to_world(np.array([camera.x, camera.y])), camera.height])
        cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
        rays = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]], np.float32) @ rays
        depth = world.cast(origin, rays)
        depth[~(inside & (depth > camera.depth_near) & (depth < camera.depth_far))] = np.nan
        return depth.reshape(self.shape), origin.astype(np.float32)[:, None] + rays * depth
