"""SAM 2.1: the mask of whatever is in a box, be it a person or a thing."""

from itertools import product
from typing import NamedTuple

import numpy as np

from tracking_models import catalogue
from tracking_models.converters import sam
from tracking_models.crops import crop
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

TILE = 224  # pixels; the network's input is a grid of these
STRIDE = 4  # of its masks
TRAINED_SIDE = 1024


class Features(NamedTuple):
    """What SAM sees in one region of an image. They serve for any number of boxes."""

    region: Box
    maps: dict[str, Array]

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of its masks and hints."""
        height, width = self.maps["fine"].shape[:2]
        return width, height


def input_size(region: Box, tiles: int) -> tuple[int, int]:
    """The largest grid of at most so many tiles, among those with about the region's shape."""

    def merit(grid: tuple[int, ...]) -> float:
        stretch = abs(np.log(grid[0] * region.h / (grid[1] * region.w)))
        return float(np.log(grid[0] * grid[1]) - 1.5 * stretch)

    grids = [grid for grid in product(range(1, 5), repeat=2) if grid[0] * grid[1] <= tiles]
    columns, rows = max(grids, key=merit)
    return TILE * columns, TILE * rows


class Sam:
    def __init__(self, compute: Compute = ONE_THREAD) -> None:
        converters = {"": sam.convert_encoder, "decoder": sam.convert_decoder}
        paths = catalogue.converted_parts(catalogue.SAM, dict(converters))
        self._encoder, self._decoder = (Session(path, compute) for path in paths)

    def encode(self, image: Image, region: Box, tiles: int) -> Features:
        """The time that it takes is in proportion to `tiles`."""
        rgb = crop(image, region, input_size(region, tiles))[..., ::-1].astype(np.float32)
        maps = self._encoder.run({"rgb": rgb})
        return Features(region, dict(zip(self._encoder.outputs, maps, strict=True)))

    def segment(
        self, features: Features, box: Box, hint: Array | None = None
    ) -> tuple[Array, float]:
        """Logits over the region, and SAM's confidence in them. `hint` is a guess at the logits."""
        return self._decode(features, {2: (box.x, box.y), 3: (box.right, box.bottom)}, hint)

    def segment_at(self, features: Features, x: float, y: float) -> tuple[Array, float]:
        """The same, for the thing at one pixel of the image."""
        return self._decode(features, {1: (x, y)}, None)

    def _decode(
        self, features: Features, points: dict[int, tuple[float, float]], hint: Array | None
    ) -> tuple[Array, float]:
        """`points` are by the decoder's number for their kind."""
        region, (rows, columns) = features.region, features.maps["coarse"].shape[:2]
        share = STRIDE * np.array(features.size) / TRAINED_SIDE
        cells = (np.indices((rows, columns))[::-1].reshape(2, -1).T + 0.5) / (columns, rows)
        places = (np.array(list(points.values())) - region[:2]) / region[2:]
        prompts = {
            "centres": 0.5 + (cells - 0.5) * share,
            "points": 0.5 + (places - 0.5) * share,
            "kinds": np.eye(4)[list(points)],
            "hint": np.zeros(features.size[::-1]) if hint is None else hint,
            "has_hint": np.array([hint is not None]),
        }
        feeds = {name: value.astype(np.float32) for name, value in prompts.items()}
        logits, overlap = self._decoder.run(features.maps | feeds)
        return logits, float(overlap[0])
