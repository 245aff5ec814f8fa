"""Depth from a level camera, and tracks of whoever is in its view, worked out from the plan."""

import math

import numpy as np

from tracking_simulation import turtlebot
from tracking_simulation.scenario import Scenario
from tracking_util.arrays import Array, Depth
from tracking_util.pose import Pose
from turtlebot_tracking.sensing.camera import CameraSettings, Intrinsics

SHAPE = (72, 96)
CAMERA = CameraSettings()
INTRINSICS = Intrinsics.nominal(CAMERA, SHAPE)
RIGHT, DOWN = INTRINSICS.slopes(np.arange(SHAPE[1]) + 0.5, np.arange(SHAPE[0]) + 0.5, SHAPE)
FIELD = (np.abs(RIGHT) < math.tan(math.radians(CAMERA.depth_width / 2))) & (
    np.abs(DOWN[:, None]) < math.tan(math.radians(CAMERA.depth_height / 2))
)
LEGS = (0.22, 0.34, 1.8)  # m: length, width and height
TRACKED = (0.5, 7.0)  # m from the camera


class Sight:
    def __init__(self, scenario: Scenario) -> None:
        self._blocks = np.array(
            [(b.x, b.y, b.yaw, b.length, b.width, b.bottom, b.top) for b in scenario.blocks]
        )
        self._stairwell = scenario.stairwell
        self._random = np.random.default_rng(scenario.seed)

    def read(self, robot: Pose, people: list[Array]) -> tuple[Depth, list[bool]]:
        """Also whether enough of each person is in view to be detected."""
        camera = turtlebot.camera_pose(robot)
        bodies = [(*place, robot.yaw, *LEGS[:2], 0, LEGS[2]) for place in people]
        x, y, yaw, length, width, bottom, top = np.vstack([bodies, self._blocks]).T[..., None]
        origin = (camera.x - x + 1j * (camera.y - y)) * np.exp(-1j * yaw)
        rays = (1 - 1j * RIGHT) * np.exp(1j * (camera.yaw - yaw))
        along = (np.array([-length, length]) / 2 - origin.real) / (rays.real + 1e-12)
        across = (np.array([-width, width]) / 2 - origin.imag) / (rays.imag + 1e-12)
        enter = np.maximum(along.min(0), across.min(0))
        enter[(enter < 0) | (enter > np.minimum(along.max(0), across.max(0)))] = np.inf
        nearest = np.where(top > 1.0, enter, np.inf).argmin(0)
        seen = [
            bool((nearest == index).sum() * reach > 0.35 * LEGS[1] * INTRINSICS.fx * SHAPE[1])
            and TRACKED[0] < reach < TRACKED[1]
            for index, reach in enumerate(camera.to_local(np.array(people))[:, 0])
        ]
        near = enter.min(1) < CAMERA.depth_far
        heights = CAMERA.height - enter[near, None] * DOWN[:, None]
        hits = (heights > bottom[near, None]) & (heights < top[near, None])
        depth = np.where(hits, enter[near, None], np.inf).min(0, initial=np.inf)
        return self._measured(np.minimum(depth, self._floor(camera))), seen

    def _floor(self, camera: Pose) -> Array:
        depth = np.where(DOWN > 0, CAMERA.height / DOWN, 1e3)[:, None] * np.ones(SHAPE[1])
        if well := self._stairwell:
            places = camera.to_world(np.dstack([depth, -depth * RIGHT]))
            depth[np.abs(well.offset(places)).max(2) < 1e-6] *= 2
        return depth

    def _measured(self, depth: Array) -> Depth:
        valid = FIELD & (depth > CAMERA.depth_near) & (depth < CAMERA.depth_far)
        noise = (0.0012 + 0.0019 * (depth - 0.4) ** 2) * self._random.standard_normal(SHAPE)
        return np.where(valid, depth + noise, np.nan).astype(np.float32)
