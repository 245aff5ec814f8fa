"""From frames to the target and everyone's tracks, alike for the node and the commands."""

import math
from dataclasses import dataclass, field, replace

from tracking_models.session import DEVICES, Compute
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.plugins import NoSettings, Plugin, PluginError
from tracking_util.settings import plugin, setting
from turtlebot_tracking.sensing.legs import LegSettings
from turtlebot_tracking.tracking import selection
from turtlebot_tracking.tracking.frames import Detections, Frame, Person
from turtlebot_tracking.tracking.goturn.loading import load_tracker
from turtlebot_tracking.tracking.goturn.short_term import ShortTermTracker
from turtlebot_tracking.tracking.people.finder import PeopleFinder
from turtlebot_tracking.tracking.people.tracker import PeopleTracker
from turtlebot_tracking.tracking.seams import (
    DETECTORS,
    EMBEDDERS,
    TRACKERS,
    ModelContext,
    TrackerContext,
)
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import LATELY, Estimate, Status, TrackedPerson
from turtlebot_tracking.tracking.supervised import (
    SupervisedDetector,
    SupervisedEmbedder,
    SupervisedTracker,
)
from turtlebot_tracking.tracking.target_motion import TargetMotion
from turtlebot_tracking.tracking.worker import Worker

TARGET_OVERLAP = 0.5  # intersection over union


@dataclass(frozen=True)
class TrackingSettings:
    tracker: Plugin = plugin("full", "full, goturn, or a plug-in", TRACKERS)
    detector: Plugin = plugin("fast", "fast, detr, an ONNX file, or a plug-in", DETECTORS)
    embedder: Plugin = plugin("parts", "parts, an ONNX file, or a plug-in", EMBEDDERS)
    model: str = setting("compact", "The GOTURN: compact, classic, or the path of an ONNX file")
    long_term: bool = setting(True, "If false, the tracker goturn runs in place of full")
    k1: float = setting(2.0, "The classic GOTURN's context factor", "", (1, 4))
    k2: float = setting(2.0, "The classic GOTURN's search factor", "", (1, 4))
    threads: int = setting(1, "Threads for each network", "", (1, 16))
    device: str = setting("auto", "Where the networks run", choices=DEVICES)
    people: PeopleSettings = field(default_factory=PeopleSettings)
    legs: LegSettings = field(default_factory=LegSettings)

    @property
    def chosen_tracker(self) -> Plugin:
        if self.long_term or self.tracker.name != "full":
            return self.tracker
        return Plugin(TRACKERS.name, "goturn", TRACKERS.find("goturn"), NoSettings())


class Pipeline:
    """A plug-in that fails raises a `PluginError`, and ends the selection."""

    def __init__(
        self,
        settings: TrackingSettings,
        *,
        delay: float | None = 0.0,
        time_limit: float = math.inf,
        goturn: ShortTermTracker | None = None,
    ) -> None:
        """Detections arrive `delay` seconds late, repeatably; with None they run on a thread.

        A given `goturn` takes the place of the one that the settings name.
        """
        compute, self._time_limit = Compute(settings.threads, settings.device), time_limit
        self._settings, self._legs = replace(settings.people), settings.legs
        goturn = goturn or load_tracker(settings.model, compute, k1=settings.k1, k2=settings.k2)

        def context(chosen: Plugin) -> ModelContext:
            return ModelContext(chosen.name, compute, settings.people.least_score)

        detector, embedder = settings.detector, settings.embedder
        self._detector = SupervisedDetector(detector, context(detector), time_limit)
        self._embedder = SupervisedEmbedder(embedder, context(embedder), time_limit)
        self.finder = PeopleFinder(self._detector, self._embedder, self._settings)
        self._worker = Worker[Detections](delay)
        self.everyone = PeopleTracker(self.finder, self._worker, settings.legs)
        self._context = TrackerContext(self.everyone, goturn, compute)
        self._tracker = SupervisedTracker(settings.chosen_tracker, self._context, time_limit)
        self.reset()

    @property
    def provider(self) -> str:
        return self._context.goturn.session.provider

    def close(self) -> None:
        self._worker.close()

    def retune(self, settings: TrackingSettings) -> None:
        self._detector.retune(settings.detector)
        self._embedder.retune(settings.embedder)
        self._tracker.retune(settings.chosen_tracker)
        vars(self._settings).update(vars(settings.people))

    def reset(self) -> None:
        """For another recording."""
        self.everyone.reset()
        self.forget()

    def forget(self) -> None:
        """The target and all tracks go. Their ids are not used again."""
        self.everyone.forget()
        self.people: list[TrackedPerson] = []
        self.clear()

    def clear(self) -> None:
        self.has_target, self._beside_at = False, -math.inf
        self._ranging: TargetMotion | None = None

    def update(self, frame: Frame, *, everyone: bool = False) -> Estimate:
        """With `everyone`, `people` then holds their tracks in this frame."""
        self.people = []
        try:
            self._check_worker(frame)
            self.everyone.add_scans(frame)
            estimate = Estimate(Status.NO_TARGET)
            if self.has_target:
                estimate = self._by_legs(frame, self._ranged(frame, self._tracker.update(frame)))
            if everyone:
                self.people = _marked(self.everyone.update(frame), estimate)
        except PluginError:
            self.clear()
            raise
        return estimate

    def detect(self, frame: Frame) -> list[TrackedPerson]:
        """Those whom the detector finds in this very frame."""
        self.everyone.detect(frame)
        return [person for person in self.everyone.everyone(frame) if not person.unseen]

    def select_box(self, frame: Frame, box: Box) -> Box:
        return self._start(frame, box.checked(frame.image.shape), None)

    def select_id(self, frame: Frame, number: int) -> Box:
        if self.everyone.latest is None or not self.people:
            self.everyone.detect(frame)
        visible = {one.id: one for one in self.everyone.everyone(frame) if one.is_visible}
        if number not in visible:
            others = f"choose {', '.join(map(str, sorted(visible)))}" if visible else "nobody is"
            raise InputError(f"person {number} is not in view; {others}")
        return self._start(frame, visible[number].box, number)

    def select_nearest(self, frame: Frame) -> Box:
        people = self.everyone.detect(frame).found.people
        sure = [person for person in people if person.score >= self._settings.sure_score]
        return self._select_person(frame, selection.nearest(frame, sure))

    def select_pixel(self, frame: Frame, x: float, y: float) -> Box:
        height, width = frame.image.shape[:2]
        if not Box(0, 0, width, height).contains(x, y):
            raise InputError(f"pixel {x:g},{y:g} is outside the {width}x{height} image")
        if person := selection.at_pixel(self.everyone.detect(frame).found.people, x, y):
            return self._select_person(frame, person)
        if thing := frame.surroundings and frame.surroundings.thing_at(x, y):
            return self.select_box(frame, thing)
        raise InputError(f"no person or separate object is at pixel {x:g},{y:g}; select by box")

    @property
    def is_person(self) -> bool:
        """Whether the last selection was of a person, and not of a box."""
        return self._context.selected is not None

    def _select_person(self, frame: Frame, person: Person) -> Box:
        tracks = self.everyone.tracks
        track = next((track for track in tracks.live if track.person is person), None)
        return self._start(frame, person.box, (track or tracks.start(frame.time, person)).id)

    def _start(self, frame: Frame, box: Box, track: int | None) -> Box:
        self.clear()
        self._context.selected = track
        self._tracker.start(frame, box)
        self.has_target, self._ranging = True, TargetMotion(frame, box, self._settings)
        return box

    def _ranged(self, frame: Frame, estimate: Estimate) -> Estimate:
        """Once a tracker has given a place, it is left to range the target by itself."""
        if estimate.place is not None:
            self._ranging = None
        if not (self._ranging and estimate.box and frame.surroundings):
            return estimate
        self._ranging.move_to(frame, estimate.box, self._ranging.locate(frame, estimate.box))
        ranged = self._ranging.estimate(estimate.score)
        return replace(estimate, place=ranged.place, velocity=ranged.velocity)

    def _by_legs(self, frame: Frame, estimate: Estimate) -> Estimate:
        """The laser places a target whom the camera cannot see.

        Legs slide on to door frames and passers-by, so the camera has the last word where it looks.
        """
        legs = self.everyone.legs_of(estimate.track, frame.time)
        if estimate.place is not None or legs is None or legs.may_have_slipped:
            return estimate
        place, around, settings = legs.expected(frame.time), frame.surroundings, self._legs
        if around and around.pose.polar(place)[0] > settings.beside:
            return estimate
        if around and not around.faces(place, settings.widest / 2):
            self._beside_at = frame.time
        if abs(frame.time - self._beside_at) > 2 * LATELY:  # time enough to detect them
            return estimate
        return replace(estimate, status=Status.TRACKING, place=place, velocity=legs.velocity)

    def _check_worker(self, frame: Frame) -> None:
        if self._worker.waited(frame.time) > self._time_limit:
            slow = self._embedder if self._embedder.is_running else self._detector
            raise PluginError(f"{slow.plugin} has not returned for {self._time_limit:g} s")


def _marked(people: list[TrackedPerson], estimate: Estimate) -> list[TrackedPerson]:
    """If the tracker names no track, the target is whoever fills its box."""
    target, box = estimate.track, estimate.box
    if target is None and box and people:
        best = max(people, key=lambda person: person.box.overlap(box))
        target = best.id if best.box.overlap(box) > TARGET_OVERLAP else None
    return [
        replace(person, is_target=True, box=box or person.box, target_probability=1.0)
        if person.id == target
        else replace(person, target_probability=estimate.candidates.get(person.id, 0.0))
        for person in people
    ]
