"""What a Kinect makes of Gazebo's perfect images."""

import cv2
import numpy as np

from tracking_simulation.scenario import Fault, Scenario
from tracking_simulation.turtlebot import CAMERA, FOCAL_LENGTH, FRAME_PERIOD
from tracking_util.arrays import Array
from tracking_util.pose import Pose

NEAREST, FARTHEST = 0.5, 4.0  # m
FIELD = np.radians([57, 43])  # of depth; colour's is wider
COLOUR_NOISE = 2.5  # grey levels
EXPOSURE_TIMES = (1 / 80, 1 / 35)  # s
METERED_GREY, METERING_LAG = 150, 0.8  # the mean that automatic exposure aims for, and its s
BASELINE = 0.075  # m from the projector to the camera
DARK = 45  # the grey level below which a surface returns too little light
DARK_LOSS, SHINY_LOSS = 0.5, 0.7  # shares of a black surface at full range, and of a shiny one
SHINY = ("panel", "screen")
COARSE = (80, 60)  # px at which holes are decided
LATE_SHARE = 0.02  # of the frames, which come only with the next


class Kinect:
    def __init__(self, scenario: Scenario, shape: tuple[int, ...]) -> None:
        self._scenario, self._random = scenario, np.random.default_rng([scenario.seed, 3])
        self._noisiness = self._random.uniform(0.8, 1.4)
        height, width = shape[:2]
        rows, columns = np.ogrid[:height, :width]
        self._focal = FOCAL_LENGTH * width / 640
        wide, tall = np.tan(FIELD / 2) * self._focal
        self._field = (abs(columns + 0.5 - width / 2) < wide) & (
            abs(rows + 0.5 - height / 2) < tall
        )
        # Drawing fresh noise would take longer than all the nodes do; windows on a store will do.
        self._store = self._random.standard_normal(4 * height * width, np.float32)
        self._exposure_time, self._gain = self._random.uniform(*EXPOSURE_TIMES), 1.0
        self._shiny = [block for block in scenario.blocks if block.kind in SHINY]

    def _noise(self, like: Array) -> Array:
        start = self._random.integers(len(self._store) - like.size)
        return self._store[start : start + like.size].reshape(like.shape)

    def fault(self, kind: str, time: float) -> Fault | None:
        faults = self._scenario.faults
        return next((f for f in faults if f.kind == kind and 0 <= time - f.time < f.duration), None)

    def is_late(self) -> bool:
        return bool(self._random.random() < LATE_SHARE)

    def colour(self, time: float, rgb: Array, turn_rate: float) -> Array:
        """Exposure follows what is in view, and hunts a little. It does not undo `light`."""
        light = self._scenario.light
        level = float(np.interp(time, *np.transpose(light))) if light else 1.0
        wanted = np.clip(METERED_GREY / max(rgb[::8, ::8].mean(), 1), 0.6, 1.6)
        self._gain += (wanted - self._gain) * FRAME_PERIOD / METERING_LAG
        self._gain *= self._random.normal(1, 0.015)
        smear = round(abs(turn_rate) * self._exposure_time * self._focal) | 1
        rgb = cv2.blur(rgb, (smear, 1))
        gain = level * self._gain
        return cv2.addWeighted(rgb, gain, self._noise(rgb), COLOUR_NOISE, 0, dtype=cv2.CV_8U)

    def millimetres(self, time: float, depth: Array, rgb: Array, robot: Pose) -> Array:
        """With the axial noise of Nguyen, Izadi and Lovell (2012); 0 where there is no reading."""
        valid = self._field & (depth > NEAREST) & (depth < FARTHEST)
        valid &= self._lit(depth) & self._returned(depth, rgb, robot)
        if fault := self.fault("depth_holes", time):
            blots = cv2.resize(self._random.random((24, 32)), depth.shape[::-1])
            valid &= blots > np.quantile(blots[::4, ::4], fault.share) + (fault.share == 1)
        depth = np.where(valid, depth, np.float32(0))
        spread = np.float32(self._noisiness) * (0.0012 + 0.0019 * (depth - 0.4) ** 2)
        return np.rint(1000 * (depth + valid * spread * self._noise(depth))).astype(np.uint16)

    def _lit(self, depth: Array) -> Array:
        """A near thing casts a shadow of the projector's light on one side."""
        columns = np.arange(depth.shape[1], dtype=np.float32)
        in_projector = columns + np.float32(self._focal * BASELINE) / np.fmax(depth, 0.1)
        return in_projector >= np.maximum.accumulate(in_projector, 1)

    def _returned(self, depth: Array, rgb: Array, robot: Pose) -> Array:
        """Dark things lose more of their depth the farther they are, and shiny things most."""
        ranges = cv2.resize(depth, COARSE, interpolation=cv2.INTER_NEAREST).clip(0, FARTHEST)
        grey = cv2.resize(rgb, COARSE, interpolation=cv2.INTER_NEAREST).mean(2)
        loss = DARK_LOSS * (1 - grey / DARK).clip(0) ** 0.5 * ranges / FARTHEST
        left = (0.5 - (np.arange(COARSE[0]) + 0.5) / COARSE[0]) * depth.shape[1] / self._focal
        for block in self._shiny:
            if np.hypot(*block.offset(robot.place)) < FARTHEST:
                places = robot.to_world(np.dstack([ranges, ranges * left]) + CAMERA[:2])
                loss[np.abs(block.offset(places)).max(2) < 0.03] = SHINY_LOSS
        kept = (self._random.random(loss.shape) >= loss).view(np.uint8)
        return cv2.resize(kept, depth.shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
