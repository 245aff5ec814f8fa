"""Which track is the target."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.sensing.ranging import AT_TOP, STATURE
from turtlebot_tracking.tracking.frames import Detections, Frame, Person
from turtlebot_tracking.tracking.gallery import Gallery, similarities
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.tracks import (
    OVERLAP,
    STEADIEST,
    VIEWS,
    Match,
    Track,
    Tracks,
    appearance,
)

MOST_STRANGERS = 16  # those seen longest ago are forgotten
RECENT = 100  # sightings
CLEAR = 0.7  # the detector's usual score for somebody in clear view
APART, RUNNING = 1.0, 2.0  # m and m/s
RETURNING = 0.75  # of the largest change, for a track that does not continue the target's
TELLING = 1.0  # m of a person from the floor up, below which their appearance says less
FILLING = 0.75  # of the image's height; the box of somebody so near may stop short of its top
TROUSERS = 0.13  # by which the similarity of two people rises as less and less of them shows


def _metres_shown(frame: Frame, person: Person) -> float:
    """Without depth it is not known. With depth but no range, a box that is cut off is near."""
    if (around := frame.surroundings) is None:
        return STATURE
    box, height = person.box, len(frame.image)
    if box.y > AT_TOP * height and box.h <= FILLING * height:
        return STATURE
    if not person.fixes:
        return TELLING / 2
    reach = around.pose.polar(person.fixes[0].place)[0]
    return min(box.h / (around.intrinsics.fy * height) * reach, STATURE)


class Identity:
    """Each track has log odds of being the target.

    They grow with each sighting that looks more like the target than like anybody who was ever
    seen beside the target. They can be no higher than the margin of the track's last match.
    """

    def __init__(self, tracks: Tracks, target: Track, settings: PeopleSettings) -> None:
        self._tracks, self.target, self._settings = tracks, target, settings
        self._similarities = partial(similarities, similarity=tracks.similarity)
        self._gallery = Gallery(target.person.embedding, settings.gallery_size)
        self._strangers: dict[Track, Gallery] = {}
        self._resemblances: dict[Track, float] = {}  # of each stranger to the target
        self._constancy: deque[float] = deque(maxlen=RECENT)  # of the target to their own gallery
        self._seen_at = target.seen_at
        self._odds = {target: settings.certainty}
        self._sure_fix: tuple[float, Array] | None = None  # when and where they surely were

    @property
    def is_sure(self) -> bool:
        return self._odds[self.target] > self._settings.doubt

    @property
    def probabilities(self) -> dict[int, float]:
        """By id, for each track by itself."""
        return {track.id: 1 / (1 + math.exp(-odds)) for track, odds in self._odds.items()}

    @property
    def _usual(self) -> float:
        """How similar the target's views have been to their gallery; 0 before there are any."""
        return float(np.median(self._constancy or [0]))

    def others_places(self, time: float) -> list[Array]:
        return self._tracks.places_beside(self.target, time)

    def shows_target(self, track: Track) -> bool:
        return self._similarity(track) >= self._settings.returning_person

    def _similarity(self, track: Track) -> float:
        return self._similarities([self._gallery], track.person.embedding[None]).item()

    def update(
        self,
        found: Detections,
        matches: list[Match],
        verify: Callable[[Track], float] | None = None,
    ) -> Match | None:
        """The target's match, if it was seen and is not in doubt.

        `verify` gives GOTURN's confidence, from 0 to 1, that a track's sighting is the target.
        """
        self._odds = {
            t: o for t, o in self._odds.items() if t in self._tracks.live or t is self.target
        }
        if self.target not in self._tracks.live:
            self.target.move(found.shift)
        if not matches:
            return None
        evidence = self._weigh(found.frame, matches, verify)
        for track, _, is_clean in matches:
            if track is not self.target and self._is_out_of_reach(found.frame, track):
                self._rule_out(track, is_clean=is_clean)
        self._adopt(matches)
        own = next((match for match in matches if match.track is self.target), None)
        if own is None or not self.is_sure:
            return None
        self._seen_at = found.frame.time
        self._constancy.append(min(self._similarity(own.track), STEADIEST))
        # A view that is learnt in error vouches for the next, so it must be clear by itself.
        is_clear = evidence[matches.index(own)] > self._settings.doubt
        if is_clear and self._odds[self.target] >= self._settings.adoption:
            self.learn(own, matches)
            if fixes := own.track.person.fixes:
                self._sure_fix = found.frame.time, fixes[0].place
        return own

    def _is_out_of_reach(self, frame: Frame, track: Track) -> bool:
        """Whether the target cannot have got there. By bearing, since a range may be far off."""
        if not (self._sure_fix and frame.surroundings and track.person.fixes):
            return False
        (time, place), pose = self._sure_fix, frame.surroundings.pose
        there, here = (complex(*pose.to_local(at)) for at in (place, track.person.fixes[0].place))
        aside = min(abs(there), abs(here)) * abs(there / abs(there) - here / abs(here))
        return aside > APART + RUNNING * (frame.time - time)

    def _weigh(
        self, frame: Frame, matches: list[Match], verify: Callable[[Track], float] | None
    ) -> Array:
        """Returns the evidence of each sighting's appearance."""
        settings, time = self._settings, frame.time
        embeddings = np.stack([match.track.person.embedding for match in matches])
        own = self._similarities([self._gallery], embeddings)[0]
        shown = np.array([_metres_shown(frame, match.track.person) for match in matches])
        unbroken = time - self._seen_at <= settings.support_timeout
        continues = np.array([unbroken and match.track is self.target for match in matches])
        newcomer = np.where(continues, settings.same_person, self._newcomers(shown))
        # A target whose views have all been very alike does not suddenly look different.
        changes = np.full(len(matches), settings.largest_change)
        if frame.surroundings:  # without depth, whoever shares a box spoils many a true view
            changes[~continues] *= RETURNING
        newcomer = np.maximum(newcomer, self._usual - changes)
        evidence = appearance(own, np.maximum(self._rivals(embeddings, own), newcomer), settings)
        # A weak detection is a poor box, or a hidden person, and its embedding says less.
        evidence *= [min(match.track.person.score / CLEAR, 1) ** 2 for match in matches]
        self._challenge(frame, matches, own, evidence)
        # GOTURN makes other mistakes than the embedder, so it has a say on the likeliest sighting.
        likeliest = int(np.argmax(evidence + settings.certainty * continues))
        if verify and (continues[likeliest] or evidence[likeliest] > 0):
            evidence[likeliest] += settings.goturn_weight * (
                2 * verify(matches[likeliest].track) - 1
            )
        telling = np.where(continues, 1, np.minimum(shown / TELLING, 1) ** 2)
        for match, weight, share in zip(matches, evidence, telling, strict=True):
            self._add(time, match, float(weight * share), float(share))
        return evidence

    def _challenge(self, frame: Frame, matches: list[Match], own: Array, evidence: Array) -> None:
        """The target's track may have slid if it looks far worse than usual, or than another."""
        settings, usual = self._settings, self._usual or 1.0
        is_own = np.array([match.track is self.target for match in matches])
        is_rival = ~is_own & (evidence > settings.doubt) & (own > usual - settings.similarity_unit)
        best = own[is_rival].max(initial=-1.0)
        if (own[is_own] < best - settings.similarity_unit).any():
            self._odds[self.target] = min(self._odds[self.target], 0.0)
            evidence[is_own] = appearance(own[is_own], best, settings)
        # Without depth, whoever stands in front is not painted out, and poor views are common.
        elif frame.surroundings and (own[is_own] < self._usual - settings.largest_change).any():
            self._odds[self.target] = min(self._odds[self.target], 0.0)

    def _newcomers(self, shown: Array) -> Array:
        """How similar to the target a newcomer may be, of whom that many metres show.

        Where most people resemble the target, the next one will too. One look-alike says little.
        """
        usual = self._settings.returning_person
        here = float(np.median([usual, usual, *self._resemblances.values()]))
        return np.maximum(here, usual + TROUSERS * (1 - shown / STATURE))

    def _add(self, time: float, match: Match, evidence: float, telling: float) -> None:
        """Only being seen apart from the target makes somebody a certain stranger."""
        settings, track = self._settings, match.track
        if track is self.target:
            prior = min(self._odds[track], match.margin)
            odds = prior + evidence + telling * settings.continuity
        else:
            prior = self._prior(time, track)
            odds = prior + evidence - telling * settings.continuity
        # Too many people share their shins for those to bring the target back, however long seen.
        most = max(prior, telling * settings.certainty)
        self._odds[track] = min(max(odds, min(prior, -settings.adoption)), most)

    def _prior(self, time: float, track: Track) -> float:
        """Another track's odds before this sighting. Place alone never settles who it is."""
        settings, known = self._settings, self._odds.get(track)
        if known is not None and (known >= -settings.doubt or self.target not in self._tracks.live):
            return known
        reach = float(self.target.position(time, [track.person])[0])
        if known is None:  # could the target have got there?
            return min(max(reach, -settings.adoption), settings.doubt)
        # Two tracks that meet may exchange their people, so a stranger there is no longer certain.
        return -settings.doubt if reach > 0 else known

    def _rivals(self, embeddings: Array, own: Array) -> Array:
        """For each sighting, its similarity to the known stranger who it is most likely to be.

        A stranger who is evidently somewhere else in this frame is that much less of a rival.
        """
        alike = self._similarities(list(self._strangers.values()), embeddings)
        evident = (alike - np.maximum(own, self._settings.same_person)).clip(0)
        elsewhere = (evident[:, None] * (1 - np.eye(len(own)))).max(2)
        return (alike - elsewhere).max(0, initial=-1.0)

    def _adopt(self, matches: list[Match]) -> None:
        """A track that clearly leads takes over the target's id."""
        ranked = sorted(
            (match.track for match in matches), key=self._odds.__getitem__, reverse=True
        )
        best, second = ranked[0], max((self._odds[track] for track in ranked[1:]), default=0.0)
        if best is not self.target and self._odds[best] - max(second, 0) >= self._settings.adoption:
            self._odds[self.target] = min(self._odds[self.target], 0.0)
            best.id, self.target.id, self.target = self.target.id, self._tracks.new_id(), best

    def learn(self, own: Match, matches: list[Match]) -> None:
        """Whoever is seen apart from the target is a stranger."""
        if own.is_clean:
            self._gallery.add(own.track.person.embedding)
        box = own.track.person.box
        for track, _, is_clean in matches:
            other = track.person.box
            if box.intersection(other).area < OVERLAP * min(box.area, other.area):
                self._rule_out(track, is_clean=is_clean)

    def _rule_out(self, track: Track, *, is_clean: bool) -> None:
        self._odds[track] = -self._settings.certainty
        if is_clean:
            self._remember(track)

    def _remember(self, stranger: Track) -> None:
        view = stranger.person.embedding
        alike = self._similarity(stranger)
        usual = self._resemblances.get(stranger, alike)
        self._resemblances[stranger] = usual + (alike - usual) / VIEWS
        if gallery := self._strangers.pop(stranger, None):
            gallery.add(view)
        self._strangers[stranger] = gallery or Gallery(view, VIEWS)
        while len(self._strangers) > MOST_STRANGERS:
            oldest = next(iter(self._strangers))
            del self._strangers[oldest], self._resemblances[oldest]
