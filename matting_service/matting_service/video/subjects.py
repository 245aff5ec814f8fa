"""Who is cut out of each frame of a video, if it is one chosen subject."""

import math
from dataclasses import replace
from itertools import compress

import numpy as np

from matting_service import people
from matting_service.options import Options
from matting_service.pipeline import Matter
from matting_service.progress import Progress
from matting_service.video.cuts import Cuts
from matting_service.video.identity import Identity, appearances
from matting_service.video.mask_track import MaskTrack
from matting_service.video.thing import Thing
from tracking_models.detection.base import Detection
from tracking_models.detection.fast import FastDetector
from tracking_models.embedding import PartEmbedder
from tracking_util.arrays import Image
from tracking_util.boxes import Box

LEAST_OVERLAP = 0.3  # the least overlap of a detection with a predicted box
SURE_SCORE = 0.5  # a detection's score
SAME, RETURNING = 0.68, 0.8  # similarity to go on with a subject, and to find them after a gap
SIMILARITY_LEAD = 0.1  # by which a view must be more like one person than like another
APPEARANCE = 4.0  # the weight of a lead in similarity, beside one in overlap
HIDDEN_SHARE = 0.7  # the share of the subject's box that a stranger's covers
CLEAR_VIEW = 0.25  # the same, below which they are taken up again
ELBOW_ROOM = 2.5  # times the subject's box
LEAST_FIT, GOOD_FIT = 0.4, 0.7  # of a detection that shows the subject, and only them
MOST_COMPARED = 12
RECOUNT, UNCONFIRMED = 0.3, 2.0  # s between runs of the slow detector, and for which its word holds


def _merged(box: Box, predicted: Box, boxes: list[Box], strangers: list[Box]) -> list[Box]:
    """Where those are whom the detector has found as one with the subject, in `box`.

    It holds more than the mask explains, and no other box takes them over from the last key frame.
    """
    if box.intersection(predicted).area > GOOD_FIT * box.area:
        return []
    return [
        one.moved(min(max(box.x - one.x, 0), box.right - one.right), 0)
        for one in strangers
        if max(boxes, key=one.overlap) == box and one.overlap(box) > LEAST_OVERLAP
    ]


class Subjects:
    def __init__(self, matter: Matter, options: Options) -> None:
        self._matter, self._options = matter, options
        self._detector = FastDetector(compute=matter.networks.compute)
        self._embedder = PartEmbedder(compute=matter.networks.compute)
        self._cuts = Cuts()

    def _start(self, image: Image, wanted: list[Detection]) -> list[MaskTrack]:
        """A first mask gets the best method, since all later ones build on it."""
        options = replace(self._options, method="best", skip=frozenset(["colour", "vote"]))
        masks = self._matter.coarse_masks(image, wanted, options, Progress(image.shape))
        tracks = (MaskTrack(self._matter.networks, self._options, image, m) for m in masks.values())
        return [track for track in tracks if not track.is_empty]


class Chosen(Subjects):
    """One person or thing. While they are hidden nobody is cut out, rather than someone else."""

    def __init__(self, matter: Matter, options: Options, box: Box | None) -> None:
        super().__init__(matter, options)
        self._box, self._has_begun = box, False
        self._tried_at = -math.inf  # to start a track, which takes the slow networks
        self._track: MaskTrack | None = None
        self._known: Identity | Thing | None = None
        self._strangers: list[Box] = []  # in the last key frame

    def update(self, image: Image, time: float) -> list[MaskTrack]:
        found, known = self._detector.detect(image), self._known
        if self._cuts.is_before(image):
            self._track, self._strangers, self._tried_at = None, [], -math.inf
        if not self._has_begun:
            self._begin(image, time, found)
        elif track := self._track:
            track.advance(image)
            is_key = track.is_due or self._is_met(track, found)
            if not (self._follow(track, image, found) if is_key else track.coast()):
                self._track = None
        elif isinstance(known, Identity):
            self._search(known, image, [p.box for p in found if p.score >= SURE_SCORE])
        elif known and time - self._tried_at > RECOUNT and (box := known.find(image)):
            self._tried_at, track = time, self._start_one(image, box)
            self._track = track if track and known.confirms(image, track, found) else None
        return [self._track] if self._track else []

    def _start_one(self, image: Image, box: Box) -> MaskTrack | None:
        return next(iter(self._start(image, [Detection(box, 1.0)])), None)

    def _is_met(self, track: MaskTrack, found: list[Detection]) -> bool:
        """Whether anybody else may be near. Only a key frame tells the subject from them."""
        boxes, beside = [*self._strangers, *(p.box for p in found)], track.box.grown(ELBOW_ROOM)
        near = [box for box in boxes if box.intersection(beside).area]
        return len(near) > 1 or any(track.fit(box) < GOOD_FIT for box in near)

    def _begin(self, image: Image, time: float, found: list[Detection]) -> None:
        """The slow detector says whether it is a person. The quick one takes a dog for one."""
        if time - self._tried_at <= (RECOUNT if found else UNCONFIRMED):
            return
        self._tried_at, box = time, self._box and self._box.checked(image.shape)
        everyone = people.find_people(self._matter.networks.detector, image)
        wanted = [Detection(box, 1.0)] if box else people.chosen(everyone, self._options)
        self._has_begun = bool(wanted)
        track = self._track = next(iter(self._start(image, wanted)), None) if wanted else None
        if track and any(track.fit(person.box) > LEAST_FIT for person in everyone):
            own = max((person.box for person in (*found, *everyone)), key=track.fit)
            self._known = Identity(appearances(self._embedder, image, [own])[0])
        elif track:
            self._known = Thing(image, track)

    def _follow(self, track: MaskTrack, image: Image, found: list[Detection]) -> bool:
        if isinstance(known := self._known, Thing):
            track.observe(None)  # SAM is unsure of whatever is blurred, so the colours decide
            return not track.is_empty and known.confirms(image, track, found)
        return known is not None and self._follow_person(known, track, image, found)

    def _follow_person(
        self, identity: Identity, track: MaskTrack, image: Image, found: list[Detection]
    ) -> bool:
        boxes = sorted((p.box for p in found), key=track.fit, reverse=True)
        boxes, before, self._strangers = boxes[:MOST_COMPARED], self._strangers, []
        if not boxes:
            return self._follow_undetected(identity, track, image, [])
        views = appearances(self._embedder, image, boxes)
        own, other = identity.compare(views)
        near = np.array(list(map(track.fit, boxes)))
        taken = np.array([max(map(box.overlap, before), default=0) for box in boxes])
        # Above 0, a detection is more likely the subject than anybody else.
        odds = near - taken + APPEARANCE * (own - np.maximum(other, SAME))
        self._strangers = list(compress(boxes, (odds < 0) | (near <= LEAST_OVERLAP)))
        if (merits := odds.clip(0) * (near > LEAST_OVERLAP) * (own > SAME)).any():
            best = int(merits.argmax())
            if merged := _merged(boxes[best], track.box, boxes, before):
                self._strangers += merged
                return self._follow_undetected(identity, track, image, merged)
            identity.learn(boxes, views, best)
            return track.observe(boxes[best])
        known = list(compress(boxes, other > np.maximum(own, SAME)))
        return self._follow_undetected(identity, track, image, known)

    def _follow_undetected(
        self, identity: Identity, track: MaskTrack, image: Image, strangers: list[Box]
    ) -> bool:
        """By the mask alone, as long as nobody hides it and what it covers looks like them."""
        covered = max((box.intersection(track.box).area for box in strangers), default=0)
        if covered > HIDDEN_SHARE * track.box.area or not track.observe(None):
            return False
        views = appearances(self._embedder, image, [track.box])
        (own,), (other,) = identity.compare(views)
        return bool(own > max(SAME, other + SIMILARITY_LEAD))

    def _search(self, identity: Identity, image: Image, boxes: list[Box]) -> None:
        if boxes:
            own, other = identity.compare(appearances(self._embedder, image, boxes))
            # SAM would take both people, from a box that is half somebody else's.
            shared = np.array(
                [sum(b.intersection(box).area for b in boxes) / box.area - 1 for box in boxes]
            )
            merits = own * (
                (own > RETURNING) & (own > other + SIMILARITY_LEAD) & (shared < CLEAR_VIEW)
            )
            if merits.any():
                self._track = self._start_one(image, boxes.pop(int(merits.argmax())))
                self._strangers = boxes
