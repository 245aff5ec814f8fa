"""Everyone in view: it runs the detector when that is due, and keeps the tracks."""

from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.boxes import Box
from turtlebot_tracking.sensing.legs import LegSettings
from turtlebot_tracking.tracking.frames import Detections, Frame
from turtlebot_tracking.tracking.people.camera_motion import odometry_shift
from turtlebot_tracking.tracking.people.finder import PeopleFinder
from turtlebot_tracking.tracking.people.leg_tracks import LegTrack
from turtlebot_tracking.tracking.people.track import Track
from turtlebot_tracking.tracking.people.tracks import Match, Tracks
from turtlebot_tracking.tracking.states import LATELY, TrackedPerson
from turtlebot_tracking.tracking.worker import Worker


class Association(NamedTuple):
    """One run of the detector, matched to the tracks."""

    found: Detections
    matches: list[Match]


def _by_laser(number: int, legs: LegTrack, time: float) -> TrackedPerson:
    state = legs.expected(time), legs.velocity, legs.covariance(time)
    return TrackedPerson(number, Box(0, 0, 0, 0), 0.0, max(time - legs.time, 0.0), False, *state)


class PeopleTracker:
    def __init__(self, finder: PeopleFinder, worker: Worker[Detections], legs: LegSettings) -> None:
        self._legs = legs
        self._finder, self._worker, self.settings = finder, worker, finder.settings
        self.reset()

    def reset(self) -> None:
        """Ids start from 1 again."""
        self.tracks = Tracks(self.settings, self._finder.embedder.similarity, self._legs)
        self.forget()

    def forget(self) -> None:
        self._worker.discard()
        self.tracks.live, self.tracks.legs.live = [], []
        self._scanned: Frame | None = None
        self.latest: Association | None = None
        self.searched: Frame | None = None  # the last frame that was given to the detector
        self._offered: Frame | None = None
        self._region: Box | None = None

    def update(self, frame: Frame) -> list[TrackedPerson]:
        """Everyone, where they are expected now. A second call for one frame detects nothing."""
        if frame is not self._offered:
            self.collect(frame)
            self.offer(frame)
        return self.everyone(frame)

    def add_scans(self, frame: Frame) -> None:
        if frame is not self._scanned:
            self._scanned = frame
            for placed in frame.scans:
                self.tracks.add_scan(placed)

    def legs_of(self, number: int | None, time: float) -> LegTrack | None:
        """That track's, if the laser has just seen them."""
        legs = next((track.legs for track in self.tracks.live if track.id == number), None)
        return legs if legs and abs(time - legs.time) <= LATELY else None

    def collect(self, frame: Frame) -> Association | None:
        """The detector's result, if it has just arrived."""
        found = self._worker.collect(frame.time)
        return self._associate(found) if found else None

    def offer(
        self,
        frame: Frame,
        near: Box | None = None,
        confidence: float | None = None,
        *,
        zoom: bool = True,
        rest: bool = False,
    ) -> Association | None:
        """Start the detector if it is due. Returns its result if that takes no time.

        With `rest` it is due only half as often.
        """
        period = self.settings.period * (2 if rest else 1)
        self._offered, last = frame, self.searched
        if self._worker.busy or (last and abs(frame.time - last.time) < period):
            return None
        self.searched, previous = frame, self._previous()
        self._region = self._finder.region(frame.image.shape, near if zoom else None)
        self._worker.start(
            frame.time, lambda: self._finder.find(frame, previous, near, confidence, zoom=zoom)
        )
        return self.collect(frame)

    def detect(self, frame: Frame, near: Box | None = None) -> Association:
        """At once, as a selection needs it."""
        self.add_scans(frame)
        region = self._finder.region(frame.image.shape, near)
        if not near and self.latest and self.latest.found.frame is frame and region == self._region:
            return self.latest
        self._worker.discard()
        self.searched, self._region = frame, region
        return self._associate(self._finder.find(frame, self._previous(), near))

    def everyone(self, frame: Frame) -> list[TrackedPerson]:
        """Whoever was detected only once, a while ago, was probably nobody."""
        previous = self._previous()
        shift = odometry_shift(previous, frame) if previous else np.zeros(2)
        time, live = frame.time, self.tracks.live
        in_sight = [t for t in live if not t.legs or abs(time - t.seen_at) <= LATELY]
        by_camera = [
            self._described(track, frame, shift)
            for track in in_sight
            if abs(time - track.seen_at)
            <= (self.settings.track_timeout if track.sightings > 1 else LATELY)
        ]
        ids = {track.legs: track.id for track in live}
        return by_camera + [
            _by_laser(ids.get(legs, legs.id or 0), legs, time)
            for legs in self.tracks.legs.people(time)
            if all(track.legs is not legs for track in in_sight)
        ]

    def _previous(self) -> Frame | None:
        return self.latest.found.frame if self.latest else None

    def _associate(self, found: Detections) -> Association:
        self.latest = Association(found, self.tracks.update(found))
        return self.latest

    def _described(self, track: Track, frame: Frame, shift: Array) -> TrackedPerson:
        time, motion = frame.time, track.on_floor
        moved = track.in_image.expected(time) - track.in_image.place + track.shift + shift
        box = track.person.box.moved(*moved.tolist()).clipped(frame.image.shape)
        seen = track.id, box, track.person.score, max(time - track.seen_at, 0.0)
        if not (frame.surroundings and motion) or time - motion.time > self.settings.track_timeout:
            return TrackedPerson(*seen)
        state = motion.expected(time), motion.velocity, motion.covariance(time)
        return TrackedPerson(*seen, False, *state)
