"""Training crops for the identity network: several partial views of each of many people."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tracking_models.arrays import Array, Image
from tracking_models.boxes import Box
from tracking_models.crops import crop
from tracking_models.datasets.tracks import Sighting
from tracking_models.embedding import SIZE
from tracking_models.errors import InputError
from tracking_models.pictures import pictures_in, read_frame
from tracking_models.training.augment import degraded, relit, swayed
from tracking_models.training.scenes import backdrop, cut_out, paste, pick

PEOPLE, VIEWS = 32, 4
CANVAS = (128, 160)


def _dyed(cutout: Array, random: Generator) -> Array:
    """The same shape in plain clothes of new colours: another person."""
    height = len(cutout)
    clothes = 255 * random.uniform(0.1, 0.95, (2, 3)) ** 1.5
    if random.random() < 0.4:
        clothes[1] = 0.6 * clothes[1].mean() + 0.25 * clothes[1]
    shade = cv2.blur(cutout[..., 1], (5, 5)).astype(np.float32)
    dyed = cutout.copy()
    for rows, colour in zip(
        np.split(np.arange(height), [height // 7, height // 2])[1:], clothes, strict=True
    ):
        light = 1 + (shade[rows] - shade[rows].mean()) / 400
        dyed[rows, :, :3] = (light[..., None] * colour).clip(0, 255)
    return dyed


class Identities:
    def __init__(self, crops: list[Path], cutouts: list[Sighting], backgrounds: list[Path]) -> None:
        """`crops` are laid out as Market-1501 is: a file's name starts with its person's number."""
        people = defaultdict(list)
        for path in (path for folder in crops for path in pictures_in(folder)):
            people[path.parent, path.name.split("_")[0]].append(read_frame(path))
        self._people = [views for views in people.values() if len(views) >= VIEWS]
        if len(self._people) < PEOPLE:
            raise InputError(f"this network needs {VIEWS} crops of each of {PEOPLE} people or more")
        self._cutouts, self._backgrounds = cutouts, backgrounds

    def batch(self, random: Generator) -> list[Array]:
        wholes = []
        for index in random.choice(len(self._people), PEOPLE * 5 // 8, replace=False):
            order = random.permutation(3) if random.random() < 0.25 else [0, 1, 2]
            views = self._people[index]
            for view in random.choice(len(views), VIEWS, replace=False):
                wholes.append((np.ascontiguousarray(views[view][..., order]), Box(4, 2, 56, 124)))
        while len(wholes) < PEOPLE * VIEWS:
            cutout = cut_out(pick(self._cutouts, random))
            cutout = _dyed(cutout, random) if random.random() < 0.5 else cutout
            wholes += [self._placed(cutout, random) for _ in range(VIEWS)]
        crops, shown = zip(*(_partial(*whole, random) for whole in wholes), strict=True)
        return [np.stack(crops), np.arange(PEOPLE).repeat(VIEWS), np.array(shown, np.float32)]

    def _placed(self, cutout: Array, random: Generator) -> tuple[Image, Box]:
        region = Box(*random.uniform(0, 190, 2), *np.array(CANVAS) * random.uniform(0.5, 1.2))
        image = crop(backdrop(pick(self._backgrounds, random)), region, CANVAS)
        place = Box.around(64, 80, 110, 150)
        if random.random() < 0.3:
            other = swayed(cut_out(pick(self._cutouts, random)), random)
            paste(image, other, place.moved(random.choice([-1, 1]) * random.uniform(25, 50), 0))
        return image, Box.of_mask(paste(image, swayed(cutout, random), place) > 0.5)


def _partial(image: Image, body: Box, random: Generator) -> tuple[Image, tuple[float, float]]:
    """A crop of the whole body, the legs or the top, and the shares of each half that it shows."""
    chance, top, bottom = random.random(), 0.0, 1.0
    if chance < 0.4:
        top = random.uniform(0.05, 0.65)
    elif chance < 0.55:
        bottom = random.uniform(0.4, 0.9)
    box = Box(body.x, body.y + top * body.h, body.w, (bottom - top) * body.h)
    size = np.exp(random.normal(0, (0.12, 0.03))) * box[2:]
    box = Box.around(*(box.centre + random.normal(0, (0.06, 0.02)) * size), *size)
    patch = crop(image, box.clipped(image.shape), SIZE)
    patch = relit(degraded(patch, random) if random.random() < 0.3 else patch, random, 0.9)
    shown = max(0.0, min(bottom, 0.5) - top) * 2, max(0.0, bottom - max(top, 0.5)) * 2
    return (cv2.flip(patch, 1) if random.random() < 0.5 else patch), shown
