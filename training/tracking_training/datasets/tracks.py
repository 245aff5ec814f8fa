"""What every reader returns."""

from dataclasses import dataclass
from pathlib import Path

import cv2

from tracking_models.pictures import read_frame
from tracking_util.arrays import Array
from tracking_util.boxes import Box


@dataclass(frozen=True)
class Sighting:
    """One object in one picture. An empty box means that it is out of view."""

    image: Path
    box: Box
    mask: Path | None = None
    mask_value: int = 255
    corners: tuple[float, ...] = ()  # x and y in turn, where the label is a polygon
    confidence: float = 1.0  # below 1 where a model made the label

    def silhouette(self) -> Array:
        """True where its mask shows the object."""
        assert self.mask is not None
        return read_frame(self.mask, cv2.IMREAD_GRAYSCALE) == self.mask_value


@dataclass(frozen=True)
class Track:
    """One object through consecutive frames. A still is a track of one sighting."""

    name: str
    sightings: list[Sighting]
    origin: int = 0  # the number of the first pixel in its labels' file
