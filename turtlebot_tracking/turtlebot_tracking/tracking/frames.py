"""One moment of the camera, and the people found in it."""

import math
from dataclasses import dataclass

from tracking_models.arrays import Array, Depth, Image
from tracking_models.boxes import Box
from turtlebot_tracking.ranging.camera import CameraSettings, DepthView, Lens
from turtlebot_tracking.ranging.floor import Floor
from turtlebot_tracking.ranging.pose import Odometry
from turtlebot_tracking.ranging.surroundings import Fix, Surroundings

REFIT = 0.5  # s between two fits of the floor
PAIRING = 0.15  # s; a Kinect cannot synchronise colour and depth


@dataclass(frozen=True)
class Frame:
    time: float  # s
    image: Image
    surroundings: Surroundings | None = None

    def locate(
        self, box: Box, expected: Array | None = None, *, standing: bool = False
    ) -> Fix | None:
        return (
            self.surroundings.locate(box, expected, standing=standing)
            if self.surroundings
            else None
        )


class Framer:
    """Joins each colour image with the latest depth image, and the pose at which that was taken."""

    def __init__(self, camera: CameraSettings) -> None:
        self._camera, self._floor = camera, Floor(camera)
        self._view: DepthView | None = None
        self._view_at = self._fitted_at = -math.inf
        self.odometry = Odometry()

    def add_depth(self, time: float, depth: Depth, lens: Lens | None) -> None:
        if refit := abs(time - self._fitted_at) > REFIT:
            self._fitted_at = time
        self._view, self._view_at = self._floor.view(depth, lens, refit=refit), time

    def frame(self, time: float, image: Image, lens: Lens | None) -> Frame:
        pose = self.odometry.at(self._view_at)
        if not (self._view and pose and abs(time - self._view_at) <= PAIRING):
            return Frame(time, image)
        lens = lens or Lens.nominal(self._camera, image.shape)
        return Frame(time, image, Surroundings(self._view, pose, lens, image.shape))


@dataclass(frozen=True, eq=False)
class Person:
    box: Box
    score: float
    looks: Array  # the identity network's description
    fix: Fix | None
