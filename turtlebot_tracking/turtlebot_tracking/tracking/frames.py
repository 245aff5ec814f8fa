"""One moment of the camera, and the people found in it."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from tracking_util.arrays import Array, Depth, Image
from tracking_util.boxes import Box
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics
from turtlebot_tracking.sensing.floor import Floor
from turtlebot_tracking.sensing.legs import PlacedScan
from turtlebot_tracking.sensing.odometry import Odometry
from turtlebot_tracking.sensing.ranging import Fix, Surroundings

REFIT = 0.5  # s between two fits of the floor
KEPT_DEPTH = 16  # images, for colour that comes later
POSE_SLACK = 0.35  # s by which odometry may come later
PAIRING = 0.15  # s; a Kinect cannot synchronise colour and depth


@dataclass(frozen=True)
class Frame:
    time: float  # s
    image: Image
    surroundings: Surroundings | None = None
    scans: tuple[PlacedScan, ...] = ()  # the laser's, since the last frame


class Framer:
    """Joins a colour image with the depth image nearest in time, and with that one's pose."""

    def __init__(self) -> None:
        self._floor, self._fitted_at = Floor(), -math.inf
        self._views: deque[tuple[float, DepthView]] = deque(maxlen=KEPT_DEPTH)
        self._scans: deque[tuple[float, Scan]] = deque(maxlen=KEPT_DEPTH)
        self.odometry = Odometry()

    def add_scan(self, time: float, scan: Scan) -> None:
        self._scans.append((time, scan))

    def _placed_scans(self) -> Iterator[PlacedScan]:
        while self._scans:
            time, scan = self._scans.popleft()
            if pose := self.odometry.at(time, slack=POSE_SLACK):
                velocity = self.odometry.velocity(time, scan.duration)
                yield PlacedScan(time, scan._replace(velocity=velocity), pose)

    def add_depth(
        self, time: float, depth: Depth, intrinsics: Intrinsics | None, camera: CameraSettings
    ) -> None:
        if refit := abs(time - self._fitted_at) > REFIT:
            self._fitted_at = time
        self._views.append((time, self._floor.view(depth, intrinsics, camera, refit=refit)))

    def has_depth_for(self, time: float) -> bool:
        return bool(self._views) and time - self._views[-1][0] <= PAIRING

    def frame(self, time: float, image: Image, intrinsics: Intrinsics | None) -> Frame:
        scans = tuple(self._placed_scans())
        while len(self._views) > 1 and abs(self._views[1][0] - time) <= abs(
            self._views[0][0] - time
        ):
            self._views.popleft()
        if not self._views:
            return Frame(time, image, None, scans)
        taken, view = self._views[0]
        pose = self.odometry.at(taken, slack=POSE_SLACK)
        if pose is None or abs(time - taken) > PAIRING:
            return Frame(time, image, None, scans)
        intrinsics = intrinsics or Intrinsics.nominal(view.camera, image.shape)
        return Frame(time, image, Surroundings(view, pose, intrinsics, image.shape), scans)


@dataclass(frozen=True, eq=False)
class Person:
    box: Box
    score: float  # the detector's; 0 for a box that only GOTURN holds
    embedding: Array
    fixes: list[Fix]  # where they may stand, the most likely first
    shown: float = 1.0  # the share of a whole body that the box holds
    stature: float = math.nan  # m, where depth has measured it
    confidence: float | None = None  # GOTURN's, if this is the box that it holds

    @property
    def is_detected(self) -> bool:
        return self.score > 0


@dataclass(frozen=True)
class Detections:
    frame: Frame
    people: list[Person]
    shift: Array  # px by which the camera's motion has moved the picture since the last detections
