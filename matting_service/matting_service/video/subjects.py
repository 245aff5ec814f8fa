"""Who is cut out of each frame of a video: one chosen subject, or everyone."""

import math
from dataclasses import replace

import lap
import numpy as np

from matting_service import people
from matting_service.options import Options
from matting_service.pipeline import Matter
from matting_service.progress import Progress
from matting_service.video.identity import Identity, appearances
from matting_service.video.mask_track import MaskTrack
from tracking_models.detection.base import Detection
from tracking_models.detection.fast import FastDetector
from tracking_models.embedding import PartEmbedder
from tracking_util.arrays import Image
from tracking_util.boxes import Box

SAME_PLACE = 0.3  # the least overlap of a detection with a predicted box
SURE = 0.5  # a detection's score
SAME, RETURNING = 0.68, 0.8  # similarity to go on with a subject, and to find them after a gap
LEAD = 0.1  # by which a view must be more like one person than like another
APPEARANCE = 4.0  # the weight of a lead in similarity, beside one in overlap
HIDDEN = 0.7  # the share of the subject's box that a stranger's covers
CLEAR_VIEW = 0.25  # the same, below which they are taken up again
MOST_COMPARED = 12
RECOUNT, UNCONFIRMED = 0.3, 2.0  # s between runs of the slow detector, and for which its word holds


class _Subjects:
    def __init__(self, matter: Matter, options: Options) -> None:
        self._matter, self._options = matter, options
        self._detector = FastDetector(compute=matter.networks.compute)

    def _start(self, image: Image, wanted: list[Detection]) -> list[MaskTrack]:
        """A first mask gets the best method, since all later ones build on it."""
        options = replace(self._options, method="best", skip=frozenset(["colour", "vote"]))
        masks = self._matter.coarse_masks(image, wanted, options, Progress(image.shape))
        tracks = (MaskTrack(self._matter.networks, self._options, image, m) for m in masks.values())
        return [track for track in tracks if not track.is_empty]


class Chosen(_Subjects):
    """One person or thing. While they are hidden nobody is cut out, rather than someone else."""

    def __init__(self, matter: Matter, options: Options, box: Box | None) -> None:
        super().__init__(matter, options)
        self._embedder = PartEmbedder(compute=matter.networks.compute)
        self._box, self._has_begun, self._looked_at = box, False, -math.inf
        self._track: MaskTrack | None = None
        self._identity: Identity | None = None  # a thing has none
        self._strangers: list[Box] = []  # in the frame before

    def update(self, image: Image, time: float) -> list[MaskTrack]:
        found = self._detector.detect(image)
        if not self._has_begun:
            self._begin(image, time, found)
        elif self._track:
            self._track.advance(image)
            if not self._follow(self._track, image, found):
                self._track = None
        elif self._identity:
            self._search(self._identity, image, [p.box for p in found if p.score >= SURE])
        return [self._track] if self._track else []

    def _begin(self, image: Image, time: float, found: list[Detection]) -> None:
        wanted = [Detection(self._box.checked(image.shape), 1.0)] if self._box else []
        everyone = None
        if not wanted and time - self._looked_at > (RECOUNT if found else UNCONFIRMED):
            self._looked_at = time
            everyone = people.find_people(self._matter.networks.detector, image)
            wanted = people.chosen(everyone, self._options)
        if wanted:
            self._has_begun, self._track = True, next(iter(self._start(image, wanted)), None)
            if self._track:
                self._recognise(self._track, image, found if self._box else [*found, *wanted])
            if self._track and not self._identity:  # the quick detector misses the half hidden
                everyone = everyone or people.find_people(self._matter.networks.detector, image)
                self._recognise(self._track, image, everyone)

    def _recognise(self, track: MaskTrack, image: Image, found: list[Detection]) -> None:
        """A subject is a person from the moment that a detector's box fits them."""
        if not self._identity and (boxes := [p.box for p in found if track.fit(p.box) > 0.4]):
            (view,) = appearances(self._embedder, image, [max(boxes, key=track.fit)])
            self._identity = Identity(view)

    def _follow(self, track: MaskTrack, image: Image, found: list[Detection]) -> bool:
        self._recognise(track, image, found)
        boxes = sorted((p.box for p in found), key=track.fit, reverse=True)
        boxes, before, self._strangers = boxes[:MOST_COMPARED], self._strangers, []
        if not self._identity:
            return track.observe(None)
        if not boxes:
            return self._follow_undetected(self._identity, track, image, [])
        views = appearances(self._embedder, image, boxes)
        own, other = self._identity.compare(views)
        near = np.array(list(map(track.fit, boxes)))
        taken = np.array([max(map(box.overlap, before), default=0) for box in boxes])
        # Above 0, a detection is more likely the subject than anybody else.
        odds = near - taken + APPEARANCE * (own - np.maximum(other, SAME))
        self._strangers = [box for box, odd in zip(boxes, odds, strict=True) if odd < 0]
        if (merits := odds.clip(0) * (near > SAME_PLACE) * (own > SAME)).any():
            self._identity.learn(boxes, views, best := int(merits.argmax()))
            return track.observe(boxes[best])
        known = [
            box
            for box, is_known in zip(boxes, other > np.maximum(own, SAME), strict=True)
            if is_known
        ]
        return self._follow_undetected(self._identity, track, image, known)

    def _follow_undetected(
        self, identity: Identity, track: MaskTrack, image: Image, strangers: list[Box]
    ) -> bool:
        """By the mask alone, as long as nobody hides it and what it covers looks like them."""
        covered = max((box.intersection(track.box).area for box in strangers), default=0)
        if covered > HIDDEN * track.box.area or not track.observe(None):
            return False
        views = appearances(self._embedder, image, [track.box])
        (own,), (other,) = identity.compare(views)
        return bool(own > max(SAME, other + LEAD))

    def _search(self, identity: Identity, image: Image, boxes: list[Box]) -> None:
        if boxes:
            own, other = identity.compare(appearances(self._embedder, image, boxes))
            # SAM would take both people, from a box that is half somebody else's.
            shared = np.array(
                [sum(b.intersection(box).area for b in boxes) / box.area - 1 for box in boxes]
            )
            merits = own * ((own > RETURNING) & (own > other + LEAD) & (shared < CLEAR_VIEW))
            if merits.any():
                returning = Detection(boxes.pop(int(merits.argmax())), 1.0)
                self._track = next(iter(self._start(image, [returning])), None)
                self._strangers = boxes


def _pairs(first: list[Box], second: list[Box]) -> dict[int, int]:
    """The best one-to-one match by overlap, as indices."""
    overlaps = np.array([[a.overlap(b) for b in second] for a in first]).reshape(
        len(first), len(second)
    )
    columns = lap.lapjv(-overlaps, extend_cost=True)[1].tolist() if overlaps.size else []
    return {row: n for row, n in enumerate(columns) if n >= 0 and overlaps[row, n] > SAME_PLACE}


class Everyone(_Subjects):
    """The quick detector watches each frame, and the slow one settles who comes and who goes."""

    def __init__(self, matter: Matter, options: Options) -> None:
        super().__init__(matter, options)
        self._seen_at: dict[MaskTrack, float] = {}
        self._counted_at = -math.inf
        self._ignored: list[Box] = []  # detections that the last count did not bear out

    def update(self, image: Image, time: float) -> list[MaskTrack]:
        found, tracks = self._detector.detect(image), list(self._seen_at)
        for track in tracks:
            track.advance(image)
        matches = _pairs([track.box for track in tracks], [person.box for person in found])
        for index, track in enumerate(tracks):
            if not track.observe(found[matches[index]].box if index in matches else None):
                del self._seen_at[track]
            elif index in matches:
                self._seen_at[track] = time
        unknown = [
            p.box for i, p in enumerate(found) if i not in matches.values() and p.score >= SURE
        ]
        if self._is_count_due(time, unknown, len(self._seen_at) < len(tracks)):
            self._count(image, time)
            self._ignored = unknown
        return list(self._seen_at)

    def _is_count_due(self, time: float, unknown: list[Box], lost_one: bool) -> bool:
        known = [*self._ignored, *(track.box for track in self._seen_at)]
        is_new = [all(box.overlap(other) < SAME_PLACE for other in known) for box in unknown]
        self._ignored = [
            box for box, new in zip(unknown, is_new, strict=True) if not new
        ] or self._ignored
        if time - self._counted_at > UNCONFIRMED:
            oldest = min(self._seen_at.values(), default=-math.inf)
            return bool(unknown) or lost_one or time - oldest > UNCONFIRMED
        return time - self._counted_at > RECOUNT and (any(is_new) or lost_one)

    def _count(self, image: Image, time: float) -> None:
        found = people.find_people(self._matter.networks.detector, image)
        tracks = list(self._seen_at)
        matches = _pairs([track.box for track in tracks], list(map(people.laden, found)))
        self._counted_at = time
        self._seen_at = {t: seen for t, seen in self._seen_at.items() if time - seen < RECOUNT}
        self._seen_at |= {tracks[index]: time for index in matches}
        new = [person for index, person in enumerate(found) if index not in matches.values()]
        main = max(self._seen_at, key=lambda track: track.box.area, default=None)
        if main and self._options.subject == "all":
            new = people.in_focus(image, main.mask, new)
        self._seen_at |= dict.fromkeys(self._start(image, new), time)
