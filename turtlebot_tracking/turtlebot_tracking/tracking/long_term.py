"""Keeping one target: GOTURN on every frame, checked and corrected by detection and identity."""

import math
from functools import partial

import numpy as np

from tracking_models.arrays import Array
from tracking_models.boxes import Box
from turtlebot_tracking.tracking.bystanders import Bystander, Bystanders
from turtlebot_tracking.tracking.evidence import LIKE, evidence
from turtlebot_tracking.tracking.frames import Frame, Person
from turtlebot_tracking.tracking.framing import Framing
from turtlebot_tracking.tracking.gallery import Gallery
from turtlebot_tracking.tracking.short_term import Match, ShortTermTracker, sane
from turtlebot_tracking.tracking.states import Estimate, Status
from turtlebot_tracking.tracking.survey import Errand, Survey, Surveyor
from turtlebot_tracking.tracking.sweep import Sweep
from turtlebot_tracking.tracking.whereabouts import Whereabouts

HOLD, SURE, CERTAIN = 0.25, 0.8, 0.9  # GOTURN's confidence
TURNING = 0.55  # the confidence from which an object's looks are learnt
UNLIKE = 0.5  # likeness to the target's gallery
DOUBT, RESUME, ADOPT = 0.0, 1.5, 3.0  # evidence
MARGIN = 0.04  # of likeness, by which a missing target must beat every stranger
CONFIRMED = 2.0  # evidence, from which a view is learnt
FADING = 0.9  # of a candidate's evidence, from one survey to the next
SPOT_ON = 0.4  # of the distance that the target could have strayed
NEARBY_FOR = 3.0  # s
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
        """Unless `is_person`, detections decide whether the target is one."""
        self._tracker, self._surveyor, self._errand = tracker, surveyor, errand
        tracker.start(frame.image, box)
        self._where = Whereabouts(frame, box, standing=is_person)
        self._gallery = Gallery(self._describe(frame, box), size=30)
        self._framing = Framing(drawn=not is_person)
        self._bystanders = Bystanders()
        self._sweep: Sweep | None = None
        self._held, self._confirmed = True, False
        self._is_person, self._score = is_person, 1.0
        self._surveys = self._checks = self._detections = self._doubts = 0
        self._began, self._surveyed = frame.time, -math.inf

    def update(self, frame: Frame) -> Estimate:
        survey = self._errand.collect(frame.time)
        if survey and survey.frame.time >= self._began:
            self._consider(survey)
        estimate = self._track(frame)
        if not self._errand.busy and frame.time - self._surveyed >= SURVEY_EVERY:
            self._surveyed = frame.time
            self._surveys, self._score = self._surveys + 1, estimate.score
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
            self._held, self._doubts = found is not None, 0
        if self._held and match.score >= HOLD and possible:
            box = match.box
            if match.score < SURE and near:
                box = sane(Box.around(*box.centre, near.w, near.h), frame.image.shape)
            # No detector will find an object again, so it is followed as its looks change.
            eager = not self._is_person and self._checks > 10 and self._detections < 2
            if self._confirmed or (
                match.score >= (TURNING if eager else CERTAIN) and not self._doubts
            ):
                self._tracker.learn(frame.image, box, eager=eager)
            where.move_to(frame, box, fix)
            self._sweep = None
            return self._where.estimate(match.score)
        self._held = self._confirmed = False
        status = Status.SEARCHING if missing < LOST_AFTER else Status.LOST
        if near and frame.surroundings and place is not None:
            hidden = frame.surroundings.cover(near, place) > 0.2
        else:
            hidden = near is not None and missing < OCCLUDED_FOR
        return Estimate(
            Status.OCCLUDED if hidden and missing < LOST_AFTER else status, score=match.score
        )

    def _find_again(self, frame: Frame, match: Match, possible: bool) -> Match | None:
        """Where it was expected, or for an object anywhere. Surveys find people elsewhere."""
        recent = self._is_recent(frame, frame.surroundings is not None)
        if match.score >= HOLD and possible and (recent or not self._is_person):
            looks = self._describe(frame, match.box)
            if self._weigh(looks, match.score, nearby=True) > RESUME:
                return match
        if self._is_person:
            return None
        self._sweep = self._sweep or Sweep(self._tracker, self._where.box, frame.image.shape)
        found = self._sweep.look(frame.image)
        if found and found.score >= CERTAIN:
            looks = self._describe(frame, found.box)
            return found if self._weigh(looks, found.score, nearby=False) > 0 else None
        return None

    def _is_recent(self, frame: Frame, ranged: bool) -> bool:
        """Whether the last place still says much. At the image's edge it does not."""
        box = self._where.box
        leaving = box.x < 0.25 * box.w or frame.image.shape[1] - box.right < 0.25 * box.w
        return frame.time - self._where.time < (NEARBY_FOR if ranged or not leaving else 0.3)

    def _weigh(self, looks: Array, score: float, *, nearby: bool) -> float:
        likeness, rival = self._gallery.likeness(looks), self._bystanders.rival(looks)
        rival += 0.0 if self._held else MARGIN
        return evidence(likeness=likeness, rival=rival, score=score, nearby=nearby)

    def _consider(self, survey: Survey) -> None:
        box = survey.box
        own = self._identify(survey, box) if box else None
        if box:
            self._checks += 1
            if own and own.box.overlap(box) > 0.5:  # faces and animals give weak, square boxes
                self._detections += box.h > 1.3 * box.w or own.score > 0.6
            self._is_person |= self._detections >= max(3, self._checks / 3)
        trusted = box is not None and self._verify(survey, box, own)
        others = [person for person in survey.people if not (trusted and person is own)]
        tracks = self._bystanders.update(
            others, survey.frame.time, None if trusted else self._gallery
        )
        if box and trusted and not self._doubts and (own or not self._is_person):
            for track in tracks:
                shared = track.person.box.intersection(box).area
                if shared < 0.4 * min(track.person.box.area, box.area):
                    track.seen_apart()
        elif self._is_person and not self._held:
            self._search_among([track for track in tracks if not track.is_stranger], survey.frame)

    def _search_among(self, tracks: list[Bystander], frame: Frame) -> None:
        """Evidence adds up over sightings, and must leave every other candidate well behind."""
        tracks = sorted(tracks, key=lambda track: -self._gallery.likeness(track.person.looks))
        for rank, track in enumerate(tracks):
            person, weight = track.person, -1.0
            if self._where.is_out_of_reach(frame.time, person.box, person.fix):
                # With depth, it may be part of the target, ranged through the gap between legs.
                if not (person.fix and self._gallery.likeness(person.looks) > LIKE):
                    track.seen_apart()
            elif rank < 2 and self._gallery.likeness(person.looks) > UNLIKE:
                weight = self._weigh_candidate(person, frame)
            track.evidence = max(FADING * track.evidence + weight, 0.0)
        tracks.sort(key=lambda track: -track.evidence)
        best, second, *_ = [track.evidence for track in tracks] + [0.0, 0.0]
        if best >= ADOPT and second < best / 2:
            self._bystanders.remove(tracks[0])
            self._where = Whereabouts(frame, tracks[0].person.box)
            self._where.motion = tracks[0].motion
            self._tracker.refresh(frame.image, tracks[0].person.box)
            self._held, self._doubts = True, 0

    def _weigh_candidate(self, person: Person, frame: Frame) -> float:
        surprise = self._where.surprise(frame.time, person.box, person.fix)
        nearby = surprise <= 1 and self._is_recent(frame, person.fix is not None)
        if frame.surroundings and self._where.motion and self._is_recent(frame, ranged=True):
            if person.fix is None:  # it was ranged a moment ago, so this is a fragment
                return 0.0
            # Whoever hid the target is nearby too, so one who looks like them must be spot on.
            if self._bystanders.rival(person.looks) > self._gallery.likeness(person.looks) - MARGIN:
                nearby = surprise <= SPOT_ON
        score = self._tracker.look(frame.image, person.box).score
        return min(self._weigh(person.looks, score, nearby=nearby), ADOPT - 0.1 * (not nearby))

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
        if self._is_person:
            weight = max(self._weigh(looks, self._score, nearby=True) for looks in views)
        else:
            # The identity network knows only people, so it can say only that this is one.
            rival, own_likeness = (
                self._bystanders.rival(survey.looks),
                self._gallery.likeness(survey.looks),
            )
            weight = DOUBT - 1 if rival > max(LIKE, own_likeness + 2 * MARGIN) else CONFIRMED
        self._doubts = self._doubts + 1 if weight < DOUBT else 0
        self._held &= self._doubts < 2
        others = (person.box for person in survey.people if person is not own)
        crowded = any(other.intersection(box).area > 0.25 * box.area for other in others)
        crowded |= own is not None and self._bystanders.may_be_merged_with(own, survey.frame.time)
        # Someone who passes in front is learnt in small steps unless every view is held to this.
        distinct = self._gallery.likeness(views[-1]) > self._bystanders.rival(views[-1])
        clean = weight >= CONFIRMED and distinct and not crowded
        self._confirmed = clean and self._is_person and own is not None
        if self._confirmed or (clean and not self._is_person):
            self._gallery.add(views[-1])
        fits = own and (self._is_person or own.box.overlap(box) > 0.6)
        if own and fits and self._held and not (self._doubts or crowded):
            corrected = np.add(self._where.box, self._framing.correction(box, own.box))
            self._where.box = sane(Box(*corrected.tolist()), survey.frame.image.shape)
        return self._doubts < 2
