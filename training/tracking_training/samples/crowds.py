"""Training pictures for the detector: photos, legs, pasted groups of people, and empty rooms."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tracking_models.crops import crop
from tracking_models.pictures import read_frame
from tracking_training.datasets.tracks import Sighting
from tracking_training.samples.augment import degraded, relit, swayed
from tracking_training.samples.scenes import backdrop, cut_out, paste, pick
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

# Width, height and pictures in a batch. Small ones are cheap; large ones show near people.
BATCHES = [(192, 160, 24), (224, 224, 14), (288, 288, 9)]
SURE = 0.85  # a label of less confidence is neither asked for nor punished
UNSURE = 0.5
MOST_PEOPLE = 64
Size = tuple[int, int]
Label = tuple[Box, float]  # with its confidence

_photo = lru_cache(maxsize=8000)(read_frame)


def _targets(labels: list[Label], size: Size) -> Array:
    """Corners and confidence, padded with zeros. Slivers and specks become unsure."""
    rows = []
    for whole, confidence in labels:
        box = whole.intersection(Box(0, 0, *size))
        sliver = box.h < 14 or box.w < 0.3 * whole.w or box.h < 0.15 * whole.h
        if box.area:
            rows.append([box.x, box.y, box.right, box.bottom, UNSURE if sliver else confidence])
    rows = rows[:MOST_PEOPLE]
    return np.array(rows + [[0] * 5] * (MOST_PEOPLE - len(rows)), np.float32)


class Crowds:
    def __init__(
        self, sets: list[list[Sighting]], cutouts: list[Sighting], empty: list[Path]
    ) -> None:
        """A set is drawn from in proportion to the square root of its number of people."""
        self._sets = []
        for sightings in sets:
            labels = defaultdict(list)
            for sighting in sightings:
                labels[sighting.image].append((sighting.box, sighting.confidence))
            self._sets.append(list(labels.items()))
        shares = np.sqrt([len(sightings) for sightings in sets])
        self._shares = shares / shares.sum()
        self._cutouts, self._empty = cutouts, empty

    def batch(self, random: Generator) -> list[Array]:
        samples = []
        width, height, count = pick(BATCHES, random)
        size = width, height
        for _ in range(count):
            chance = random.random()
            image, labels = self._view(size, random) if chance < 0.88 else self._room(size, random)
            if 0.72 < chance < 0.94:
                labels = self._with_group(image, labels, random)
            if random.random() < 0.5:
                image = cv2.flip(image, 1)
                labels = [(Box(width - b.right, b.y, b.w, b.h), score) for b, score in labels]
            if random.random() < 0.1:
                image = np.ascontiguousarray(image[..., random.permutation(3)])
            if random.random() < 0.2:  # as when the robot turns
                image = cv2.blur(image, (int(random.integers(3, 12)), 1))
            elif random.random() < 0.2:
                image = degraded(image, random)
            samples.append((relit(image, random, 1.3), _targets(labels, size)))
        return list(map(np.stack, zip(*samples, strict=True)))

    def _view(self, size: Size, random: Generator) -> tuple[Image, list[Label]]:
        """Part of a photo round one person, often cut off as a low camera sees people."""
        path, labels = pick(self._sets[random.choice(len(self._sets), p=self._shares)], random)
        weights = np.array([box.h**0.5 * (1 if score > SURE else 0.01) for box, score in labels])
        weights += 1e-6
        image, subject = _photo(path), labels[random.choice(len(labels), p=weights / weights.sum())]
        box = subject[0]
        legs = box.h > max(1.7 * box.w, 70) and random.random() < 0.35
        share = random.uniform(0.5, 1.9) if legs else 0.16 * 6.5 ** random.random() ** 0.8
        # A small subject is not blown up into a blur.
        side = np.clip(box.h / share, size[1] / 2.5, 1.5 * max(image.shape))
        # Some sets come squeezed into squares; this widens them again on average.
        squeeze = random.normal(-0.12 if image.shape[0] == image.shape[1] else 0, 0.12)
        w = side * size[0] / size[1] * np.exp(squeeze)
        x = box.centre[0] - w * random.uniform(0.1, 0.9)
        y = box.centre[1] - side * random.uniform(0.25, 0.75)
        x, y = (
            np.clip(start, min(0, whole - part), max(0, whole - part))
            for start, part, whole in ((x, w, image.shape[1]), (y, side, image.shape[0]))
        )
        region = Box(x, box.y + box.h * random.uniform(0.15, 0.65) if legs else y, w, side)
        scale = size[0] / region.w, size[1] / region.h
        return crop(image, region, size, padding=int(random.integers(160))), [
            (b.moved(-region.x, -region.y).scaled(*scale), score) for b, score in labels
        ]

    def _room(self, size: Size, random: Generator) -> tuple[Image, list[Label]]:
        image = backdrop(pick(self._empty, random))
        side = len(image) * random.uniform(0.4, 1)
        x, y = random.random(2) * (len(image) - side)
        return crop(image, Box(x, y, side, side), size), []

    def _with_group(self, image: Image, labels: list[Label], random: Generator) -> list[Label]:
        """People who stand close together before a low camera, farthest first."""
        rows, columns = image.shape[:2]
        horizon, centre = random.uniform(0.1, 0.6) * rows, random.uniform(0.1, 0.9) * columns
        above = random.uniform(0.2, 0.85)  # the share of a person over the horizon
        height = 0.25 * rows * 6 ** random.random()
        for _ in range(random.integers(1, 5)):
            height *= random.uniform(1, 1.25)
            cutout = swayed(cut_out(pick(self._cutouts, random)), random)
            width = height * cutout.shape[1] / cutout.shape[0] * random.uniform(0.9, 1.25)
            x = centre + random.uniform(-0.45, 0.45) * height
            opacity = paste(
                image, cutout, Box(x - width / 2, horizon - above * height, width, height)
            )
            labels = [(box, min(score, _trust(box, opacity))) for box, score in labels]
            labels.append((Box.of_mask(opacity > 0.5), 1.0))
        return labels


def _trust(box: Box, opacity: Array) -> float:
    """Someone who is now mostly covered is no longer asked for."""
    cover = opacity[box.slices(opacity.shape)]
    return UNSURE if cover.size and cover.mean() > 0.55 else 1.0
