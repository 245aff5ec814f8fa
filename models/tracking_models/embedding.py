"""Descriptions of how people look, which can be compared when only part of them shows."""

from pathlib import Path

import numpy as np

from tracking_models.arrays import Array, Image
from tracking_models.boxes import Box
from tracking_models.catalogue import WEIGHTS
from tracking_models.crops import crop
from tracking_models.session import ONE_THREAD, Compute, Session

SIZE = (48, 96)


def likeness(a: Array, b: Array) -> Array:
    """Cosine similarity (n, m) over the parts that show in both of two sets of descriptions.

    A description is (parts, features); a part's length is how much of it shows.
    """
    shared = np.linalg.norm(a, axis=-1) @ np.linalg.norm(b, axis=-1).T
    return np.einsum("npf,mpf->nm", a, b) / (shared + 0.01)


class Embedder:
    def __init__(
        self, path: Path = WEIGHTS / "person_embedding.onnx", compute: Compute = ONE_THREAD
    ) -> None:
        self._session = Session(path, compute)

    def describe(self, image: Image, boxes: list[Box]) -> Array:
        """(boxes, parts, features); the parts are above and below the waist."""
        return self._session.run({"crops": np.stack([crop(image, box, SIZE) for box in boxes])})[0]
