"""Batches of target and search crops, with the true box in each search crop."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.random import Generator

from tracking_models.crops import crop
from tracking_training.samples.augment import degraded, laplace_motion, relit
from tracking_training.samples.scenes import Scenes, View
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

CONTEXT = 2.0  # the paper's k1 and k2


def _cut_off(view: View, side: int, share: float) -> View:
    """As if `share` of the object were beyond the top, bottom, left or right of the image."""
    height, width = view.image.shape[:2]
    edges = [0.0, float(height), 0.0, float(width)]
    box = view.box.clipped(view.image.shape)
    inward = share * (box.h, -box.h, box.w, -box.w)[side]
    edges[side] = (box.y, box.bottom, box.x, box.right)[side] + inward
    top, bottom, left, right = map(round, edges)
    image = view.image[top:bottom, left:right]
    return View(image, box.moved(-left, -top).clipped(image.shape), view.visible)


@dataclass(frozen=True)
class Pairs:
    scenes: Scenes
    size: int
    targets: int = 12
    searches_per_target: int = 4

    def batch(self, random: Generator) -> list[Array]:
        """Target crops, search crops, boxes (cx, cy, w, h as shares of the crop) and presence."""
        targets, searches = list[Image](), []
        for attempt in count():
            if len(targets) == self.targets:
                break
            if attempt > 100 * self.targets:
                raise InputError("the labelled boxes lie outside their pictures")
            first, later = self._views(random)
            if first.visible > 0.6 and min(*first.box[2:], *later.box[2:]) >= 4:
                flip = random.random() < 0.5
                targets.append(self._target(first, random)[:, :: -1 if flip else 1])
                for _ in range(self.searches_per_target):
                    search, (cx, cy, w, h), present = self._search(later, random)
                    if flip:
                        search, cx = search[:, ::-1], 1 - cx
                    searches.append(
                        (search, np.array([cx, cy, w, h], np.float32), np.float32(present))
                    )
        return [np.stack(targets), *map(np.stack, zip(*searches, strict=True))]

    def _views(self, random: Generator) -> tuple[View, View]:
        first, later = self.scenes.pair(random)
        chance = random.random()
        if chance < (
            0.03 if self.scenes.classic else 0.15
        ):  # the robot's low camera: legs, in one view or both
            share = random.uniform(0.05, 0.65)
            earlier = np.clip(share + random.normal(0, 0.2), 0, 0.65)
            return _cut_off(first, 0, earlier), _cut_off(later, 0, share)
        if not self.scenes.classic and chance < 0.21:  # on the way out of the picture
            return first, _cut_off(later, int(random.integers(1, 4)), random.uniform(0, 0.6))
        return first, later

    def _target(self, view: View, random: Generator) -> Image:
        size = np.exp(random.normal(0, 0.025, 2)) * view.box[2:]
        box = Box.around(*(view.box.centre + random.normal(0, 0.02, 2) * size), *size)
        patch = crop(view.image, box.grown(CONTEXT), (self.size, self.size))
        return degraded(relit(patch, random, 0.6), random)

    def _search(self, view: View, random: Generator) -> tuple[Image, tuple[float, ...], bool]:
        previous = laplace_motion(
            view.box, random, 1.0 if self.scenes.classic or random.random() < 0.6 else 2.2
        )
        present = view.visible > 0.25
        if not self.scenes.classic and random.random() < 0.07:  # the object is elsewhere
            away = random.choice([-1, 1], 2) * random.permutation([1.6, 0.0]) + random.normal(
                0, 0.1
            )
            previous, present = view.box.moved(*(away * view.box[2:])), False
        region = previous.grown(CONTEXT)
        angle = random.normal(0, 0.06) if random.random() < 0.5 else 0.0
        patch = crop(view.image, region, (self.size, self.size), angle=angle)
        dx, dy = np.subtract(view.box.centre, region.centre)
        cos, sin = np.cos(angle), np.sin(angle)
        centre = 0.5 + (cos * dx + sin * dy) / region.w, 0.5 + (cos * dy - sin * dx) / region.h
        box = (*centre, view.box.w / region.w, view.box.h / region.h)
        return degraded(relit(patch, random), random), box, present
