"""Two views of one object: from a video, from a still, or cut out and moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from tracking_models.crops import crop
from tracking_models.pictures import read_frame
from tracking_training.datasets.tracks import Sighting, Track
from tracking_training.samples.augment import relit, swayed
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

T = TypeVar("T")
SMALLEST_SIDE = 12
CANVAS = (224, 320)
FEATHER = cv2.blur(np.pad(np.full((58, 58), 255, np.uint8), 3), (7, 7))


@dataclass
class View:
    image: Image
    box: Box
    visible: float = 1.0  # the share of the object that nothing covers


def pick(items: Sequence[T], random: Generator) -> T:
    return items[int(random.integers(len(items)))]


@lru_cache(maxsize=6000)
def cut_out(sighting: Sighting) -> Array:
    """The object alone as BGRA, at most 192 pixels long."""
    mask = sighting.silhouette()
    inside = sighting.box.slices(mask.shape)
    part = cv2.cvtColor(read_frame(sighting.image)[inside], cv2.COLOR_BGR2BGRA)
    part[..., 3] = mask[inside] * np.uint8(255)
    scale = min(1.0, 192 / max(part.shape))
    return cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


@lru_cache(maxsize=4000)
def backdrop(path: Path) -> Image:
    return cv2.resize(read_frame(path), (384, 384), interpolation=cv2.INTER_AREA)


def paste(image: Image, cutout: Array, box: Box) -> Array:
    """Draw a BGRA cut-out into `box`, in place. Returns its opacity over the whole image."""
    opacity = np.zeros(image.shape[:2], np.float32)
    rows, columns = box.slices(image.shape)
    size = (columns.stop - columns.start, rows.stop - rows.start)
    if min(size) > 0:
        part = Box(columns.start - box.x, rows.start - box.y, *size)
        region = part.scaled(cutout.shape[1] / box.w, cutout.shape[0] / box.h)
        patch = crop(cutout, region, size, padding=0)
        alpha = opacity[rows, columns] = patch[..., 3] / np.float32(255)
        colour = np.ascontiguousarray(patch[..., :3])
        image[rows, columns] = cv2.blendLinear(colour, image[rows, columns], alpha, 1 - alpha)
    return opacity


class Scenes:
    """Draws pairs of views from labelled tracks."""

    def __init__(self, tracks: list[Track], backgrounds: list[Path], *, classic: bool) -> None:
        """The classic GOTURN's template is the previous frame, and it cannot say absent."""
        self.classic = classic
        usable = [
            [s for s in track.sightings if min(s.box.w, s.box.h) >= SMALLEST_SIDE]
            for track in tracks
        ]
        self.videos = [track for track in usable if len(track) > 1]
        self.stills = [t for t in usable if len(t) == 1 and t[0].box.area >= 1200]
        self.masked_videos = [track for track in self.videos if track[0].mask]
        self.masked_stills = [t for t in self.stills if t[0].mask and t[0].box.area >= 4000]
        self.backgrounds = backgrounds + [track[0].image for track in self.stills[::10]]
        self.backgrounds += [track[0].image for track in self.videos]
        self.sources = [
            (self.videos, False),
            (self.stills, False),
            (self.masked_videos, True),
            (self.masked_stills, True),
        ]
        shares = np.array([0.24, 0.34, 0.12, 0.30]) * [bool(pool) for pool, _ in self.sources]
        if not shares.any():
            raise InputError("every labelled box is too small to train on")
        self.shares = shares / shares.sum()

    def pair(self, random: Generator) -> tuple[View, View]:
        pool, composed = self.sources[random.choice(len(self.sources), p=self.shares)]
        track = pick(pool, random)
        index = random.integers(len(track))
        step = round(random.laplace(0, 2 if self.classic else 15))
        sightings = track[index], track[np.clip(index + step, 0, len(track) - 1)]
        if composed:
            first, later = self._composed(sightings, random)
        else:
            images = {path: read_frame(path) for path in {s.image for s in sightings}}
            first, later = (View(images[s.image].copy(), s.box) for s in sightings)
            if len(track) == 1 and random.random() < 0.15:
                first.box = later.box = _part_of(first.box, random)
        for view, chance in ((first, 0.08), (later, 0.3)):
            if self.masked_stills and random.random() < chance:
                cover = self._add_stranger(view, random, nearest=0.0)[
                    view.box.slices(view.image.shape)
                ]
                view.visible = 1 - min(1.0, 1.5 * float(cover.mean())) if cover.size else 0.0
        if not self.classic and random.random() < 0.3:
            self._hide(later, random)
        return first, later

    def _hide(self, view: View, random: Generator) -> None:
        """Cover part or all of the object with scenery, leaving its surroundings as they were."""
        box, whole = view.box, random.random() < 0.5
        if whole:
            place = box.grown(random.uniform(1.15, 1.4))
        else:
            size = (
                random.permutation([random.uniform(0.2, 0.7), random.uniform(0.5, 1.6)]) * box[2:]
            )
            place = Box.around(*(box.centre + random.uniform(-0.6, 0.6, 2) * box[2:]), *size)
        beside = place.moved(random.choice([-1, 1]) * place.w * random.uniform(1, 2), 0)
        if beside.clipped(view.image.shape).area > 0.9 * beside.area and not beside.overlap(box):
            scenery = crop(view.image, beside, (64, 64))
        else:
            region = Box(*random.uniform(0, 220, 2), *random.uniform(40, 160, 2))
            scenery = crop(backdrop(pick(self.backgrounds, random)), region, (64, 64))
        if box.area:
            paste(view.image, np.dstack([scenery, FEATHER]), place)
            view.visible *= 1 - place.intersection(box).area / box.area

    def _composed(self, sightings: Sequence[Sighting], random: Generator) -> list[View]:
        """The object over a background that slides or changes, among strangers."""
        scenery = backdrop(pick(self.backgrounds, random))
        side = random.uniform(90, 150) / max(sightings[0].box.w, sightings[0].box.h)
        region = Box.around(192, 192, *np.array(CANVAS) * random.uniform(0.4, 1.0))
        views = []
        for sighting in sightings:
            if random.random() < 0.25:
                scenery = backdrop(pick(self.backgrounds, random))
            image = crop(scenery, region.moved(*random.uniform(-32, 32, 2)), CANVAS)
            cutout = swayed(cut_out(sighting), random)
            if random.random() < 0.15:
                cutout = cv2.flip(cutout, 1)
            scale = side * sighting.box.h / cutout.shape[0]
            place = Box.around(112, 160, cutout.shape[1] * scale, cutout.shape[0] * scale)
            view = View(image, Box.around(112, 160, sighting.box.w * side, sighting.box.h * side))
            for _ in range(random.integers(4) if self.masked_stills else 0):
                self._add_stranger(view, random, nearest=0.3)
            view.box = Box.of_mask(paste(image, cutout, place) > 0.5)
            views.append(view)
        if self.masked_stills and not self.classic and random.random() < 0.14:
            views[1] = self._replaced(views[1], scenery, region, random)
        return views

    def _replaced(self, view: View, scenery: Image, region: Box, random: Generator) -> View:
        """Nothing, or someone else, exactly where the object should be."""
        image = crop(scenery, region, CANVAS)
        if view.box.area and random.random() < 0.7:
            paste(image, cut_out(pick(self.masked_stills, random)[0]), view.box)
        return View(image, view.box, visible=0.0)

    def _add_stranger(self, view: View, random: Generator, nearest: float) -> Array:
        cutout = cut_out(pick(self.masked_stills, random)[0]).copy()
        cutout[..., :3] = relit(np.ascontiguousarray(cutout[..., :3]), random)
        height = view.box.h * np.exp(random.normal(0.05, 0.2))
        width = min(height * cutout.shape[1] / cutout.shape[0], 2 * view.box.w)
        dx = random.choice([-1, 1]) * random.uniform(nearest, 1.2) * view.box.w
        place = Box.around(*view.box.centre, width, height)
        return paste(view.image, cutout, place.moved(dx, random.normal(0, 0.1) * view.box.h))


def _part_of(box: Box, random: Generator) -> Box:
    """A head or any other part, so that the template, not objectness, sets the box's extent."""
    if random.random() < 0.5:
        side = max(box.w * random.uniform(0.3, 0.55), SMALLEST_SIDE)
        return Box(box.centre[0] - side / 2, box.y, side, side * random.uniform(1, 1.4))
    w, h = np.maximum(random.uniform(0.4, 0.9, 2) * (box.w, box.h), SMALLEST_SIDE)
    return Box(box.x + random.random() * (box.w - w), box.y + random.random() * (box.h - h), w, h)
