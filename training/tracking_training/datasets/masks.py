"""Objects given as masks: DAVIS videos, and stills in `images/` with `masks/`."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from tracking_models.pictures import pictures_in, read_frame
from tracking_training.datasets.tracks import Sighting, Track
from tracking_util.boxes import Box


def _sightings(images: Path, masks: Path) -> Iterator[Sighting]:
    """Each grey level other than 0 is one object."""
    pictures = {path.stem: path for path in pictures_in(images)}
    for path in pictures_in(masks):
        if path.stem in pictures:
            mask = read_frame(path, cv2.IMREAD_GRAYSCALE)
            for value in np.flatnonzero(np.bincount(mask.ravel())[1:]) + 1:
                yield Sighting(pictures[path.stem], Box.of_mask(mask == value), path, int(value))


def read_masked_stills(folder: Path) -> Iterator[Track]:
    for sighting in _sightings(folder / "images", folder / "masks"):
        yield Track(sighting.image.stem, [sighting])


def read_davis(folder: Path) -> Iterator[Track]:
    """`Annotations/…/VIDEO/*.png`, mirrored by `JPEGImages`."""
    annotations = folder / "Annotations"
    for masks in sorted({path.parent for path in annotations.rglob("*.png")}):
        seen = list(_sightings(folder / "JPEGImages" / masks.relative_to(annotations), masks))
        for value in sorted({sighting.mask_value for sighting in seen}):
            yield Track(masks.name, [s for s in seen if s.mask_value == value])
