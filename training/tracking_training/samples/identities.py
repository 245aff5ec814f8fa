"""Training crops for the embedder: several partial, occluded and relit views of many people."""

import re
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tracking_models.pictures import pictures_in, read_frame
from tracking_training.datasets.tracks import Sighting
from tracking_training.samples.augment import degraded, relit, swayed
from tracking_training.samples.scenes import backdrop, cut_out, paste, pick
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

SIZE = (64, 128)
REAL, RENDERED, VIEWS = 18, 2, 4  # people of each kind in a batch, and crops of each person
MOST_PEOPLE = 4096
WAIST = 0.48  # of a body's height, from the top
WHOLE = Box(0, 0, *SIZE)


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
        """`crops` are laid out as Market-1501 is: a file's name starts with its person's number.

        A name that ends in `_cut40` says that the top 40% of the person is not in the crop.
        """
        people = defaultdict(list)
        for path in (path for folder in crops for path in pictures_in(folder)):
            image = cv2.resize(read_frame(path), SIZE, interpolation=cv2.INTER_AREA)
            cut = re.search(r"_cut(\d\d?)$", path.stem)
            people[path.parent, path.name.split("_")[0]].append(
                (image, int(cut[1]) / 100 if cut else 0.0)
            )
        self._people = [views for views in people.values() if len(views) >= VIEWS]
        if not REAL <= len(self._people) <= MOST_PEOPLE:
            raise InputError(
                f"this network needs {VIEWS} crops of each of {REAL} to {MOST_PEOPLE} people, "
                f"but there are {len(self._people)} such people"
            )
        views = np.minimum([len(views) for views in self._people], 25)
        self._chances = views / views.sum()
        self._cutouts, self._backgrounds = cutouts, backgrounds

    def batch(self, random: Generator) -> list[Array]:
        real = random.choice(len(self._people), REAL, replace=False, p=self._chances)
        wholes = [
            self._people[person][view]
            for person in real
            for view in random.choice(len(self._people[person]), VIEWS, replace=False)
        ]
        for _ in range(RENDERED):
            cutout = cut_out(pick(self._cutouts, random))
            cutout = _dyed(cutout, random) if random.random() < 0.7 else cutout
            wholes += [(self._placed(cutout, random), 0.0) for _ in range(VIEWS)]
        crops, shown, waist = zip(
            *(self._view(image.copy(), cut, random) for image, cut in wholes), strict=True
        )
        people = np.append(real, MOST_PEOPLE + np.arange(RENDERED)).repeat(VIEWS)
        return [np.stack(crops), people, np.array(shown, np.float32), np.array(waist, np.float32)]

    def _scenery(self, size: tuple[int, int], random: Generator) -> Image:
        x, y = random.integers(0, 384 - 128, 2)
        return backdrop(pick(self._backgrounds, random))[y : y + size[1], x : x + size[0]].copy()

    def _placed(self, cutout: Array, random: Generator) -> Image:
        image = self._scenery(SIZE, random)
        paste(image, swayed(cutout, random), Box.around(*WHOLE.centre, 88, 124))
        return image

    def _view(
        self, image: Image, cut: float, random: Generator
    ) -> tuple[Image, tuple[float, float], float]:
        """The whole body, the legs or the top; how much of each half shows; and the waist's row."""
        if random.random() < 0.2:
            side = random.choice([-1, 1]) * random.uniform(22, 40)
            other = WHOLE.grown(random.uniform(0.95, 1.3)).moved(side, random.uniform(0, 20))
            paste(image, cut_out(pick(self._cutouts, random)), other)
        if random.random() < 0.25:
            w, h = random.integers((12, 12), (44, 48))
            x, y = random.integers((SIZE[0] - w, SIZE[1] - h))
            image[y : y + h, x : x + w] = self._scenery((w, h), random)
        chance, top, bottom = random.random(), 0.0, 1.0
        if cut:
            top = cut
        elif chance < 0.36:
            top = random.uniform(0.2, 0.6)
        elif chance < 0.44:
            bottom = random.uniform(0.45, 0.85)
        # A detector's box is tighter than the training sets', the more so round legs.
        width = random.uniform(0.72 - 0.2 * top, 1.05) * random.choice([-1, 1])
        centre = (0.5 + random.normal(0, 0.05)) * SIZE[0]
        first, last = random.normal((0 if cut else top, bottom), 0.025)
        view = [[width, 0, centre - width * SIZE[0] / 2], [0, last - first, first * SIZE[1]]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        image = cv2.warpAffine(image, np.array(view), SIZE, None, flags, cv2.BORDER_REPLICATE)
        if random.random() < 0.15:
            image = cv2.blur(image, (int(random.integers(4, 16)), 1))
        elif random.random() < 0.2:
            image = degraded(image, random)
        upper, lower = max(0, min(bottom, WAIST) - top), max(0, bottom - max(top, WAIST))
        shown = upper / WAIST, lower / (1 - WAIST)
        return relit(image, random, 0.7), shown, (WAIST - top) / (bottom - top)
