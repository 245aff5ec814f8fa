"""The full tracker: it steers the detector, and decides between a person and an object."""

from tracking_util.boxes import Box
from turtlebot_tracking.sensing.ranging import AT_TOP
from turtlebot_tracking.tracking.frames import Detections, Frame
from turtlebot_tracking.tracking.framing import Framing
from turtlebot_tracking.tracking.identity.bayes_filter import Identity
from turtlebot_tracking.tracking.object_tracker import ObjectTracker
from turtlebot_tracking.tracking.people.track import Track
from turtlebot_tracking.tracking.people.tracker import Association
from turtlebot_tracking.tracking.people.tracks import Match
from turtlebot_tracking.tracking.person_tracker import PersonTracker
from turtlebot_tracking.tracking.seams import TrackerContext
from turtlebot_tracking.tracking.states import Estimate
from turtlebot_tracking.tracking.target_motion import TargetMotion

AGREEMENT = 1 / 3  # of the detector's runs that must find a person in a drawn box
UPRIGHT_RATIO = 2.0  # height over width
MOST = 0.65


def _frames(drawn: Box, detected: Box) -> bool:
    """A box round a person may be loose at the sides, but it holds them from head to foot."""
    rows = drawn._replace(x=0, w=1).overlap(detected._replace(x=0, w=1))
    inside = drawn.intersection(detected).area / detected.area
    return min(rows, inside) > MOST


class LongTerm:
    def __init__(self, _: object, context: TrackerContext) -> None:
        self._context, self._goturn, self._people = context, context.goturn, context.people
        self._settings = context.people.settings

    def start(self, frame: Frame, box: Box) -> None:
        """A drawn box counts as an object until detections agree that it frames a person."""
        self._goturn.start(frame.image, box)
        motion = TargetMotion(frame, box, self._settings, standing=bool(self._context.selected))
        self._target: ObjectTracker | PersonTracker = ObjectTracker(
            self._goturn, motion, self._settings
        )
        self._runs = self._agreements = 0
        self._is_video = frame.surroundings is None
        self._framing = Framing(drawn=self._context.selected is None)
        self._held_then: Box | None = box
        live = {track.id: track for track in self._people.tracks.live}
        if (track := live.get(self._context.selected or 0)) and self._people.latest:
            self._follow(track, self._people.latest.matches)
        else:
            self._consider(self._people.detect(frame, near=box))

    def update(self, frame: Frame) -> Estimate:
        self._is_video &= frame.surroundings is None
        self._consider(self._people.collect(frame))
        self._target.carry(frame)
        target = self._target
        association = self._people.offer(
            frame,
            target.held or target.motion.box,
            target.confidence,
            zoom=target.is_supported or self._runs % 2 == 1,  # a search covers the whole image too
            rest=self._is_video and target.is_calm and self._runs > self._settings.track_views,
        )
        if self._people.searched is frame:
            self._held_then = self._target.held
        self._consider(association)
        estimate = self._target.conclude(frame)
        if isinstance(self._target, PersonTracker):
            return self._target.identified(estimate)
        return estimate

    def _consider(self, association: Association | None) -> None:
        if association is None:
            return
        self._runs += 1
        if isinstance(self._target, PersonTracker):
            self._target.correct(*association, self._held_then)
        elif self._held_then:
            self._recognise(*association, self._held_then)

    def _recognise(self, found: Detections, matches: list[Match], held: Box) -> None:
        person = max(found.people, key=lambda person: person.box.overlap(held), default=None)
        if person is None or person.box.overlap(held) <= self._settings.overlap:
            return
        is_framed = _frames(held, person.box)
        # Learnt from the start, before GOTURN has drifted from the box that the user drew.
        if is_framed or person.box.intersection(held).area > MOST * held.area:
            self._framing.framed(person.box, held)
        if not is_framed:
            return
        track = next((match.track for match in matches if match.track.person is person), None)
        # A weak detection, which starts no track, counts only for a box of a person's shape.
        if track is None and held.h < UPRIGHT_RATIO * held.w:
            return
        self._agreements += 1
        # A rider or a passer-by may fit a wide box for a moment, so that takes longer.
        is_shaped = held.h >= held.w or held.y < AT_TOP * len(found.frame.image)
        wary = 0 if is_shaped or not self._is_video else self._settings.gallery_size
        if self._agreements >= AGREEMENT * (self._runs + wary):
            beside = (held.grown(3).overlap(one.person.box) for one in self._people.tracks.live)
            if track is None and self._is_video and any(beside):
                return  # a second track of one person would split the belief, and GOTURN can wait
            track = track or self._people.tracks.start(found.frame.time, person)
            self._follow(track, matches)

    def _follow(self, track: Track, matches: list[Match]) -> None:
        identity = Identity(self._people.tracks, track, matches, self._settings)
        parts = self._goturn, self._target.motion, identity, self._framing
        self._target = PersonTracker(*parts, self._settings)
