"""Keeping a person: the tracks say who is who, and GOTURN carries the box between detections."""

import math
from copy import deepcopy
from dataclasses import replace

import numpy as np

from tracking_util.boxes import Box
from turtlebot_tracking.sensing.ranging import Fix
from turtlebot_tracking.tracking.frames import Detections, Frame
from turtlebot_tracking.tracking.framing import Framing
from turtlebot_tracking.tracking.identity import Identity
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.short_term import ShortTermTracker, sane
from turtlebot_tracking.tracking.states import Estimate
from turtlebot_tracking.tracking.target_motion import TargetMotion
from turtlebot_tracking.tracking.tracks import OVERLAP, SHARED_BOX, Match, Track, is_hidden

SAME_BOX = 0.5  # intersection over union
WELL_SEEN = 80.0  # px: the side of a square, from which a box shows enough detail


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
        self._framing, self._settings = framing, settings
        self.held: Box | None = motion.box  # in the latest frame
        self._score, self._was_detected, self._was_clean = 1.0, True, False
        self._supported_at = motion.time
        motion.standing = True

    def identified(self, estimate: Estimate) -> Estimate:
        """With the id of the target's track, unless that is in doubt."""
        identity = self._identity
        track = identity.target.id if identity.is_sure else None
        return replace(estimate, track=track, candidates=identity.probabilities)

    def carry(self, frame: Frame) -> None:
        near, settings = self.motion.expected_box(frame), self._settings
        if self.held is None or near is None:
            self.held, self._score = None, 0.0
            return
        look = self._goturn.look(frame.image, near)
        self._score = look.score
        if look.score >= settings.learn_score:
            self.held = look.box
        elif look.score >= settings.hold_score:
            self.held = sane(Box.around(*look.box.centre, near.w, near.h), frame.image.shape)
        else:
            self.held = near

    def correct(self, found: Detections, matches: list[Match], held_then: Box | None) -> None:
        """`held_then` is the box that was held in the frame of these detections."""
        frame = found.frame

        def verify(track: Track) -> float:
            box = self._framing.framed(track.person.box)
            if held_then and held_then.overlap(box) > SAME_BOX:
                return self._score
            return self._goturn.look(frame.image, sane(box, frame.image.shape)).score

        own = self._identity.update(found, matches, verify)
        self._was_detected, self._was_clean = own is not None, own is not None and own.is_clean
        if own is None:
            there = [
                match.track
                for match in matches
                if held_then and match.track.person.box.overlap(held_then) > SAME_BOX
            ]
            # Two people who overlap are often found as one, and that box still shows the target.
            if not (self._identity.is_sure and all(map(self._identity.shows_target, there))):
                self.held = None
            return
        self._supported_at, detected = frame.time, own.track.person.box
        if self.held and held_then and held_then.overlap(detected) > OVERLAP:
            error = np.subtract(self._framing.framed(detected, held_then), held_then)
            share = self._correction(own)
            self.held = sane(Box(*(self.held + share * error).tolist()), frame.image.shape)
            if self.motion.time >= frame.time:
                self.motion.box = self.held
        else:
            self.held = sane(self._framing.framed(detected), frame.image.shape)
            self.motion = TargetMotion(frame, self.held, self._settings, standing=True)
            self._score = max(self._score, own.track.person.score)
            if own.is_clean:
                self._goturn.refresh(frame.image, self.held)
        self.motion.on_floor = deepcopy(own.track.on_floor) or self.motion.on_floor

    def _correction(self, own: Match) -> float:
        """The detector's box is less exact round somebody who is small, or partly hidden."""
        person = own.track.person
        size = min(math.sqrt(person.box.area) / WELL_SEEN, 1.0)
        return self._settings.correction * size * (1 if own.is_clean else person.score)

    def conclude(self, frame: Frame) -> Estimate:
        fix = self.motion.locate(frame, self.held) if self.held else None
        if not (
            self.held
            and self._is_supported(frame, self.held, fix)
            and self.motion.could_be_at(frame.time, fix)
        ):
            self.held = None
            return self.motion.absence(frame, self._score)
        if self._was_clean:
            self._goturn.learn(frame.image, self.held)
        if self._identity.target.has_jumped:  # its range and its detection's disagree
            fix = None
        if fix and (motion := self.motion.on_floor):
            others = self._identity.others_places(frame.time)
            # A box that only GOTURN holds slides on to whoever passes.
            is_near = any(math.dist(fix.place, other) < SHARED_BOX for other in others)
            if is_hidden(fix, motion, frame, others) or (is_near and not self._was_detected):
                fix = None
        self.motion.move_to(frame, self.held, fix)
        return self.motion.estimate(self._score)

    def _is_supported(self, frame: Frame, box: Box, fix: Fix | None) -> bool:
        """Once the detector misses them, GOTURN must hold them. At the image's side it stays on the
        background when they leave, so there depth must agree too.
        """
        settings = self._settings
        if frame.time - self._supported_at > settings.support_timeout + settings.period:
            return False
        at_side = min(box.x, frame.image.shape[1] - box.right) < box.w / 4
        is_carried = self._score >= settings.likely_score and (fix is not None or not at_side)
        return self._was_detected or is_carried
