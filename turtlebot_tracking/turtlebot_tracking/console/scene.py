"""What a page draws: the picture, the people in it, and a map round the robot."""

import math
from contextlib import ExitStack
from typing import Any

import cv2
import numpy as np
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import Image

from tracking_interfaces.msg import People, Target
from tracking_models.crops import shrunk
from tracking_util.arrays import Array
from tracking_util.pose import Pose
from tracking_util.ros.box_messages import box_of
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.pixels import to_bgr
from turtlebot_tracking.console.hands_free.choice import Candidate
from turtlebot_tracking.costmap.grid import GLIMPSED, Grid
from turtlebot_tracking.nodes.conversions import grid_of, vector_of

SCENE_TIMEOUT = 1.5  # s
VIDEO_WIDTH = 640  # px of video
MAP_CELL = 0.12  # m
TARGET_BOX_OVERLAP = 0.4  # overlap from which a box is taken for the target's
SELECTABLE = 0.3  # s since a person was last detected


def obstacles_around(pose: Pose, grid: Grid) -> list[list[float]]:
    """Ahead and to the left of the robot, in metres, thinned out."""
    places = pose.to_local(grid.places_of(grid.cells >= GLIMPSED))
    return (np.unique(np.round(places / MAP_CELL), axis=0) * MAP_CELL).round(2).tolist()


class Scene:
    """It listens only for a page or a countdown, which also spares the tracker its drawing."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self._now, self._subscriptions = node.now, ExitStack()
        self._latest: dict[type, tuple[float, Any]] = {}
        self._encoded: tuple[Image | None, bytes | None] = None, None
        self._opened_at = node.now()
        for kind, topic in (
            (Image, "target/image"),
            (Target, "target"),
            (People, "people"),
            (Odometry, "odom"),
            (OccupancyGrid, "free_space"),
        ):
            self._subscriptions.callback(node.listen(kind, topic, self._keep))

    def close(self) -> None:
        self._subscriptions.close()

    def _keep(self, message: Any) -> None:
        self._latest[type(message)] = self._now(), message

    def fresh(self, kind: type) -> Any:
        """The latest message of that type, or None."""
        time, message = self._latest.get(kind, (-math.inf, None))
        return message if abs(self._now() - time) < SCENE_TIMEOUT else None

    @property
    def is_known(self) -> bool:
        """False while the subscriptions are too new for their silence to mean anything."""
        return Target in self._latest or abs(self._now() - self._opened_at) > 2 * SCENE_TIMEOUT

    def picture(self) -> bytes | None:
        """The newest frame as a JPEG, encoded once however many pages ask."""
        if (image := self.fresh(Image)) and image is not self._encoded[0]:
            small = shrunk(to_bgr(image), VIDEO_WIDTH / image.width)
            jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()
            self._encoded = image, jpeg
        return self._encoded[1] if image else None

    def _others(self) -> list[Any]:
        people = self.fresh(People) or People()
        return [person for person in people.people if not person.is_target]

    def boxes(self) -> list[dict[str, Any]]:
        """Of those who can be tapped, as shares of the picture."""
        if not (image := self.fresh(Image)):
            return []
        taken = box_of((self.fresh(Target) or Target()).box)
        return [
            {"id": person.id, "box": box_of(person.box).scaled(1 / image.width, 1 / image.height)}
            for person in self._others()
            if person.unseen < SELECTABLE and box_of(person.box).overlap(taken) < TARGET_BOX_OVERLAP
            if person.box.width  # else only the laser sees them
        ]

    def map(self) -> dict[str, Any]:
        """Places in metres, ahead and to the left of the robot."""
        if not (odometry := self.fresh(Odometry)):
            return {}
        pose, grid = Pose.of(odometry.pose.pose), self.fresh(OccupancyGrid)

        def places(things: list[Any]) -> list[Array]:
            known = [[t.position.x, t.position.y] for t in things if t and t.has_position]
            local = pose.to_local(np.reshape(known, (-1, 2)))
            return local[np.isfinite(local).all(1)].round(2).tolist()

        return {
            "obstacles": obstacles_around(pose, grid_of(grid)) if grid and _is_real(pose) else [],
            "people": places(self._others()),
            "target": places([self.fresh(Target)]),
        }

    def candidates(self) -> list[Candidate]:
        """Everyone in the camera's view, as seen from the robot."""
        if not (odometry := self.fresh(Odometry)):
            return []
        pose, found = Pose.of(odometry.pose.pose), []
        for person in (other for other in self._others() if other.box.width):
            polar = pose.polar(vector_of(person.position))
            reach, bearing = polar if person.has_position else (math.nan, math.nan)
            speed = math.hypot(*vector_of(person.velocity))
            found.append(Candidate(person.id, reach, bearing, speed, person.unseen))
        return found


def _is_real(pose: Pose) -> bool:
    """JSON has no NaN."""
    return all(map(math.isfinite, pose))
