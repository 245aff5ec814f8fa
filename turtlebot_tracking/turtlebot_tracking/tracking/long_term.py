"""The full tracker: it runs the detector, and hands the target to the person or object tracker."""

from tracking_util.boxes import Box
from turtlebot_tracking.tracking.frames import Detections, Frame
from turtlebot_tracking.tracking.framing import Framing
from turtlebot_tracking.tracking.identity import Identity
from turtlebot_tracking.tracking.object_tracker import ObjectTracker
from turtlebot_tracking.tracking.people_finder import PeopleFinder
from turtlebot_tracking.tracking.person_tracker import PersonTracker
from turtlebot_tracking.tracking.short_term import ShortTermTracker
from turtlebot_tracking.tracking.states import Estimate
from turtlebot_tracking.tracking.target_motion import TargetMotion
from turtlebot_tracking.tracking.tracks import OVERLAP, Match, Tracks
from turtlebot_tracking.tracking.worker import Worker

AGREEMENT = 1 / 3  # of the detector's runs that must find a person in a drawn box
UPRIGHT = 2.0  # height over width
MOST = 0.65


def _frames(drawn: Box, detected: Box) -> bool:
    """A box round a person may be loose at the sides, but it holds them from head to foot."""
    rows = drawn._replace(x=0, w=1).overlap(detected._replace(x=0, w=1))
    inside = drawn.intersection(detected).area / detected.area
    return min(rows, inside) > MOST and drawn.overlap(detected) > OVERLAP


class LongTerm:
    def __init__(
        self,
        goturn: ShortTermTracker,
        finder: PeopleFinder,
        worker: Worker[Detections],
        frame: Frame,
        box: Box,
        *,
        is_person: bool = False,
    ) -> None:
        """Unless `is_person`, the box counts as an object until detections agree with it."""
        self._goturn, self._finder, self._worker = goturn, finder, worker
        self._settings, self._is_drawn = finder.settings, not is_person
        worker.discard()  # it was looking for the last target
        goturn.start(frame.image, box)
        self._tracks = Tracks(self._settings)
        self._target: ObjectTracker | PersonTracker = ObjectTracker(
            goturn, TargetMotion(frame, box, self._settings, standing=is_person), self._settings
        )
        self._runs = self._agreements = 0
        self._searched, self._held_then = frame, self._target.held
        self._consider(finder.find(frame, near=box))

    def update(self, frame: Frame) -> Estimate:
        self._consider(self._worker.collect(frame.time))
        self._target.carry(frame)
        if not self._worker.busy and abs(frame.time - self._searched.time) >= self._settings.period:
            # While searching, every other run covers the whole image.
            near = self._target.held or (self._target.motion.box if self._runs % 2 else None)
            previous, self._searched, self._held_then = self._searched, frame, self._target.held
            self._worker.start(frame.time, lambda: self._finder.find(frame, previous, near))
            self._consider(self._worker.collect(frame.time))
        return self._target.conclude(frame)

    def _consider(self, found: Detections | None) -> None:
        if found is None:
            return
        self._runs += 1
        matches = self._tracks.update(found)
        if isinstance(self._target, PersonTracker):
            self._target.correct(found, matches, self._held_then)
        elif self._held_then:
            self._recognise(found, matches, self._held_then)

    def _recognise(self, found: Detections, matches: list[Match], held: Box) -> None:
        person = max(found.people, key=lambda person: person.box.overlap(held), default=None)
        if person is None or not _frames(held, person.box):
            return
        own = next((match for match in matches if match.track.person is person), None)
        # A weak detection, which starts no track, counts only for a box of a person's shape.
        if own is None and self._is_drawn and held.h < UPRIGHT * held.w:
            return
        self._agreements += 1
        if self._agreements >= AGREEMENT * self._runs:
            own = own or Match(self._tracks.start(found.frame.time, person), 0.0, False)
            identity = Identity(self._tracks, own.track, self._settings)
            identity.learn(own, matches)
            framing = Framing(drawn=self._is_drawn)
            framing.framed(person.box, held)
            parts = self._goturn, self._target.motion, identity, framing
            self._target = PersonTracker(*parts, self._settings)
