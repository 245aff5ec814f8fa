"""A GOTURN by itself, with no detector and no notion of identity."""

from tracking_util.boxes import Box
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.goturn.short_term import sane
from turtlebot_tracking.tracking.seams import TrackerContext
from turtlebot_tracking.tracking.states import Estimate, Status

HOLD_SCORE, SURE_SCORE, CERTAIN_SCORE = 0.3, 0.8, 0.9


class StandaloneGoturn:
    """While the target is missing, it keeps searching where it was."""

    def __init__(self, _: object, context: TrackerContext) -> None:
        self._goturn = context.goturn

    def start(self, frame: Frame, box: Box) -> None:
        self._box = box
        self._goturn.start(frame.image, box)

    def update(self, frame: Frame) -> Estimate:
        box, score = self._goturn.look(frame.image, self._box)
        if score < HOLD_SCORE:
            return Estimate(Status.LOST, score=score)
        if score >= CERTAIN_SCORE:
            self._goturn.learn(frame.image, box)
        if score < SURE_SCORE:
            box = sane(Box.around(*box.centre, self._box.w, self._box.h), frame.image.shape)
        self._box = box
        return Estimate(Status.TRACKING, box, score)
