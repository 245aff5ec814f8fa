"""Cutting everyone out of a video, at a cost that grows little with their number."""

import math
from typing import NamedTuple

import lap
import numpy as np

from matting_service import people, semantic
from matting_service.options import Options
from matting_service.pipeline import Matter
from matting_service.video.identity import appearances, similarity
from matting_service.video.mask_track import MaskTrack
from matting_service.video.subjects import LEAST_OVERLAP, RECOUNT, SURE_SCORE, UNCONFIRMED, Subjects
from tracking_models.detection.base import Detection
from tracking_models.detection.detr import DetrDetector
from tracking_models.detection.fast import FastDetector
from tracking_models.sam import TILE, Features
from tracking_util.arrays import Image
from tracking_util.boxes import Box

TILES = 2  # that `quick` gives SAM in one frame, however many people there are
SHARING = 1.3  # by which a region may be longer than that of anybody in it, and than a tile
CLOSE_PIXELS = 160 * 160  # of the detector's closer look at one person
CERTAIN, SECONDED = 0.95, 0.75  # scores that admit somebody: DETR's alone, or a closer look's too
MOST_GROWTH = 2.0  # of the box of a mask that no detector bears out
UNCHANGED = 0.8  # the similarity to their last sighting, with which a mask lasts without one


class Sighting(NamedTuple):
    """When a detector was last sure that a mask is a person."""

    time: float
    image: Image
    box: Box  # of the mask


def _pairs(first: list[Box], second: list[Box]) -> dict[int, int]:
    """The best one-to-one match by overlap, as indices."""
    overlaps = np.array([[a.overlap(b) for b in second] for a in first])
    columns = lap.lapjv(-overlaps, extend_cost=True)[1].tolist() if overlaps.size else []
    return {row: n for row, n in enumerate(columns) if n >= 0 and overlaps[row, n] > LEAST_OVERLAP}


class Everyone(Subjects):
    """The quick detector watches each frame, and the slow one settles who comes and who goes."""

    def __init__(self, matter: Matter, options: Options) -> None:
        super().__init__(matter, options)
        self._close = FastDetector(
            compute=matter.networks.compute, pixels=CLOSE_PIXELS, least=SURE_SCORE
        )
        self._sightings: dict[MaskTrack, Sighting] = {}
        self._counted_at = -math.inf
        self._misses_one = self._misses_main = False  # whether a mask has gone since that count
        self._ignored: list[Box] = []  # detections that the last count did not bear out

    def update(self, image: Image, time: float) -> list[MaskTrack]:
        if self._cuts.is_before(image):
            self._sightings, self._counted_at = {}, -math.inf
        found, tracks = self._detector.detect(image), list(self._sightings)
        main = max(tracks, key=lambda track: track.box.area, default=None)
        for track in tracks:
            track.advance(image)
        matches = _pairs([track.box for track in tracks], [person.box for person in found])
        matched = {tracks[row]: found[column] for row, column in matches.items()}
        looks = {track: self._best_look(image, track, matched) for track in tracks}
        boxes = {track: seen.box if seen else None for track, seen in looks.items()}
        features = self._encoded(image, boxes)
        for track, seen in looks.items():
            if track in features or self._options.method == "best":
                is_there = track.observe(boxes[track], features=features.get(track))
            else:
                is_there = track.coast()
            if is_there and seen and seen.score >= SURE_SCORE:
                self._sightings[track] = Sighting(time, image, track.box)
            elif not (is_there and self._is_unchanged(image, track)):
                del self._sightings[track]
                self._misses_one = True
                self._misses_main |= track is main
        unknown = [p.box for p in found if p not in matched.values() and p.score >= SURE_SCORE]
        if self._is_count_due(time, unknown):
            self._count(image, time)
            self._ignored = unknown
        return list(self._sightings)

    def _encoded(
        self, image: Image, detected: dict[MaskTrack, Box | None]
    ) -> dict[MaskTrack, Features]:
        """SAM's encoder is the main cost. It sees those who need it most, and their neighbours."""
        take_turns = len(detected) > TILES  # or too many would fall due in one frame
        waiting = {
            track: semantic.region_round(track.prompt(box), image.shape)
            for track, box in detected.items()
            if self._options.method == "quick" and (box or not track.is_empty)
            if take_turns or track.is_due
        }
        features: dict[MaskTrack, Features] = {}
        for left in range(TILES, 0, -1):
            order = sorted(waiting, key=lambda track: -track.doubt * math.sqrt(waiting[track].area))
            if not order:
                break
            group, region = [order[0]], waiting[order[0]]
            for track in order[1:] if len(order) > left else ():
                joint = region.including(waiting[track])
                least = min(max(*waiting[each][2:], TILE) for each in (*group, track))
                if max(joint.w, joint.h) <= SHARING * least:
                    group, region = [*group, track], joint
            features |= dict.fromkeys(group, self._matter.networks.sam.encode(image, region, 1))
            waiting = {track: own for track, own in waiting.items() if track not in features}
        return features

    def _best_look(
        self, image: Image, track: MaskTrack, matched: dict[MaskTrack, Detection]
    ) -> Detection | None:
        """The whole frame's detection, or a closer one where that is missing or unsure."""
        seen = matched.get(track)
        if track.is_empty or (seen and seen.score >= SURE_SCORE):
            return seen
        taken = [person.box for other, person in matched.items() if other is not track]
        return self._closer_look(image, track.box, taken) or seen

    def _closer_look(self, image: Image, box: Box, taken: list[Box]) -> Detection | None:
        """The person in `box`, unless they are rather one of those who are `taken`."""
        side = 1.5 * max(box.w, box.h)
        rows, columns = Box.around(*box.centre, side, side).slices(image.shape)
        for person in self._close.detect(image[rows, columns]):
            found = person.box.moved(columns.start, rows.start)
            if box.overlap(found) > max([LEAST_OVERLAP, *map(found.overlap, taken)]):
                return Detection(found, person.score)
        return None

    def _is_admitted(self, image: Image, person: Detection) -> bool:
        """Over many frames, DETR sooner or later gives a post the score that suits one photo."""
        if person.score >= CERTAIN or not isinstance(self._matter.networks.detector, DetrDetector):
            return True
        second = self._closer_look(image, person.box, [])
        return second is not None and second.score >= SECONDED

    def _is_unchanged(self, image: Image, track: MaskTrack) -> bool:
        """Or else the mask has slid onto a post or a sign, behind which its person went."""
        last = self._sightings[track]
        then = appearances(self._embedder, last.image, [last.box])
        alike = similarity(then, appearances(self._embedder, image, [track.box])).item()
        return alike > UNCHANGED and track.box.area < MOST_GROWTH * last.box.area

    def _is_count_due(self, time: float, unknown: list[Box]) -> bool:
        known = [*self._ignored, *(track.box for track in self._sightings)]
        old = [
            box for box in unknown if any(box.overlap(other) >= LEAST_OVERLAP for other in known)
        ]
        self._ignored = old or self._ignored
        if time - self._counted_at > UNCONFIRMED:
            oldest = min((seen.time for seen in self._sightings.values()), default=-math.inf)
            return bool(unknown) or self._misses_one or time - oldest > UNCONFIRMED
        return time - self._counted_at > RECOUNT and (len(old) < len(unknown) or self._misses_main)

    def _count(self, image: Image, time: float) -> None:
        found = people.find_people(self._matter.networks.detector, image)
        tracks = list(self._sightings)
        matches = _pairs([track.box for track in tracks], list(map(people.laden, found)))
        self._counted_at, self._misses_one, self._misses_main = time, False, False
        kept = {t: seen for t, seen in self._sightings.items() if time - seen.time < RECOUNT}
        kept |= {tracks[row]: Sighting(time, image, tracks[row].box) for row in matches}
        new = [person for index, person in enumerate(found) if index not in matches.values()]
        new = [person for person in new if self._is_admitted(image, person)]
        main = max(kept, key=lambda track: track.box.area, default=None)
        if main and self._options.subject == "all":
            new = people.in_focus(image, main.mask, new)
        self._sightings = kept | {t: Sighting(time, image, t.box) for t in self._start(image, new)}
