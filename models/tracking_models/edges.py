"""Networks that turn a coarse mask into alpha, at the resolution that they are given."""

from pathlib import Path

import cv2
import numpy as np

from tracking_models.catalogue import WEIGHTS
from tracking_models.session import CUDA, ONE_THREAD, Compute, Session
from tracking_util.arrays import Array, Image

SHIPPED = WEIGHTS / "matting_edges.onnx"
EXPECTED = (
    "a network written by `./run train --network edges`, or a ViTMatte from RGB and a trimap "
    "(1, 4, h, w) to alpha (1, 1, h, w), for any size"
)
GPU_STEP = 384  # pixels; every tile is padded to one shape, since each new one is slow on a GPU
TRIMAP_BAND = 17  # pixels across the unknown band of a trimap, at the least


class EdgeNetwork:
    def __init__(self, path: Path = SHIPPED, compute: Compute = ONE_THREAD) -> None:
        self._session = Session(path, compute)
        (self._input, shape), *others = self._session.inputs.items()
        self._is_ours = self._input == "layers" and shape == [1, None, None, 4]
        if others or not (self._is_ours or shape[1:] in ([4, None, None], [None] * 3)):
            raise self._session.mismatch(EXPECTED)

    @property
    def provider(self) -> str:
        return self._session.provider

    def refine(self, image: Image, coarse: Array) -> Array:
        """Both masks are bytes, at the size of the BGR image."""
        height, width = coarse.shape
        step = GPU_STEP if self.provider == CUDA else 16 if self._is_ours else 32
        layers = cv2.copyMakeBorder(
            np.dstack([image, coarse]), 0, -height % step, 0, -width % step, cv2.BORDER_REPLICATE
        )
        alpha = (
            self._session.run({"layers": layers[None]})[0][0]
            if self._is_ours
            else self._by_trimap(layers)
        )
        return cv2.convertScaleAbs(alpha[:height, :width], alpha=255)

    def _by_trimap(self, layers: Array) -> Array:
        window, coarse = np.ones((TRIMAP_BAND, TRIMAP_BAND), np.uint8), layers[..., 3].copy()
        solid, clear = cv2.erode(coarse, window) > 230, cv2.dilate(coarse, window) < 25
        trimap = 0.5 + 0.5 * solid - 0.5 * clear
        planes = np.dstack([layers[..., 2::-1] / 127.5 - 1, trimap]).transpose(2, 0, 1)[None]
        alpha = self._session.run({self._input: np.ascontiguousarray(planes, np.float32)})[0]
        if alpha.shape != (1, 1, *coarse.shape):
            raise self._session.mismatch(EXPECTED)
        return np.where(solid | clear, trimap, alpha[0, 0].clip(0, 1))
