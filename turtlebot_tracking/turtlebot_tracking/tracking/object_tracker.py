"""Keeping something that no detector knows: GOTURN alone follows it, and finds it again."""

from tracking_util.boxes import Box
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.goturn.short_term import Prediction, ShortTermTracker, sane
from turtlebot_tracking.tracking.goturn.sweep import Sweep
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import Estimate
from turtlebot_tracking.tracking.target_motion import TargetMotion


class ObjectTracker:
    def __init__(
        self, goturn: ShortTermTracker, motion: TargetMotion, settings: PeopleSettings
    ) -> None:
        self._goturn, self.motion, self._settings = goturn, motion, settings
        self.held: Box | None = motion.box  # in the latest frame
        self._score = 1.0
        self.confidence = None  # its box is no view of a person
        self._sweep: Sweep | None = None

    @property
    def is_supported(self) -> bool:
        return self.held is not None

    @property
    def is_calm(self) -> bool:
        return self._score >= self._settings.learn_score

    def carry(self, frame: Frame) -> None:
        near, settings = self.motion.expected_box(frame), self._settings
        box, self._score = (
            self._goturn.look(frame.image, near) if near else Prediction(self.motion.box, 0)
        )
        if self._score >= settings.learn_score:
            self.held = box
        elif near and self._score >= (settings.hold_score if self.held else settings.likely_score):
            self.held = sane(Box.around(*box.centre, near.w, near.h), frame.image.shape)
        else:
            self.held = self._search(frame)

    def _search(self, frame: Frame) -> Box | None:
        """Away from where it was, only a match that leaves half the usual doubt counts."""
        self._sweep = self._sweep or Sweep(self._goturn, self.motion.box, frame.image.shape)
        found = self._sweep.look(frame.image)
        if found is None or found.score < (1 + self._settings.learn_score) / 2:
            return None
        self.motion, self._score = TargetMotion(frame, found.box, self._settings), found.score
        return found.box

    def conclude(self, frame: Frame) -> Estimate:
        fix = self.motion.locate(frame, self.held) if self.held else None
        if not (self.held and self.motion.could_be_at(frame.time, fix)):
            self.held = None
            return self.motion.absence(frame, self._score)
        # Nothing will correct the box, so it is followed as its appearance changes.
        if self._score >= self._settings.likely_score:
            self._goturn.learn(frame.image, self.held, eager=True)
        self.motion.move_to(frame, self.held, fix)
        self._sweep = None
        return self.motion.estimate(self._score)
