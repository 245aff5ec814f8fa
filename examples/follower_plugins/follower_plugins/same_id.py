"""A tracker that follows the chosen person's track, and does not try to recognise them again."""

from tracking_util.boxes import Box
from tracking_util.plugins import NoSettings
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.seams import TrackerContext
from turtlebot_tracking.tracking.states import Estimate, Status


class SameId:
    def __init__(self, settings: NoSettings, context: TrackerContext) -> None:
        self._context = context
        self._id: int | None = None

    def start(self, frame: Frame, box: Box) -> None:
        self._id, self._box = self._context.selected, box

    def update(self, frame: Frame) -> Estimate:
        for person in self._context.people.update(frame):
            if self._id is None and person.box.overlap(self._box) > 0.5:  # the user drew a box
                self._id = person.id
            if person.id == self._id and person.is_visible:
                return Estimate(Status.TRACKING, person.box, person.score, track=person.id)
        return Estimate(Status.SEARCHING)
