"""What a Kinect makes of an engine's perfect images."""

import math

import cv2
import numpy as np

from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.furniture import table_of
from tracking_simulation.worlds.scenario import Fault, Scenario
from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose

COLOUR_NOISE = 2.5  # grey levels
EXPOSURE_TIMES = (1 / 80, 1 / 35)  # s
METERED_GREY, METERING_LAG = 150, 0.8  # the mean that automatic exposure aims for, and its s
BASELINE = 0.075  # m from the projector to the camera
DARK = 45  # the grey level below which a surface returns too little light
DARK_LOSS, SHINY_LOSS = 0.5, 0.7  # shares of a black surface at full range, and of a shiny one
SHINY = ("panel", "screen")
COARSE = (80, 60)  # px at which holes are decided
NEAREST = cv2.INTER_NEAREST
LATE_SHARE = 0.02  # of the frames, which come only with the next


class Kinect:
    def __init__(self, scenario: Scenario, shape: tuple[int, ...]) -> None:
        self._scenario, self._random = scenario, np.random.default_rng([scenario.seed, 3])
        self._noisiness = self._random.uniform(0.8, 1.4)
        height, width = shape[:2]
        rows, columns = np.ogrid[:height, :width]
        camera, self._focal = scenario.hardware.camera, scenario.hardware.focal_length(width)
        self._reach = camera.depth_near, camera.depth_far
        wide, tall = np.tan(np.radians([camera.depth_width, camera.depth_height]) / 2) * self._focal
        self._field = (abs(columns + 0.5 - width / 2) < wide) & (
            abs(rows + 0.5 - height / 2) < tall
        )
        # Drawing fresh noise would take longer than all the nodes do; windows on a store will do.
        self._store = self._random.standard_normal(4 * height * width, np.float32)
        self._exposure_time, self._gain = self._random.uniform(*EXPOSURE_TIMES), 1.0
        self._shiny = table_of([block for block in scenario.blocks if block.kind in SHINY])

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
        """0 where there is no reading."""
        camera = self._scenario.hardware.camera_pose(robot)
        view = depth.shape[1] / self._focal
        loss = _losses(depth, rgb, self._reach[1], np.array(camera), view, self._shiny)
        kept = (self._random.random(loss.shape) >= loss).view(np.uint8)
        valid = self._field & (cv2.resize(kept, depth.shape[::-1], interpolation=NEAREST) > 0)
        if fault := self.fault("depth_holes", time):
            blots = cv2.resize(self._random.random((24, 32)), depth.shape[::-1])
            valid &= blots > np.quantile(blots[::4, ::4], fault.share) + (fault.share == 1)
        noise = self._noise(depth)
        return _measured(depth, valid, *self._reach, self._focal, self._noisiness, noise)


@compiled
def _losses(
    depth: Array, rgb: Array, far: float, camera: Array, view: float, shiny: Array
) -> Array:
    """Dark things lose more of their depth the farther they are, and shiny things most."""
    loss = np.zeros((COARSE[1], COARSE[0]))
    for row, column in np.ndindex(loss.shape):
        y, x = row * depth.shape[0] // COARSE[1], column * depth.shape[1] // COARSE[0]
        grey = rgb[y, x].sum() / rgb.shape[2]
        if grey < DARK:
            loss[row, column] = DARK_LOSS * math.sqrt(1 - grey / DARK) * min(depth[y, x] / far, 1)
    for east, north, yaw, length, width, _, _ in shiny:
        start = complex(camera[0] - east, camera[1] - north) * np.exp(-1j * yaw)
        if abs(start) > far + length:
            continue
        ahead = np.exp(1j * (camera[2] - yaw))
        for row, column in np.ndindex(loss.shape):
            reach = depth[row * depth.shape[0] // COARSE[1], column * depth.shape[1] // COARSE[0]]
            at = start + ahead * reach * complex(1, (0.5 - (column + 0.5) / COARSE[0]) * view)
            if abs(at.real) < length / 2 + 0.03 and abs(at.imag) < width / 2 + 0.03:
                loss[row, column] = SHINY_LOSS
    return loss


@compiled
def _measured(
    depth: Array, valid: Array, near: float, far: float, focal: float, gain: float, noise: Array
) -> Array:
    """With the axial noise of Nguyen, Izadi and Lovell (2012)."""
    millimetres = np.zeros(depth.shape, np.uint16)
    for row in range(depth.shape[0]):
        lit_to = -np.inf  # a near thing casts a shadow of the projector's light on one side
        for column in range(depth.shape[1]):
            true = depth[row, column]
            in_projector = column + focal * BASELINE / (true if true > 0.1 else 0.1)
            if in_projector >= lit_to:
                lit_to = in_projector
                if valid[row, column] and near < true < far:
                    spread = gain * (0.0012 + 0.0019 * (true - 0.4) ** 2)
                    millimetres[row, column] = 1000 * (true + spread * noise[row, column]) + 0.5
    return millimetres
