"""A track for everyone in view, matched to detections by optimal assignment on one likelihood."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

from tracking_models.gallery import Similarity, similarities
from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.sensing.legs import LegSettings, PlacedScan
from turtlebot_tracking.tracking.frames import Detections, Person
from turtlebot_tracking.tracking.people import fusion
from turtlebot_tracking.tracking.people.association import best_assignment, outcomes
from turtlebot_tracking.tracking.people.leg_tracks import LegTracks
from turtlebot_tracking.tracking.people.track import Track
from turtlebot_tracking.tracking.settings import PeopleSettings


class Match(NamedTuple):
    track: Track
    margin: float  # log odds by which the best assignment without this pair falls short
    is_clean: bool  # a confident detection that overlaps nobody, and is where it should be


class Tracks:
    def __init__(
        self, settings: PeopleSettings, similarity: Similarity, legs: LegSettings | None = None
    ) -> None:
        self._settings, self.similarity = settings, similarity
        self.new_id = count(1).__next__
        self.live: list[Track] = []
        self.legs = LegTracks(legs or LegSettings(), self.new_id)
        self.followed: Track | None = None  # by GOTURN
        self._odds: dict[Track, Array] = {}  # of the latest matches, for each track before them
        self._seen: list[Track] = []

    def start(self, time: float, person: Person) -> Track:
        self.live.append(Track(self.new_id(), time, person, self._settings))
        return self.live[-1]

    def places_beside(self, track: Track, time: float) -> list[Array]:
        """Where everyone else is expected, of those who were ranged lately."""
        floors = (other.on_floor for other in self.live if other is not track)
        return [floor.expected(time) for floor in floors if floor and floor.is_fresh(time)]

    def add_scan(self, placed: PlacedScan) -> None:
        self.legs.update(placed)
        fusion.carry(placed.time, self.live, self.legs.live)

    def update(self, found: Detections) -> list[Match]:
        """The tracks that were seen in this frame, new ones included."""
        time, people, settings = found.frame.time, found.people, self._settings
        self.live = [t for t in self.live if abs(time - t.sensed_at) <= settings.track_timeout]
        for track in self.live:
            track.move(found.shift)
        odds, alike = self._likelihoods(time, people)
        before, seen = list(self.live), self._continue(found, odds, alike)
        for column, person in sorted(enumerate(people), key=lambda item: item[1].box.centre):
            if column not in seen and self._starts_track(person):
                seen[column] = self.start(time, person), math.inf
        self._odds = dict(zip(before, odds[:, list(seen)], strict=True))
        self._seen = [track for track, _ in seen.values()]
        if self.legs.live:
            around = found.frame.surroundings  # without it nobody is ranged, and no pose is read
            robot = around.pose if around else Pose()
            fusion.link(time, robot, self.live, self._seen, self.legs.live, settings)
        matches = [Match(t, margin, self._is_clean(t, time)) for t, margin in seen.values()]
        for track, margin, is_clean in matches:
            if track.person.confidence is not None:
                self.followed = track
            if is_clean and math.isfinite(margin):  # a new track began with this view
                track.gallery.add(track.person.embedding)
        return matches

    def successors(self, track: Track) -> dict[Track, float]:
        """The probabilities that its person is each of the latest matches; the rest is of none."""
        if track not in self._odds:
            return {}
        chances = outcomes(np.array(list(self._odds.values())), list(self._odds).index(track))
        return dict(zip(self._seen, chances.tolist(), strict=False))

    def _starts_track(self, person: Person) -> bool:
        if person.is_detected:
            return person.score >= self._settings.sure_score
        is_trusted = (person.confidence or 0) >= self._settings.learn_score
        return is_trusted and self.followed not in self.live

    def _likelihoods(self, time: float, people: list[Person]) -> tuple[Array, Array]:
        """(tracks, people): the log odds that a detection is of a track, and their similarity."""
        if not (self.live and people):
            return (np.zeros((len(self.live), len(people))),) * 2
        embeddings, settings = np.stack([person.embedding for person in people]), self._settings
        # Not the last view: by that, a track slides step by step on to whoever walks in front.
        alike = similarities([track.gallery for track in self.live], embeddings, self.similarity)
        # Somebody whose views have all been very alike does not suddenly look different.
        least = [
            [max(settings.same_person, t.constancy - settings.largest_change)] for t in self.live
        ]
        scores = np.array([person.score for person in people])
        looks = (
            (alike - least) / settings.similarity_unit * (scores / settings.sure_score).clip(0, 1)
        )
        return self._places(time, people) + looks + 1e-3 * scores, alike  # scores settle ties

    def _places(self, time: float, people: list[Person]) -> Array:
        """GOTURN follows a box through turns that no filter in the image does."""
        places, settings = np.array([t.position(time, people) for t in self.live]), self._settings
        for column, person in enumerate(people):
            if person.confidence is None:
                continue
            filtered = places[:, column].copy()
            if not person.is_detected:
                places[:, column] = -math.inf
            if self.followed and self.followed in self.live:
                row = self.live.index(self.followed)
                is_ranged = self.followed.on_floor and person.fixes
                place = filtered[row] if is_ranged else max(filtered[row], 0)
                odds = place + settings.goturn_odds(person.confidence, settings.hold_score)
                # A box that only GOTURN holds yields to a detection that fits.
                most = math.inf if person.is_detected else min(odds - place, settings.adoption)
                places[row, column] = min(odds, most)
        return places

    def _continue(
        self, found: Detections, odds: Array, alike: Array
    ) -> dict[int, tuple[Track, float]]:
        """The track and the margin for each detection that continues one."""
        (total, pairs), settings, seen = best_assignment(odds), self._settings, {}
        is_weak = np.array([0 < one.score < settings.sure_score for one in found.people], bool)
        # A weak box that no track wants is a second one round somebody, and no rival to the first.
        is_spare = np.array([one.score < settings.sure_score for one in found.people], bool)
        is_spare[[column for _, column in pairs]] = False
        for row, column in pairs:
            # A weak detection that hardly fits is more likely a false one than anybody.
            if is_weak[column] and odds[row, column] < settings.doubt:
                continue
            without = np.where(is_spare, 0, odds)
            without[row, column] = 0
            track, margin = self.live[row], total - best_assignment(without)[0]
            seen[column] = track, margin
            track.constancy += (alike[row, column] - track.constancy) / settings.track_views
            others = self.places_beside(track, found.frame.time)
            person = found.people[column]
            track.update(found.frame, person, others, is_doubtful=margin < settings.doubt)
        return seen

    def _is_clean(self, track: Track, time: float) -> bool:
        settings, box = self._settings, track.person.box
        others = (t.person for t in self._seen if t is not track and t.person.is_detected)
        covered = sum(box.intersection(other.box).area for other in others)
        is_clear = (
            track.person.score >= settings.sure_score and covered < settings.overlap * box.area
        )
        return is_clear and not (track.has_jumped or self._hides_somebody(track, time))

    def _hides_somebody(self, track: Track, time: float) -> bool:
        """Two people who are close together are often found as one, and that view is of neither."""
        if not (floor := track.on_floor):
            return False
        missing = (t.on_floor for t in self.live if t not in self._seen and t.sightings > 2)
        reach = self._settings.elbow_room + self._settings.gate
        return any(one and math.dist(one.expected(time), floor.place) < reach for one in missing)
