"""Who the target is: one distribution over the tracks and "out of view"."""

import math
from collections.abc import Callable
from itertools import compress

import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.tracking.frames import Detections, Person
from turtlebot_tracking.tracking.identity import likelihoods
from turtlebot_tracking.tracking.identity.appearance import Appearance
from turtlebot_tracking.tracking.people.track import Track
from turtlebot_tracking.tracking.people.tracks import Match, Tracks
from turtlebot_tracking.tracking.settings import PeopleSettings

UPPER_BODY = 0.45  # of a person's height


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


class Identity:
    """A Bayes filter. Association and place move probability between tracks, and views weigh it.

    The views of one track repeat each other. So a track is credited with the running mean of their
    evidence, not with its sum: a long look at a fair likeness stays a fair likeness. Probability
    that has just moved has no credit, and is weighed afresh.
    """

    def __init__(
        self, tracks: Tracks, target: Track, matches: list[Match], settings: PeopleSettings
    ) -> None:
        self.tracks, self.target, self._settings = tracks, target, settings
        self._appearance = Appearance(target.seen_at, target.person, tracks.similarity, settings)
        self._belief, self._out_of_view = {target: 1.0}, 0.0
        self._credit: dict[Track, float] = {}  # the evidence that the belief already holds
        self._last = target.frozen()  # as they were last recognised
        self._has_depth = target.on_floor is not None  # in the latest frame
        self._is_video = not self._has_depth  # no frame has had any, so no robot depends on it
        self._score = target.person.score  # the detector's usual one for them, with 0 for a miss
        self._misses = 0
        self._before: dict[Track, float] = {}  # the running mean of each track's evidence
        self.evidence: dict[Track, float] = {}  # of the latest views
        if matches:
            cues = self._cues(target.seen_at, matches)
            self._learn_strangers(matches, cues.similarity, self._is_apart)

    @property
    def is_sure(self) -> bool:
        """A robot can go and look, so with depth it takes more than even odds."""
        least = probability(self._settings.doubt * self._has_depth)
        return self._belief.get(self.target, 0.0) > least

    @property
    def _adoption(self) -> float:
        return self._settings.video_adoption if self._is_video else self._settings.adoption

    @property
    def probabilities(self) -> dict[int, float]:
        """By id. What they lack of 1 is the probability that the target has no track."""
        return {track.id: chance for track, chance in self._belief.items()}

    @property
    def _recall(self) -> float:
        """How far the detector can be relied on to find them. It was trained on a robot's view."""
        enough = self._settings.learn_score
        return self._score / enough if self._is_video and self._score < enough else 1.0

    def shows_target(self, track: Track) -> bool:
        """By the looks of its latest view alone."""
        return self.evidence[track] > self._goturn_evidence(track.person)

    def resumes(self, track: Track) -> bool:
        """Whether a box that only GOTURN holds is good enough to end a doubt."""
        return self.evidence[track] > self._settings.doubt * self._is_video

    def rules_out(self, track: Track) -> bool:
        is_unlike = self.evidence[track] < -self._settings.likeness
        return is_unlike and not (track is self.target and self.is_sure)

    def update(self, found: Detections, matches: list[Match]) -> Match | None:
        """The target's match, if it was seen and is not in doubt."""
        for track in [track for track in self._belief if track not in self.tracks.live]:
            self._out_of_view += self._belief.pop(track)
            self._credit.pop(track, None)
            self._before.pop(track, None)
        for track, chance in self._belief.items():
            if track.carried is not None:
                self._belief[track] *= track.carried
                self._out_of_view += chance - self._belief[track]
        for track in {self._last, *self._appearance.strangers}.difference(self.tracks.live):
            track.move(found.shift)
        self.evidence = {}
        if not matches:
            return None
        time, self._has_depth = found.frame.time, found.frame.surroundings is not None
        self._is_video &= not self._has_depth
        cues = self._cues(time, matches)
        looks = self._settings.evidence_gain * likelihoods.evidence(cues)
        for (track, *_), look, hidden in zip(matches, looks.tolist(), cues.hidden, strict=True):
            told = self._told(track, look) + self._goturn_evidence(track.person)
            self.evidence[track] = self._capped(told, hidden)
        self._predict(time, matches)
        self._weigh()
        self._adopt()
        if self.target.on_floor and math.isfinite(self._appearance.stature):
            self.target.on_floor.stature = self._appearance.stature
        # A perfect likeness in the wrong place more often shows that the last place was wrong.
        differs = self._appearance.differs(cues.similarity)
        others = list(compress(matches, differs))
        self._learn_strangers(others, cues.similarity[differs], self._is_out_of_reach)
        own = next((match for match in matches if match.track is self.target), None)
        # The belief takes a second to notice a passer-by in the box, and a robot drives meanwhile.
        if own is None or not self.is_sure or (self._has_depth and self.evidence[self.target] < 0):
            return None
        self._note_score(self.target.person)
        # A view that is learnt in error vouches for the next, so it must be clear by itself.
        is_clear = self.evidence[self.target] > self._settings.doubt
        least = probability(max(self._adoption, self._settings.doubt))
        if is_clear and self._belief[self.target] > least:
            self._last = self.target.frozen()
            if own.is_clean:
                similarity = cues.similarity[matches.index(own)]
                self._appearance.learn_target(time, self.target.person, similarity)
            self._learn_strangers(matches, cues.similarity, self._is_apart)
        return own

    def _note_score(self, person: Person) -> None:
        """A miss counts only once a later detection has shown that they were there."""
        self._misses += 1
        if person.is_detected:
            share = 1 / self._settings.track_views
            self._score = self._score * (1 - share) ** self._misses + share * person.score
            self._misses = 0

    def _cues(self, time: float, matches: list[Match]) -> likelihoods.Cues:
        seen = [match.track for match in matches]
        people = [track.person for track in seen]

        def placed(stranger: Track) -> Array:
            """A stranger who is somewhere else, or can hardly have got here, is no rival."""
            if stranger in seen:
                return np.array([0.0 if track is stranger else -math.inf for track in seen])
            return stranger.position(time, people)

        return self._appearance.cues(time, people, placed, has_depth=self._has_depth)

    def _told(self, track: Track, look: float) -> float:
        """How much of a view's appearance counts."""
        person, settings = track.person, self._settings
        if not person.is_detected:  # the background that they have left resembles their gallery
            return min(look, 0) * self._recall
        # In a video, an athlete's looks change faster than any that the likelihoods were fitted to.
        is_held = self._is_video and (person.confidence or 0) >= settings.likely_score
        return max(look, -settings.likeness) if is_held and track is self.target else look

    def _capped(self, told: float, hidden: float) -> float:
        """Many people wear like trousers and shoes, so a robot asks twice as much of legs."""
        likeness, legs_only = self._settings.likeness, min(float(hidden) / UPPER_BODY, 1.0)
        return told - min(max(told - likeness, 0.0), likeness) * legs_only * self._has_depth

    def _goturn_evidence(self, person: Person) -> float:
        """It takes more confidence in a robot's close view, or against a detector that seldom
        misses this person.
        """
        settings = self._settings
        if person.confidence is None:
            return 0.0
        even = settings.likely_score
        if self._has_depth or not person.is_detected:
            even = max(even, self._recall * settings.learn_score)
        return settings.goturn_odds(person.confidence, even)

    def _is_newcomer(self, track: Track) -> bool:
        """Without depth, a track goes on from somebody who vanishes to whoever comes out there."""
        settings, before = self._settings, self._before.get(track, 0.0)
        has_changed = before < -settings.doubt and self.evidence[track] > settings.likeness
        return track.sightings == 1 or (has_changed and self._is_video)

    def _returns(self, time: float, matches: list[Match]) -> dict[Track, float]:
        """The probabilities that a hidden target has come out as each match."""
        settings = self._settings
        odds = np.exp(self._last.position(time, [match.track.person for match in matches])) * [
            settings.arrival
            if self._is_newcomer(track)
            else settings.slip + settings.arrival * probability(-margin)
            for track, margin, _ in matches
        ]
        shares = (odds / (1 + odds.sum())).tolist()
        return {match.track: share for match, share in zip(matches, shares, strict=True)}

    def _predict(self, time: float, matches: list[Match]) -> None:
        """The target stays on a track as far as its match is sure, or comes out of hiding."""
        settings, returns = self._settings, self._returns(time, matches)
        gains, returning = dict.fromkeys(returns, 0.0), sum(returns.values())
        hidden, self._out_of_view = self._out_of_view, self._out_of_view * (1 - returning)
        slipped = 0.0  # by a mistake that went unnoticed, so they may be anywhere
        for track, chance in self._belief.items():
            ways = self.tracks.successors(track) if chance > settings.slip else {track: 1.0}
            matched, moved = chance * ways.pop(track, 0.0), chance * sum(ways.values())
            for other, way in ways.items():
                gains[other] += chance * way
            rest = max(chance - moved, 0.0)
            if track in gains and track.person.is_detected:
                slips = matched * settings.slip * (track is self.target)
                slipped, moved, stays = slipped + slips, moved + slips, matched - slips
                gone = max(rest - matched, 0.0) * settings.hiding
            elif track.carried is not None:  # the laser knows where they are
                stays, gone = rest, 0.0
            else:
                hidden = hidden + rest
                moved = moved + rest * returning
                stays = rest * (1 - returning)
                gone = stays * settings.drift * (track in gains)
                missed = settings.hiding ** (settings.period / settings.track_timeout)
                stays = stays - gone if track in gains else stays * missed
            self._belief[track], self._out_of_view = stays, self._out_of_view + gone
            if track is self.target:  # a candidate would earn the same evidence over and over
                self._dilute_credit(track, max(1 - chance, 0.0), moved + gone)
        self._out_of_view += slipped / 2
        for track, share in returns.items():
            chance = self._belief.get(track, 0.0)
            gain = gains[track] + hidden * share + slipped / 2 / len(returns)
            self._belief[track] = chance + gain
            self._dilute_credit(track, chance, gain)

    def _dilute_credit(self, track: Track, weighed: float, fresh: float) -> None:
        if fresh > 0:
            self._credit[track] = self._credit.get(track, 0.0) * weighed / (weighed + fresh)

    def _weigh(self) -> None:
        settings = self._settings
        for track, told in self.evidence.items():
            credit = self._credit.get(track, 0.0)
            weight = (
                1 / settings.evidence_gain if self._is_newcomer(track) else settings.view_weight
            )
            before = self._before.get(track, told)
            self._before[track] = before + weight * (told - before)
            if abs(told) < abs(credit):  # a view that says little does not undo clearer ones
                weight *= abs(told / credit)
            news = weight * (told - credit)
            self._credit[track] = min(max(credit + news, -settings.likeness), settings.likeness)
            self._belief[track] *= math.exp(news)
        total = self._out_of_view + sum(self._belief.values())
        self._out_of_view /= total
        self._belief = {track: chance / total for track, chance in self._belief.items()}

    def _adopt(self) -> None:
        """A track that is probable enough takes over the target's id."""
        best = max(self._belief, key=self._belief.__getitem__)
        if best is not self.target and self._belief[best] > probability(self._adoption):
            best.id, self.target.id, self.target = self.target.id, self.tracks.new_id(), best

    def _is_apart(self, track: Track) -> bool:
        """From the target, and no more like them than they are themselves."""
        box, other = self.target.person.box, track.person.box
        shared = box.intersection(other).area / min(box.area, other.area)
        is_rival = self.evidence.get(track, 0) > self.evidence.get(self.target, 0)
        places = [one.person.fixes[0].place for one in (self.target, track) if one.person.fixes]
        is_one_body = len(places) == 2 and math.dist(*places) < self._settings.elbow_room
        return shared < self._settings.overlap and not (is_rival or is_one_body)

    def _is_out_of_reach(self, track: Track) -> bool:
        """Whether the target cannot have got there. By bearing too: a range may be far off."""
        person, most = track.person, -self._settings.likeness
        if track is self.target or not (person.fixes and self._last.on_floor):
            return False
        if self._last.on_floor.choose(track.seen_at, person.fixes)[1] > most:
            return False
        centre, noise = np.array(person.box.centre), self._settings.position_noise
        return bool(self._last.in_image.likelihood(track.seen_at, centre, noise) < most)

    def _learn_strangers(
        self, matches: list[Match], similarities: Array, is_stranger: Callable[[Track], bool]
    ) -> None:
        """A look-alike casts doubt for good, so it must not be a stray box on the target's arm."""
        settings = self._settings
        for (track, _, is_clean), similarity in zip(matches, similarities.tolist(), strict=True):
            is_real = (
                track.person.score >= settings.learn_score
                or track.sightings > settings.track_views / 2
                or similarity < 1 - settings.largest_change
            )
            if is_clean and is_real and is_stranger(track):
                self._appearance.learn_stranger(track, track.person, similarity)
