"""Keeping one target: GOTURN on every frame, checked and corrected by detection and identity."""

import math
from functools import partial

import numpy as np

from tracking_models.arrays import Array
from tracking_models.boxes import Box
from turtlebot_tracking.ranging.motion import Motion
from turtlebot_tracking.tracking.bystanders import Bystanders
from turtlebot_tracking.tracking.frames import Frame, Person
from turtlebot_tracking.tracking.gallery import Gallery
from turtlebot_tracking.tracking.short_term import Match, ShortTermTracker, sane
from turtlebot_tracking.tracking.states import Estimate, Status
from turtlebot_tracking.tracking.survey import Errand, Survey, Surveyor
from turtlebot_tracking.tracking.sweep import Sweep
from turtlebot_tracking.tracking.whereabouts import Whereabouts

HOLD, SURE = 0.3, 0.8  # GOTURN's confidence
UNLIKE, LIKE, VERY_LIKE = 0.5, 0.68, 0.8  # likeness to the target's gallery
MARGIN = 0.05  # by which the target's gallery must beat every stranger's
CORRECTION = 0.5  # share of a detection in the corrected box
OCCLUDED_FOR, LOST_AFTER = 1.0, 10.0  # s
SURVEY_EVERY = 0.09  # s


class LongTerm:
    def __init__(
        self,
        tracker: ShortTermTracker,
        surveyor: Surveyor,
        errand: Errand,
        frame: Frame,
        box: Box,
        *,
        is_person: bool = False,
    ) -> None:
        """Unless `is_person`, the first few detections decide whether the target is one."""
        self._tracker, self._surveyor, self._errand = tracker, surveyor, errand
        tracker.start(frame.image, box)
        self._where = Whereabouts(frame, box, standing=is_person)
        self._gallery = Gallery(self._describe(frame, box), size=30)
        self._bystanders = Bystanders()
        self._sweep: Sweep | None = None
        self._held = True
        self._is_person, self._surveys, self._detections = is_person, 0, 0
        self._doubts = 0
        self._began, self._surveyed = frame.time, -math.inf
        self.people: list[Person] = []

    def update(self, frame: Frame) -> Estimate:
        survey = self._errand.collect(frame.time)
        if survey and survey.frame.time >= self._began:
            self._consider(survey)
        estimate = self._track(frame)
        if not self._errand.busy and frame.time - self._surveyed >= SURVEY_EVERY:
            self._surveyed = frame.time
            self._surveys += 1
            # While searching, every other look covers the whole image.
            near = self._where.box if self._held or self._surveys % 2 else None
            self._errand.start(
                frame.time, partial(self._surveyor.survey, frame, estimate.box, near)
            )
        return estimate

    def _describe(self, frame: Frame, box: Box) -> Array:
        return self._surveyor.embedder.describe(frame.image, [box])[0]

    def _track(self, frame: Frame) -> Estimate:
        where, missing = self._where, frame.time - self._where.time
        near, place = where.expected_box(frame), where.place(frame.time)
        match = self._tracker.look(frame.image, near) if near else Match(where.box, 0.0)
        fix = frame.locate(match.box, place, standing=self._is_person)
        possible = fix is None or where.surprise(frame.time, match.box, fix) <= 1
        if not self._held:
            found = self._find_again(frame, match, possible)
            if found and not (found is match and possible):
                self._where = where = Whereabouts(frame, found.box)
                match, fix, possible = found, None, True
            self._held = found is not None
        if self._held and match.score >= HOLD and possible:
            box = match.box
            if match.score < SURE and near:
                box = sane(Box.around(*box.centre, near.w, near.h), frame.image.shape)
            elif not self._doubts:
                self._tracker.learn(frame.image, box)
            where.move_to(frame, box, fix)
            self._sweep = None
            return self._where.estimate(match.score)
        self._held = False
        status = Status.SEARCHING if missing < LOST_AFTER else Status.LOST
        if near and frame.surroundings and place is not None:
            hidden = frame.surroundings.cover(near, place) > 0.2
        else:
            hidden = near is not None and missing < OCCLUDED_FOR
        return Estimate(
            Status.OCCLUDED if hidden and missing < LOST_AFTER else status, score=match.score
        )

    def _find_again(self, frame: Frame, match: Match, possible: bool) -> Match | None:
        """People are found again by surveys, unless they were gone for only a moment."""
        missing = frame.time - self._where.time
        if self._is_person and missing > OCCLUDED_FOR:
            return None
        if (
            match.score >= SURE
            and possible
            and self._recognises(self._describe(frame, match.box), LIKE)
        ):
            return match
        if self._is_person:
            return None
        self._sweep = self._sweep or Sweep(self._tracker, self._where.box, frame.image.shape)
        found = self._sweep.look(frame.image)
        if (
            found
            and found.score >= 0.9
            and self._recognises(self._describe(frame, found.box), VERY_LIKE)
        ):
            return found
        return None

    def _recognises(self, looks: Array, least: float) -> bool:
        return self._gallery.likeness(looks) >= max(least, self._bystanders.rival(looks) + MARGIN)

    def _consider(self, survey: Survey) -> None:
        self.people, time = survey.people, survey.frame.time
        own = self._identify(survey, survey.box) if survey.box else None
        self._detections += own is not None and own.box.overlap(survey.box or own.box) > 0.5
        self._is_person |= self._detections >= 3 and self._surveys <= 10
        trusted = survey.box is not None and self._verify(survey, survey.box, own)
        others = [person for person in survey.people if not (trusted and person is own)]
        tracks = self._bystanders.update(others, time)
        if trusted and survey.box:
            for track in tracks:
                shared = track.person.box.intersection(survey.box).area
                apart = shared < 0.4 * min(track.person.box.area, survey.box.area)
                track.together += (
                    apart and not self._doubts and (own is not None or not self._is_person)
                )
            return
        if self._held or not self._is_person:
            return
        ranked = []
        for track in tracks:
            person = track.person
            alike = self._gallery.likeness(person.looks)
            surprise = self._where.surprise(time, person.box, person.fix)
            nearby = surprise <= 1 and time - self._where.time < 3
            could_be = self._recognises(person.looks, LIKE if nearby else VERY_LIKE)
            could_be &= not track.is_stranger and not (person.fix is not None and surprise > 2.5)
            track.resemblances = track.resemblances + 1 if could_be else 0
            if could_be:
                ranked.append(
                    (alike + 0.1 * nearby, track.resemblances >= (1 if nearby else 3), track)
                )
        ranked.sort(key=lambda item: -item[0])
        if ranked and ranked[0][1] and (len(ranked) == 1 or ranked[0][0] - ranked[1][0] > MARGIN):
            self._bystanders.remove(ranked[0][2])
            self._resume(survey.frame, ranked[0][2].person, ranked[0][2].motion)

    def _resume(self, frame: Frame, person: Person, motion: Motion | None) -> None:
        self._where = Whereabouts(frame, person.box)
        self._where.motion = motion
        self._tracker.refresh(frame.image, person.box)
        self._held, self._doubts = True, 0

    def _identify(self, survey: Survey, box: Box) -> Person | None:
        """The detection that is the one in `box`."""
        time, place = survey.frame.time, self._where.place(survey.frame.time)

        def fit(person: Person) -> float:
            overlap = person.box.overlap(box)
            fix = survey.frame.locate(person.box, place, standing=True) if overlap > 0.3 else None
            if overlap <= 0.3 or (fix and self._where.surprise(time, person.box, fix) > 1):
                return 0.0
            return overlap + self._gallery.likeness(person.looks)

        best = max(survey.people, key=fit, default=None)
        return best if best and fit(best) > 0 else None

    def _verify(self, survey: Survey, box: Box, own: Person | None) -> bool:
        """Whether the held box is still the target. If so, learn from it and correct it."""
        assert survey.looks is not None
        views = [survey.looks, own.looks] if own and self._is_person else [survey.looks]
        looks = max(views, key=self._gallery.likeness)
        alike, rival = self._gallery.likeness(looks), self._bystanders.rival(looks)
        if self._is_person:
            doubtful = alike < (UNLIKE if own else LIKE) or rival > alike + MARGIN
        else:
            doubtful = alike < UNLIKE - 0.2
        self._doubts = self._doubts + 1 if doubtful else 0
        if self._doubts >= 2:
            self._held = False
            return False
        crowded = any(
            p is not own and p.box.intersection(box).area > 0.25 * box.area for p in survey.people
        )
        if not doubtful and not crowded and (own or not self._is_person):
            self._gallery.add(views[-1])
        if own and self._is_person and self._held and not doubtful:
            change = CORRECTION * np.subtract(own.box, box)
            self._where.box = sane(
                Box(*(self._where.box + change).tolist()), survey.frame.image.shape
            )
        return True
