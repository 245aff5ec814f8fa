"""Backing away from what holds the robot up, until the camera can see whether it is still there."""

import math

from tracking_util.pose import Pose, wrapped

VIEWING_DISTANCE = 0.5  # m short of an obstacle, from where a low camera sees its foot
PATIENCE = 1.4  # s without moving
NOTICEABLE = (0.03, 0.15)  # m and rad


class Stall:
    """Notices that the robot does not move as it is asked to, whoever holds it back."""

    def __init__(self) -> None:
        self._anchor, self._held_for = Pose(), 0.0

    def is_held_up(self, pose: Pose, wants_to_drive: bool, elapsed: float) -> bool:
        change = math.dist(pose[:2], self._anchor[:2]), abs(wrapped(pose.yaw - self._anchor.yaw))
        self._held_for += elapsed
        has_moved = change[0] > NOTICEABLE[0] or change[1] > NOTICEABLE[1]
        is_held_up = self._held_for > PATIENCE
        if has_moved or is_held_up or not wants_to_drive:
            self._anchor, self._held_for = pose, 0.0
        return is_held_up and not has_moved
