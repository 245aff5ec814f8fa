"""Where the target is expected: on the floor when there is depth, and in the image."""

import math

import numpy as np

from tracking_models.arrays import Array
from tracking_models.boxes import Box
from turtlebot_tracking.sensing.motion import Motion
from turtlebot_tracking.sensing.ranging import Fix
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.short_term import sane
from turtlebot_tracking.tracking.states import Estimate, Status

DRIFT_MEMORY = 0.3  # s over which motion in the image is averaged, and extrapolated


class Whereabouts:
    def __init__(self, frame: Frame, box: Box, *, standing: bool = False) -> None:
        self.box, self._frame = box, frame
        self._drift = np.zeros(2)  # px/s
        self.motion: Motion | None = None
        self.move_to(frame, box, frame.locate(box, standing=standing))

    @property
    def time(self) -> float:
        return self._frame.time

    def move_to(self, frame: Frame, box: Box, fix: Fix | None) -> None:
        gap = frame.time - self.time
        if gap > 0:
            moved = np.subtract(box.centre, self.box.centre) / gap
            self._drift += (moved - self._drift) * min(gap / DRIFT_MEMORY, 1.0)
        self.box, self._frame = box, frame
        if fix and self.motion:
            self.motion.update(frame.time, *fix)
        elif fix:
            self.motion = Motion(frame.time, fix.place)

    def estimate(self, score: float) -> Estimate:
        """Of the latest sighting; with a place only if that one was ranged."""
        if self.motion and self.motion.time == self.time:
            return Estimate(
                Status.TRACKING, self.box, score, self.motion.place, self.motion.velocity
            )
        return Estimate(Status.TRACKING, self.box, score)

    def place(self, time: float) -> Array | None:
        return self.motion.expected(time) if self.motion else None

    def expected_box(self, frame: Frame) -> Box | None:
        """None if it is out of view. With odometry, the robot's own turning is allowed for."""
        before, now, box = self._frame.surroundings, frame.surroundings, self.box
        if before and now and self.motion:
            old = before.box_at(self.motion.expected(self.time), 1, 1)
            new = now.box_at(self.motion.expected(frame.time), 1, 1)
            if old is None or new is None:
                return None
            # Width and the bottom edge follow perspective; a top edge that was cut off stays so.
            scale = new.w / old.w
            x, y = new.x + (box.x - old.x) * scale, new.y + (box.y - old.y) * scale
            box = Box.between(x, y if box.y > 3 else 0, x + box.w * scale, y + box.h * scale)
        else:
            box = box.moved(*(0.5 * self._drift * min(frame.time - self.time, DRIFT_MEMORY)))
        in_view = box.clipped(frame.image.shape).area > 0.1 * box.area
        return sane(box, frame.image.shape) if in_view else None

    def surprise(self, time: float, box: Box, fix: Fix | None) -> float:
        """Above 1, the target could not have got there by then."""
        if fix and self.motion:
            return self.motion.surprise(time, *fix)
        gap, size = abs(time - self.time), math.sqrt(self.box.area)
        away = math.dist(box.centre, self.box.centre) / size / (0.6 + 2.0 * gap)
        return max(away, self._growth(gap, box))

    def is_out_of_reach(self, time: float, box: Box, fix: Fix | None) -> bool:
        """Beyond doubt. In the image a place soon says little, since the camera may turn."""
        gap, surprise = abs(time - self.time), self.surprise(time, box, fix)
        if fix and self.motion:
            return surprise > 2.5
        return self._growth(gap, box) > 1.6 or (gap < 0.6 and surprise > 2.5)

    def _growth(self, gap: float, box: Box) -> float:
        return abs(math.log(box.h / self.box.h)) / (0.35 + 0.3 * gap)
