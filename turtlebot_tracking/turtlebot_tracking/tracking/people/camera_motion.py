"""How far the picture has shifted because the camera moved."""

import cv2
import numpy as np

from tracking_models.crops import resized
from tracking_models.detection.base import grid_size
from tracking_util.arrays import Array, Image
from tracking_util.pose import wrapped
from turtlebot_tracking.tracking.frames import Frame

PIXELS = 160 * 120
FLOW_GRID = 8  # points along each side


def _grey(image: Image) -> Array:
    return cv2.cvtColor(resized(image, grid_size(image.shape, PIXELS)), cv2.COLOR_BGR2GRAY)


def odometry_shift(before: Frame, after: Frame) -> Array:
    """In pixels; zero without odometry."""
    if not (before.surroundings and after.surroundings):
        return np.zeros(2)
    turn = wrapped(after.surroundings.pose.yaw - before.surroundings.pose.yaw)
    return np.array([turn * after.surroundings.intrinsics.fx * after.image.shape[1], 0.0])


def image_shift(before: Frame, after: Frame) -> Array:
    """In pixels: from odometry where there is some, and otherwise the median optical flow."""
    if before.surroundings and after.surroundings:
        return odometry_shift(before, after)
    first, second = _grey(before.image), _grey(after.image)
    size = np.array(first.shape[::-1])
    points = (
        (np.indices((FLOW_GRID, FLOW_GRID)).reshape(2, -1).T + 0.5) / FLOW_GRID * size
    ).astype(np.float32)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(first, second, points, None, winSize=(11, 11))
    flow = (moved - points)[found[:, 0] > 0]
    return (
        np.median(flow, 0) * after.image.shape[1::-1] / size
        if len(flow) > FLOW_GRID
        else np.zeros(2)
    )
