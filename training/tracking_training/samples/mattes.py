"""Training samples for the detail network: people, the stock models' masks, and the truth."""

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from tracking_models import detail, segmenters
from tracking_models.crops import Patch, crop
from tracking_models.pictures import read_frame
from tracking_training.datasets.tracks import Sighting
from tracking_training.samples.augment import degraded, relit
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.boxes import Box

BATCH = 12


def _framed(image: Image, alpha: Alpha, random: Generator) -> tuple[Image, Alpha]:
    """Some standing people become half-length portraits, and some become distant."""
    box, chance = Box.of_mask(alpha > 0.5), random.random()
    if chance < 0.2 and box.h > max(500, 2 * box.w):
        height = box.h * random.uniform(0.25, 0.55)
        head = Box.of_mask(alpha[: round(box.y + box.h / 8)] > 0.5)
        frame = Box(head.centre[0] - 0.42 * height, box.y - 0.12 * height, 0.84 * height, height)
        inside = frame.slices(image.shape)
        return image[inside], alpha[inside]
    if chance > 0.7 and box.h > 300:
        scale = random.uniform(70, 280) / box.h
        image, alpha = (
            cv2.resize(layer, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for layer in (image, alpha)
        )
    return image, alpha


class Mattes:
    """The stock models are slow, so each sighting is prepared once and varied afterwards."""

    def __init__(self, sightings: list[Sighting], seed: int) -> None:
        self._pose, self._selfie = segmenters.pose(), segmenters.selfie()
        random = np.random.default_rng(seed)
        prepared = (
            self._prepare(s, random) for s in tqdm(sightings, "semantic masks", mininterval=1)
        )
        self.samples = [sample for sample in prepared if sample is not None]

    def _prepare(self, sighting: Sighting, random: Generator) -> Array | None:
        truth = sighting.silhouette().astype(np.float32)
        image, alpha = _framed(read_frame(sighting.image), truth, random)
        true = Box.of_mask(alpha > 0.5)
        if min(true.w, true.h) < 12:
            return None
        # A detector's box is a little off, and tends to leave out what is carried.
        error = random.laplace(0, (0.03, 0.008, 0.03, 0.008)) * (true.w, true.h, true.w, true.h)
        box = Box.between(*(error + np.array([true.x, true.y, true.right, true.bottom]))).clipped(
            image.shape
        )
        body = segmenters.segment_region(self._pose, image, segmenters.body_region(box))
        framing = segmenters.portrait_region(box, image.shape)
        portrait = segmenters.segment_region(self._selfie, image, framing)
        region = detail.region_round(box)
        wanted = Patch(alpha, Box(0, 0, *image.shape[1::-1])).resampled(region, detail.SIZE)
        shown = detail.layers(image, box, body, portrait, region)
        return np.dstack([shown, np.rint(255 * wanted).astype(np.uint8)])

    def batch(self, random: Generator) -> list[Array]:
        chosen = random.integers(len(self.samples), size=BATCH)
        varied = np.stack([_varied(self.samples[index], random) for index in chosen])
        return [np.ascontiguousarray(varied[..., :6]), np.ascontiguousarray(varied[..., 6])]


def _varied(sample: Array, random: Generator) -> Array:
    size = np.array(detail.SIZE)
    centre, extent = size * random.normal(0.5, 0.015, 2), size * random.uniform(0.88, 1.03, 2)
    region, angle = Box.around(*centre, *extent), random.normal(0, 0.05)
    colour = crop(np.ascontiguousarray(sample[..., :3]), region, detail.SIZE, angle=angle)
    masks = crop(np.ascontiguousarray(sample[..., 3:]), region, detail.SIZE, angle=angle, padding=0)
    if random.random() < 0.3:
        colour = np.ascontiguousarray(colour[..., random.permutation(3)])
    if random.random() < 0.3:
        colour = degraded(colour, random)
    chance = random.random()
    if chance < 0.06:  # a user's own model takes the place of both stock models
        masks[..., 1] = masks[..., 0]
    elif chance < 0.12:  # so does a user's rough mask
        rough = cv2.resize(
            masks[..., 3], size // random.integers(2, 9), interpolation=cv2.INTER_AREA
        )
        masks[..., 0] = masks[..., 1] = 255 * (cv2.resize(rough, size) > random.uniform(40, 215))
    varied = np.dstack([relit(colour, random), masks])
    return varied[:, ::-1] if random.random() < 0.5 else varied
