"""Where the target's box is expected from frame to frame, and its place on the floor."""

import numpy as np

from tracking_util.arrays import Array
from tracking_util.boxes import Box
from turtlebot_tracking.sensing.ranging import Fix
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.goturn.short_term import sane
from turtlebot_tracking.tracking.people.floor_track import FloorTrack
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import Estimate, Status

DRIFT_MEMORY = 0.3  # s over which motion in the image is averaged, and extrapolated
OCCLUDED_FOR, LOST_AFTER = 1.0, 10.0  # s
OCCLUDED_SHARE = 0.2  # of the box, by nearer things, from which the target counts as occluded


class TargetMotion:
    def __init__(
        self, frame: Frame, box: Box, settings: PeopleSettings, *, standing: bool = False
    ) -> None:
        self.box, self._frame, self._settings, self.standing = box, frame, settings, standing
        self._drift = np.zeros(2)  # px/s
        self.on_floor: FloorTrack | None = None
        self.move_to(frame, box, self.locate(frame, box))

    @property
    def time(self) -> float:
        return self._frame.time

    def locate(self, frame: Frame, box: Box) -> Fix | None:
        if frame.surroundings is None:
            return None
        fixes = frame.surroundings.candidates(box, standing=self.standing)
        if fixes and self.on_floor:
            return self.on_floor.own_fix(frame, box, fixes, standing=self.standing)
        return fixes[0] if fixes else None

    def could_be_at(self, time: float, fix: Fix | None) -> bool:
        return fix is None or self.on_floor is None or self.on_floor.odds(time, fix) > 0

    def move_to(self, frame: Frame, box: Box, fix: Fix | None) -> None:
        gap, noise = frame.time - self.time, self._settings.position_noise
        if gap > 0:
            moved = np.subtract(box.centre, self.box.centre) / gap
            self._drift += (moved - self._drift) * min(gap / DRIFT_MEMORY, 1.0)
        self.box, self._frame = box, frame
        if fix and self.on_floor is None:
            self.on_floor = FloorTrack(frame.time, fix, self._settings)
        elif fix and self.on_floor and self.on_floor.time < frame.time:
            self.on_floor.update(frame.time, fix.place, fix.error(noise))

    def estimate(self, score: float) -> Estimate:
        """Of the latest sighting; with a place only if that one was ranged."""
        if (motion := self.on_floor) and motion.time == self.time:
            return Estimate(Status.TRACKING, self.box, score, motion.place, motion.velocity)
        return Estimate(Status.TRACKING, self.box, score)

    def absence(self, frame: Frame, score: float) -> Estimate:
        """For a frame without a sighting."""
        missing = frame.time - self.time
        near = self.expected_box(frame)
        place = self._place(frame.time)
        if missing >= LOST_AFTER:
            return Estimate(Status.LOST, score=score)
        if near and frame.surroundings and place is not None:
            hidden = frame.surroundings.cover(near, place) > OCCLUDED_SHARE
        else:
            hidden = near is not None and missing < OCCLUDED_FOR
        return Estimate(Status.OCCLUDED if hidden else Status.SEARCHING, score=score)

    def _place(self, time: float) -> Array | None:
        return self.on_floor.expected(time) if self.on_floor else None

    def expected_box(self, frame: Frame) -> Box | None:
        """None if it is out of view. With odometry, the robot's own turning is allowed for."""
        before, now, box = self._frame.surroundings, frame.surroundings, self.box
        if before and now and self.on_floor:
            old = before.box_at(self.on_floor.expected(self.time), 1, 1)
            new = now.box_at(self.on_floor.expected(frame.time), 1, 1)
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
