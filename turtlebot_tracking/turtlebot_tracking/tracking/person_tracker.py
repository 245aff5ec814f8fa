"""Keeping a person: the tracks say who is who, and GOTURN carries the box between detections."""

import math
from copy import copy
from dataclasses import replace

import numpy as np

from tracking_util.boxes import Box
from turtlebot_tracking.sensing.ranging import Fix
from turtlebot_tracking.tracking.frames import Detections, Frame
from turtlebot_tracking.tracking.framing import Framing
from turtlebot_tracking.tracking.goturn.short_term import ShortTermTracker, sane
from turtlebot_tracking.tracking.identity.bayes_filter import Identity
from turtlebot_tracking.tracking.people.tracks import Match
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import Estimate
from turtlebot_tracking.tracking.target_motion import TargetMotion


class PersonTracker:
    def __init__(
        self,
        goturn: ShortTermTracker,
        motion: TargetMotion,
        identity: Identity,
        framing: Framing,
        settings: PeopleSettings,
    ) -> None:
        self._goturn, self.motion, self._identity = goturn, motion, identity
        self._tracks, self._framing, self._settings = identity.tracks, framing, settings
        self.held: Box | None = motion.box  # by GOTURN, in the latest frame
        self.is_supported = True  # whether that box is believed to be the target's
        self._score, self._was_detected, self._was_clean = 1.0, True, False
        motion.standing, self._tracks.followed = True, identity.target

    @property
    def confidence(self) -> float | None:
        """GOTURN's in the held box, unless it has lost that."""
        least = self._settings.hold_score if self.is_supported else self._settings.likely_score
        return self._score if self.held and self._score >= least else None

    @property
    def is_calm(self) -> bool:
        """Whether GOTURN and the detector were both sure of the box, and nobody is beside it."""
        if not (self.held and self._was_clean and self._score >= self._settings.learn_score):
            return False
        beside, target = self.held.grown(3), self._identity.target
        others = (track.person.box for track in self._tracks.live if track is not target)
        return not any(beside.intersection(box).area and box.h > self.held.h / 2 for box in others)

    def identified(self, estimate: Estimate) -> Estimate:
        """With the id of the target's track, unless that is in doubt."""
        identity = self._identity
        track = identity.target.id if identity.is_sure else None
        return replace(estimate, track=track, candidates=identity.probabilities)

    def carry(self, frame: Frame) -> None:
        """GOTURN goes on while its box is in doubt. Without one, it looks where they should be."""
        near, settings = None if self.is_supported else self.held, self._settings
        if (near := near or self.motion.expected_box(frame)) is None:
            self._score = 0.0
            self._release()
            return
        box, self._score = self._goturn.look(frame.image, near)
        if self._score >= settings.learn_score:
            self.held = box
        elif self._score >= (settings.hold_score if self.held else settings.likely_score):
            self.held = sane(Box.around(*box.centre, near.w, near.h), frame.image.shape)
        elif self.is_supported:
            self.held = near
        else:
            self._release()

    def _release(self) -> None:
        self.held, self.is_supported = None, False
        self._tracks.followed = self._identity.target

    def correct(self, found: Detections, matches: list[Match], held_then: Box | None) -> None:
        """`held_then` is the box that was held in the frame of these detections."""
        frame, identity = found.frame, self._identity
        own = identity.update(found, matches)
        self._was_detected = own is not None and own.track.person.is_detected
        self._was_clean = own is not None and own.is_clean
        if not (own and (self._was_detected or self.is_supported or identity.resumes(own.track))):
            self._doubt(matches)
            return
        if self.held and not self.is_supported:
            self.motion = TargetMotion(frame, self.held, self._settings, standing=True)
        self.is_supported, self._tracks.followed = True, own.track
        if self._was_detected:
            self._align(frame, own, held_then)
        self.motion.on_floor = copy(own.track.on_floor) or self.motion.on_floor

    def _doubt(self, matches: list[Match]) -> None:
        """GOTURN keeps its box, unless that is on somebody who cannot be the target."""
        identity = self._identity
        there = next((m.track for m in matches if m.track.person.confidence is not None), None)
        # Two people who overlap are often found as one, and that box still shows the target.
        self.is_supported = bool(there and identity.is_sure and identity.shows_target(there))
        if there and identity.rules_out(there):
            self._release()

    def _align(self, frame: Frame, own: Match, held_then: Box | None) -> None:
        person, settings = own.track.person, self._settings
        if self.held and held_then and held_then.overlap(person.box) > settings.overlap:
            error = np.subtract(self._framing.framed(person.box, held_then), held_then)
            # The detector's box is less exact round somebody who is small, or partly hidden.
            size = min(math.sqrt(person.box.area) / (2 * settings.least_size or 1), 1.0)
            share = settings.correction * size * (1 if own.is_clean else person.score)
            self.held = sane(Box(*(self.held + share * error).tolist()), frame.image.shape)
            if self.motion.time >= frame.time:
                self.motion.box = self.held
        else:
            self.held = sane(self._framing.framed(person.box), frame.image.shape)
            self.motion = TargetMotion(frame, self.held, settings, standing=True)
            self._score = max(self._score, person.score)
            if own.is_clean:
                self._goturn.refresh(frame.image, self.held)

    def conclude(self, frame: Frame) -> Estimate:
        self.is_supported &= self._was_detected or self.confidence is not None
        fix = self.motion.locate(frame, self.held) if self.held and self.is_supported else None
        if not self.motion.could_be_at(frame.time, fix):
            self._release()
        if not (self.held and self.is_supported):
            return self.motion.absence(frame, self._score)
        is_carried = not self._was_detected and self._score >= self._settings.learn_score
        if self._was_clean or is_carried:
            self._goturn.learn(frame.image, self.held)
        self.motion.move_to(frame, self.held, fix if fix and self._is_own(frame, fix) else None)
        return self.motion.estimate(self._score)

    def _is_own(self, frame: Frame, fix: Fix) -> bool:
        """Whether the held box's range is the target's, and not that of what hides them."""
        settings, target, floor = self._settings, self._identity.target, self.motion.on_floor
        if target.has_jumped or floor is None:
            return not target.has_jumped
        others = self._tracks.places_beside(target, frame.time)
        # A box that only GOTURN holds slides on to whoever passes.
        reach = 0 if self._was_detected else settings.elbow_room + settings.gate
        is_near = any(math.dist(fix.place, other) < reach for other in others)
        return not (is_near or floor.is_hidden(frame, fix, others))
