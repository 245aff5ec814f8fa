"""Embeddings of how people look, which can be compared when only part of them shows."""

from pathlib import Path

import numpy as np

from tracking_models.catalogue import WEIGHTS
from tracking_models.crops import crop
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box


def similarity(a: Array, b: Array) -> Array:
    """Cosine similarity (n, m) over the parts that show in both of two sets of embeddings.

    An embedding is (parts, features); a part's length is how much of it shows.
    """
    shared = np.sqrt((a * a).sum(2)) @ np.sqrt((b * b).sum(2)).T
    return a.reshape(len(a), -1) @ b.reshape(len(b), -1).T / (shared + 0.01)


class Embedder:
    def __init__(
        self, path: Path = WEIGHTS / "person_embedding.onnx", compute: Compute = ONE_THREAD
    ) -> None:
        self._session = Session(path, compute)
        _, height, width, _ = self._session.inputs["crops"]
        self._size = width or 0, height or 0

    def embed(self, image: Image, boxes: list[Box]) -> Array:
        """(boxes, parts, features); the parts are above and below the waist."""
        return self._session.run(
            {"crops": np.stack([crop(image, box, self._size) for box in boxes])}
        )[0]
