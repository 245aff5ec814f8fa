"""How `track` chooses its target."""

from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.plugins import PluginError
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.pipeline import Pipeline
from turtlebot_tracking.tracking.states import Estimate, Status, TrackedPerson


class Target:
    """By box, by number, or the most prominent person. Frames pass until somebody appears."""

    def __init__(
        self, pipeline: Pipeline, box: Box | None, number: int | None, *, everyone: bool
    ) -> None:
        self._pipeline = pipeline
        self.box = box
        self._number = number
        self.wants_everyone = everyone
        self.is_chosen = False
        self.others = 0  # who were in view, if the choice was not the user's

    def update(self, frame: Frame) -> tuple[Estimate, list[TrackedPerson]]:
        """With everyone who is in view, if they were asked for."""
        if self.is_chosen:
            estimate = self._pipeline.update(frame, everyone=self.wants_everyone)
            return estimate, [person for person in self._pipeline.people if person.is_visible]
        box = self._select(frame)
        self.is_chosen = box is not None
        estimate = Estimate(Status.TRACKING, box, 1.0) if box else Estimate(Status.NO_TARGET)
        people = self._pipeline.everyone.everyone(frame) if self.wants_everyone else []
        return estimate, [person for person in people if person.is_visible]

    def _select(self, frame: Frame) -> Box | None:
        pipeline = self._pipeline
        if self.box:
            return pipeline.select_box(frame, self.box)
        if self._number:
            return pipeline.select_id(frame, self._number) if pipeline.detect(frame) else None
        try:
            box = pipeline.select_nearest(frame)
        except PluginError:
            raise
        except InputError:  # nobody is in view
            return None
        self.others = max(len(pipeline.detect(frame)) - 1, 0)
        return box
