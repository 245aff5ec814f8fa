"""A track for everyone in view, matched to detections by optimal assignment on one likelihood."""

import math
from itertools import count
from typing import NamedTuple

import lap  # SciPy's solver would add 45 MB to the node
import numpy as np

from tracking_util.arrays import Array
from tracking_util.boxes import Box
from turtlebot_tracking.sensing.motion import Motion, log_odds
from turtlebot_tracking.sensing.ranging import Fix
from turtlebot_tracking.tracking.frames import Detections, Frame, Person
from turtlebot_tracking.tracking.gallery import Gallery, Similarity, similarities
from turtlebot_tracking.tracking.settings import PeopleSettings

VIEWS = 8  # in a track's gallery
OVERLAP = 0.3  # of a box, from which it also shows somebody else
ELBOW_ROOM, SAME_PERSON = 0.5, 0.3  # m between two people, and between two tracks of one
SHARED_BOX = 0.8  # m between two people who may be found as one
PULL = 0.1  # m
JUMP = 3.0  # times the error of a place
FIRM = 3  # measurements; the first of somebody who comes into view are often of the wall behind
REFIX = 1.0  # s without a fitting layer of depth, after which the place on the floor starts anew
STEADIEST = 0.95  # similarity; more shows only that the person has not moved
STRONGEST = 6.0  # log odds that one embedding can give
HEIGHT_GAIN = 0.4  # share of a new box in the height of its track


def _pixels_per_metre(box: Box) -> float:
    """A person's box, whole or cut off at the waist, covers about a square metre."""
    return math.sqrt(box.area)


def appearance(alike: Array, rivals: float | Array, settings: PeopleSettings) -> Array:
    """The log odds that views are of this person, and not of whoever is as similar as `rivals`."""
    return np.clip((alike - rivals) / settings.similarity_unit, -STRONGEST, STRONGEST)


def is_anothers(fix: Fix, expected: Array, others: list[Array]) -> bool:
    """Whether somebody who passes in front has drawn a place from `expected` towards their own."""
    gaps = ((math.dist(fix.place, other), math.dist(expected, other)) for other in others)
    return any(
        taken < min(ELBOW_ROOM, apart - PULL) and apart > SAME_PERSON for taken, apart in gaps
    )


def is_in_front(fix: Fix, motion: Motion, frame: Frame) -> bool:
    """Whether the range has jumped nearer than anybody walks, as it does to a door's frame."""
    if not (frame.surroundings and fix.exact and frame.time - motion.time < REFIX):
        return False
    pose = frame.surroundings.pose
    nearer = pose.polar(motion.expected(frame.time))[0] - pose.polar(fix.place)[0]
    return motion.measurements >= FIRM and nearer > JUMP * motion.noise


def is_hidden(fix: Fix, motion: Motion, frame: Frame, others: list[Array]) -> bool:
    """Whether the place is rather that of what hides the person."""
    return is_in_front(fix, motion, frame) or is_anothers(fix, motion.expected(frame.time), others)


class Track:
    def __init__(self, number: int, time: float, person: Person, settings: PeopleSettings) -> None:
        self.id, self.person, self.seen_at, self._settings = number, person, time, settings
        self._height = person.box.h  # smoothed, since one box may hold half a person, or two
        self.gallery = Gallery(person.embedding, VIEWS)
        self.sightings, self.shift = 1, np.zeros(2)  # px that the camera has moved their box
        centre = np.array(person.box.centre)
        self.in_image = Motion(time, centre, settings.position_noise, settings.agility)
        self.in_image.scale = _pixels_per_metre(person.box)
        self.on_floor = self._motion(time, person.fixes[0]) if person.fixes else None
        self.constancy = settings.same_person  # how similar their views have lately been
        self.has_jumped = False  # on the floor, in its latest sighting

    def _motion(self, time: float, fix: Fix) -> Motion:
        noise = fix.error(self._settings.position_noise)
        return Motion(time, fix.place, noise, self._settings.agility)

    def _floor_odds(self, time: float, motion: Motion, person: Person) -> float:
        """A box may hold several layers of depth; the larger ones are more likely the person."""
        noise = self._settings.position_noise
        return max(
            float(motion.likelihood(time, fix.place, fix.error(noise))) + math.log(fix.share)
            for fix in person.fixes
        )

    def position(self, time: float, people: list[Person]) -> Array:
        """Log odds from where they are: on the floor where there is depth, else in the image."""
        settings, boxes = self._settings, np.array([person.box for person in people])
        ranged = np.array([bool(self.on_floor and person.fixes) for person in people])
        odds = np.empty(len(people))
        if self.on_floor:
            motion = self.on_floor
            odds[ranged] = [self._floor_odds(time, motion, one) for one in people if one.fixes]
        if not ranged.all():
            centres = boxes[~ranged, :2] + boxes[~ranged, 2:] / 2
            odds[~ranged] = self.in_image.likelihood(time, centres, settings.position_noise)
        spread = settings.height_noise * (1 + time - self.seen_at)
        return odds + log_odds((np.log(boxes[:, 3] / self._height) / spread) ** 2, 1)

    def move(self, shift: Array) -> None:
        """With the picture, as the camera moves."""
        self.in_image.shift(shift)
        self.shift = self.shift + shift

    def update(
        self, frame: Frame, person: Person, others: list[Array], *, is_doubtful: bool
    ) -> None:
        """A doubtful match may be of somebody just in front, so the floor's filter ignores it."""
        time, noise, motion = frame.time, self._settings.position_noise, self.on_floor
        self.shift, self.has_jumped = np.zeros(2), False
        self._height *= (person.box.h / self._height) ** HEIGHT_GAIN
        self.in_image.update(time, np.array(person.box.centre), noise)
        self.in_image.scale = _pixels_per_metre(person.box)
        self.person, self.seen_at, self.sightings = person, time, self.sightings + 1
        is_fresh = motion is not None and time - motion.time <= REFIX
        if (is_doubtful and is_fresh) or not (frame.surroundings and person.fixes):
            return
        fix = motion and frame.surroundings.locate(person.box, motion.expected(time), standing=True)
        if motion and fix and is_hidden(fix, motion, frame, others):
            return
        if motion and fix and motion.likelihood(time, fix.place, fix.error(noise)) > 0:
            motion.update(time, fix.place, fix.error(noise))
        elif not (motion and is_fresh and motion.measurements >= FIRM):
            self.on_floor = self._motion(time, person.fixes[0])
        else:
            self.has_jumped = True


class Match(NamedTuple):
    track: Track
    margin: float  # log odds by which the best assignment without this pair falls short
    is_clean: bool  # a confident detection that overlaps nobody, and is where it should be


def _best_total(odds: Array) -> tuple[float, list[tuple[int, int]]]:
    """A track may go unseen, and a detection may be new, at odds of zero."""
    columns = lap.lapjv(-np.maximum(odds, 0), extend_cost=True)[1].tolist() if odds.size else []
    pairs = [pair for pair in enumerate(columns) if pair[1] >= 0 and odds[pair] > 0]
    return sum(odds[pair] for pair in pairs), pairs


class Tracks:
    def __init__(self, settings: PeopleSettings, similarity: Similarity) -> None:
        self._settings, self.similarity = settings, similarity
        self.new_id = count(1).__next__
        self.live: list[Track] = []

    def start(self, time: float, person: Person) -> Track:
        self.live.append(Track(self.new_id(), time, person, self._settings))
        return self.live[-1]

    def places_beside(self, track: Track, time: float) -> list[Array]:
        """Where everyone else is expected, of those who were ranged lately."""
        motions = (other.on_floor for other in self.live if other is not track)
        return [
            motion.expected(time) for motion in motions if motion and time - motion.time < REFIX
        ]

    def _likelihoods(self, time: float, people: list[Person]) -> tuple[Array, Array]:
        """(tracks, people): the log odds that a detection is of a track, and their similarity."""
        if not self.live:
            return np.zeros((0, len(people))), np.zeros(0)
        embeddings, settings = np.stack([person.embedding for person in people]), self._settings
        # Not the last view: by that, a track slides step by step on to whoever walks in front.
        alike = similarities([track.gallery for track in self.live], embeddings, self.similarity)
        positions = np.array([track.position(time, people) for track in self.live])
        positions += 1e-3 * np.array([person.score for person in people])  # to settle ties
        # Somebody whose views have all been very alike does not suddenly look different.
        rivals = [
            max(settings.same_person, t.constancy - settings.largest_change) for t in self.live
        ]
        return positions + appearance(alike, np.array(rivals)[:, None], settings), alike

    def update(self, found: Detections) -> list[Match]:
        """The tracks that were seen in this frame, new ones included."""
        time, people, settings = found.frame.time, found.people, self._settings
        self.live = [t for t in self.live if abs(time - t.seen_at) <= settings.track_timeout]
        for track in self.live:
            track.move(found.shift)
        seen = self._continue(found) if people else {}
        for column, person in sorted(enumerate(people), key=lambda item: item[1].box.centre):
            if column not in seen and person.score >= settings.sure_score:
                seen[column] = self.start(time, person), math.inf
        boxes = [track.person.box for track, _ in seen.values()]
        matches = []
        for track, margin in seen.values():
            box = track.person.box
            covered = sum(box.intersection(other).area for other in boxes if other is not box)
            is_clean = track.person.score >= settings.sure_score and covered < OVERLAP * box.area
            is_clean &= not (track.has_jumped or self._hides_somebody(track, seen, time))
            if is_clean and math.isfinite(margin):  # a new track began with this view
                track.gallery.add(track.person.embedding)
            matches.append(Match(track, margin, is_clean))
        return matches

    def _hides_somebody(
        self, track: Track, seen: dict[int, tuple[Track, float]], time: float
    ) -> bool:
        """Two people who are close together are often found as one, and that view is of neither."""
        if not (motion := track.on_floor):
            return False
        found = {other for other, _ in seen.values()}
        missing = (
            other.on_floor for other in self.live if other not in found and other.sightings > 2
        )
        return any(
            other and math.dist(other.expected(time), motion.place) < SHARED_BOX
            for other in missing
        )

    def _continue(self, found: Detections) -> dict[int, tuple[Track, float]]:
        """The track and the margin for each detection that continues one."""
        (odds, alike), settings = self._likelihoods(found.frame.time, found.people), self._settings
        (total, pairs), seen = _best_total(odds), {}
        # A weak box that no track wants is a second one round somebody, and no rival to the first.
        is_spare = np.array([person.score < settings.sure_score for person in found.people])
        is_spare[[column for _, column in pairs]] = False
        for row, column in pairs:
            without = odds * ~is_spare
            without[row, column] = 0
            track, person = self.live[row], found.people[column]
            margin = total - _best_total(without)[0]
            # A weak detection that hardly fits is more likely a false one than anybody.
            if person.score >= settings.sure_score or odds[row, column] >= settings.doubt:
                seen[column] = track, margin
                track.constancy += (min(alike[row, column], STEADIEST) - track.constancy) / VIEWS
                others = self.places_beside(track, found.frame.time)
                track.update(found.frame, person, others, is_doubtful=margin < settings.doubt)
        return seen
