"""A GOTURN by itself, with no detector and no notion of identity."""

from tracking_util.boxes import Box
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.short_term import ShortTermTracker, sane
from turtlebot_tracking.tracking.states import Estimate, Status
from turtlebot_tracking.tracking.target_motion import TargetMotion

HOLD, SURE, CERTAIN = 0.3, 0.8, 0.9


class Alone:
    """While the target is missing, it keeps looking where it was."""

    def __init__(self, tracker: ShortTermTracker, frame: Frame, box: Box) -> None:
        self._tracker, self._motion = tracker, TargetMotion(frame, box, PeopleSettings())
        tracker.start(frame.image, box)

    def update(self, frame: Frame) -> Estimate:
        near = self._motion.box
        box, score = self._tracker.look(frame.image, near)
        if score < HOLD:
            return Estimate(Status.LOST, score=score)
        if score >= CERTAIN:
            self._tracker.learn(frame.image, box)
        if score < SURE:
            box = sane(Box.around(*box.centre, near.w, near.h), frame.image.shape)
        self._motion.move_to(frame, box, self._motion.locate(frame, box))
        return self._motion.estimate(score)
