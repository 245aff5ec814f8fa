"""What a Kinect makes of Gazebo's perfect images."""

import cv2
import numpy as np

from tracking_simulation.scenario import Fault, Scenario
from tracking_simulation.turtlebot import FOCAL_LENGTH
from tracking_util.arrays import Array

NEAREST, FARTHEST = 0.5, 4.0  # m
FIELD = np.radians([57, 43])  # of depth; colour's is wider
COLOUR_NOISE = 2.5  # grey levels


class Kinect:
    def __init__(self, scenario: Scenario, shape: tuple[int, ...]) -> None:
        self._scenario, self._random = scenario, np.random.default_rng([scenario.seed, 3])
        self._noisiness = self._random.uniform(0.8, 1.4)
        height, width = shape[:2]
        rows, columns = np.ogrid[:height, :width]
        wide, tall = np.tan(FIELD / 2) * FOCAL_LENGTH * width / 640
        self._field = (abs(columns + 0.5 - width / 2) < wide) & (
            abs(rows + 0.5 - height / 2) < tall
        )
        # Drawing fresh noise would take longer than all the nodes do; windows on a store will do.
        self._store = self._random.standard_normal(4 * height * width, np.float32)

    def _noise(self, like: Array) -> Array:
        start = self._random.integers(len(self._store) - like.size)
        return self._store[start : start + like.size].reshape(like.shape)

    def fault(self, kind: str, time: float) -> Fault | None:
        faults = self._scenario.faults
        return next((f for f in faults if f.kind == kind and 0 <= time - f.time < f.duration), None)

    def colour(self, time: float, rgb: Array) -> Array:
        light = self._scenario.light
        level = float(np.interp(time, *np.transpose(light))) if light else 1.0
        return cv2.addWeighted(rgb, level, self._noise(rgb), COLOUR_NOISE, 0, dtype=cv2.CV_8U)

    def millimetres(self, time: float, depth: Array) -> Array:
        """With the axial noise of Nguyen, Izadi and Lovell (2012); 0 where there is no reading."""
        valid = self._field & (depth > NEAREST) & (depth < FARTHEST)
        if fault := self.fault("depth_holes", time):
            blots = cv2.resize(self._random.random((24, 32)), depth.shape[::-1])
            valid &= blots > np.quantile(blots[::4, ::4], fault.share) + (fault.share == 1)
        depth = np.where(valid, depth, np.float32(0))
        spread = np.float32(self._noisiness) * (0.0012 + 0.0019 * (depth - 0.4) ** 2)
        return np.rint(1000 * (depth + valid * spread * self._noise(depth))).astype(np.uint16)
