"""Training pictures for the detector: photos, legs, people pasted into rooms, and empty rooms."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tracking_models.arrays import Array, Image
from tracking_models.boxes import Box
from tracking_models.crops import crop
from tracking_models.datasets.tracks import Sighting
from tracking_models.detection.fast import STRIDE
from tracking_models.pictures import read_frame
from tracking_models.training.augment import degraded, relit, swayed
from tracking_models.training.scenes import cut_out, paste, pick

# Width, height and pictures in a batch. Small ones are cheap; large ones show near people.
BATCHES = [(192, 192, 24), (320, 256, 11)]
IGNORED = -1.0
Size = tuple[int, int]


def _targets(boxes: list[Box], size: Size) -> tuple[Array, Array]:
    """Each cell's closeness to a person's centre, and its distances to that person's sides."""
    y, x = (np.indices((size[1] // STRIDE, size[0] // STRIDE), np.float32) + 0.5) * STRIDE
    heat, sides, unsure = (
        np.zeros_like(x),
        np.ones((4, *x.shape), np.float32),
        np.zeros(x.shape, bool),
    )
    for whole in boxes:
        box = whole.intersection(Box(0, 0, *size))
        if not box.area:
            continue
        inside = np.stack([x - box.x, y - box.y, box.right - x, box.bottom - y])
        if box.h < 14 or box.w < 0.3 * whole.w or box.h < 0.15 * whole.h:
            unsure |= inside.min(0) > -STRIDE / 2
            continue
        across, along = np.clip([box.w / 7, box.h / 8], 4.5, 14)
        bump = np.exp(
            -(((x - box.centre[0]) / across) ** 2 + ((y - box.centre[1]) / along) ** 2) / 2
        )
        bump /= bump.max()
        own = (bump > heat) & (bump > 0.05)
        heat[own], sides[:, own] = bump[own], inside[:, own]
    heat[unsure & (heat == 0)] = IGNORED
    return heat, sides


class Crowds:
    def __init__(
        self, sets: list[list[Sighting]], cutouts: list[Sighting], empty: list[Path]
    ) -> None:
        """A set is drawn from in proportion to the square root of its number of pictures."""
        self._sets = []
        for sightings in sets:
            boxes = defaultdict(list)
            for sighting in sightings:
                boxes[sighting.image].append(sighting.box)
            self._sets.append(list(boxes.items()))
        shares = np.sqrt([len(pictures) for pictures in self._sets])
        self._shares = shares / shares.sum()
        self._cutouts, self._empty = cutouts, empty

    def batch(self, random: Generator) -> list[Array]:
        samples = []
        width, height, count = pick(BATCHES, random)
        size = width, height
        for _ in range(count):
            chance = random.random()
            image, boxes = self._photo(size, random) if chance < 0.8 else self._room(size, random)
            if 0.72 < chance < 0.9:
                boxes = self._with_walkers(image, boxes, random)
            if random.random() < 0.5:
                image = cv2.flip(image, 1)
                boxes = [Box(width - box.right, box.y, box.w, box.h) for box in boxes]
            if random.random() < 0.15:
                image = np.ascontiguousarray(image[..., random.permutation(3)])
            image = relit(degraded(image, random) if random.random() < 0.4 else image, random, 1.3)
            samples.append((image, *_targets(boxes, size)))
        return list(map(np.stack, zip(*samples, strict=True)))

    def _photo(self, size: Size, random: Generator) -> tuple[Image, list[Box]]:
        path, boxes = pick(self._sets[random.choice(len(self._sets), p=self._shares)], random)
        image, subject = read_frame(path), pick(boxes, random)
        legs = subject.h > max(1.7 * subject.w, 80) and random.random() < 0.3
        share = random.uniform(0.7, 2.1) if legs else 0.12 * 10 ** random.random() ** 0.75
        # A small subject is not blown up into a blur.
        side = np.clip(subject.h / share, size[1] / 2.5, 2.5 * max(image.shape))
        # Some sets come squeezed into squares; this widens them again on average.
        squeeze = random.normal(-0.12 if image.shape[0] == image.shape[1] else 0, 0.13)
        w = side * size[0] / size[1] * np.exp(squeeze)
        x = subject.centre[0] - w * random.uniform(0.1, 0.9)
        y = subject.centre[1] - side * random.uniform(0.25, 0.75)
        x, y = (
            np.clip(start, min(0, whole - part), max(0, whole - part))
            for start, part, whole in ((x, w, image.shape[1]), (y, side, image.shape[0]))
        )
        region = Box(x, subject.y + subject.h * random.uniform(0.2, 0.65) if legs else y, w, side)
        scale = size[0] / region.w, size[1] / region.h
        return crop(image, region, size, padding=int(random.integers(160))), [
            b.moved(-region.x, -region.y).scaled(*scale) for b in boxes
        ]

    def _room(self, size: Size, random: Generator) -> tuple[Image, list[Box]]:
        image = read_frame(pick(self._empty, random))
        side = min(image.shape[:2]) * random.uniform(0.4, 1)
        x, y = random.random(2) * (np.array(image.shape[1::-1]) - side)
        return crop(image, Box(x, y, side, side), size), []

    def _with_walkers(self, image: Image, boxes: list[Box], random: Generator) -> list[Box]:
        """Standing at several distances from a low camera, farthest first."""
        rows, columns = image.shape[:2]
        horizon, centre = random.uniform(0.35, 0.6) * rows, random.uniform(0, columns)
        for height in np.sort(0.22 * rows * 12 ** random.random(random.integers(1, 4))):
            cutout = swayed(cut_out(pick(self._cutouts, random)), random)
            width = height * cutout.shape[1] / cutout.shape[0]
            place = Box.around(centre + random.normal(0, 50), horizon - 0.3 * height, width, height)
            opacity = paste(image, cutout, place)
            boxes = [box for box in boxes if _uncovered(box, opacity)] + [
                Box.of_mask(opacity > 0.5)
            ]
        return boxes


def _uncovered(box: Box, opacity: Array) -> bool:
    cover = opacity[box.slices(opacity.shape)]
    return bool(cover.size and cover.mean() < 0.65)
