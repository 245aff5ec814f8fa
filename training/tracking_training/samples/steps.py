"""Training samples for the propagation network: masks that the flow has carried, and the truth."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from matting_service.masks import box_of
from matting_service.semantic import region_round
from matting_service.video.propagation import Step
from tracking_models.crops import Patch, crop
from tracking_models.pictures import read_frame
from tracking_models.propagation import CARRIED, CHANNELS, SIZE
from tracking_training.datasets.tracks import Sighting, Track
from tracking_util.arrays import Alpha, Array
from tracking_util.errors import InputError

BATCH, CHAIN = 16, 2  # samples, and steps from each frame
FAST_SHARE = 0.2  # of the chains, which leave out every other frame
KEY_SIDES = (56, 128)  # pixels along a mask from SAM, and along one from the network
LEAST_SIDE = 12  # pixels of a subject's box
MOST_STARTS = 6000  # each keeps 360 kB


def _truth(sighting: Sighting) -> Alpha:
    return sighting.silhouette().astype(np.float32)


def _chain(sightings: list[Sighting], random: Generator) -> Iterator[Array]:
    """A later step starts from a mask that is only partly mended, as the network's own will be."""
    first, *rest = sightings
    before, side = read_frame(first.image), int(random.choice(KEY_SIDES))
    region = region_round(first.box, before.shape)
    mask = Patch(crop(_truth(first), region, (side, side), padding=0), region)
    for sighting in rest:
        after = read_frame(sighting.image)
        step = Step(before, after, mask, box_of(mask))
        if min(step.box.w, step.box.h) < LEAST_SIDE:
            return
        region = region_round(step.box, after.shape)
        layers, truth = step.layers(region), crop(_truth(sighting), region, SIZE, padding=0)
        yield np.dstack([layers, cv2.convertScaleAbs(truth, alpha=255)])
        mended, carried = random.uniform(0.3, 1), layers[..., CARRIED] / np.float32(255)
        before, mask = after, Patch(mended * truth + (1 - mended) * carried, region)


class Steps:
    """The flow is slow, so each sample is prepared once and varied afterwards."""

    def __init__(self, tracks: list[Track], seed: int) -> None:
        random = np.random.default_rng(seed)
        starts = [(t.sightings, index) for t in tracks for index in range(len(t.sightings))]
        self.samples: list[Array] = []
        for number in tqdm(random.permutation(len(starts))[:MOST_STARTS], "flow", mininterval=1):
            sightings, index = starts[number]
            stride = int(random.choice((-1, 1))) * (1 + (random.random() < FAST_SHARE))
            if min(sightings[index].box[2:]) >= LEAST_SIDE:
                self.samples += _chain(sightings[index::stride][: CHAIN + 1], random)
        if not self.samples:
            raise InputError("this network needs videos with masks, laid out as DAVIS is")

    def batch(self, random: Generator) -> list[Array]:
        batch = np.stack([self.samples[n] for n in random.integers(len(self.samples), size=BATCH)])
        batch = batch[:, :, ::-1] if random.random() < 0.5 else batch
        batch = batch.swapaxes(1, 2) if random.random() < 0.3 else batch
        colours = random.permutation(3)
        layers = batch[..., [*colours, *(colours + 3), *range(CARRIED, CHANNELS)]]
        return [np.ascontiguousarray(layers), np.ascontiguousarray(batch[..., CHANNELS])]
