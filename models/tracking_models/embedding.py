"""Embeddings of people's appearance, and how two are compared."""

from pathlib import Path
from typing import Protocol

import numpy as np

from tracking_models.catalogue import WEIGHTS
from tracking_models.crops import crop
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

IMAGENET_MEAN = np.array([123.7, 116.3, 103.5], np.float32)
IMAGENET_SPREAD = np.array([58.4, 57.1, 57.4], np.float32)
SHOWN = 0.5  # of each part, in a view of a whole person
STRANGERS = 0.25  # the similarity of two people, for which the tracker's thresholds are made
EXPECTED = (
    "an embedder written by `./run train`, or a re-identification model from RGB (n, 3, h, w) "
    "to (n, features)"
)


class Embedder(Protocol):
    def embed(self, image: Image, boxes: list[Box]) -> Array:
        """One embedding for each box of a BGR image, all of the same shape."""

    def similarity(self, a: Array, b: Array) -> Array:
        """(n, m) for n and m embeddings: 1 for the same view, about `STRANGERS` for two people."""


def is_ours(session: Session) -> bool:
    return (list(session.inputs), list(session.outputs)) == (["crops"], ["parts"])


class PartEmbedder:
    """Ours. It describes the upper and the lower body apart, so legs match a whole person."""

    def __init__(
        self,
        path: Path = WEIGHTS / "person_embedding.onnx",
        compute: Compute = ONE_THREAD,
        *,
        legs_pass: bool = False,
    ) -> None:
        """With `legs_pass`, the lower half of a whole person is also embedded by itself."""
        self._session, self._legs_pass = Session(path, compute), legs_pass
        if not is_ours(self._session):
            raise self._session.mismatch(EXPECTED)
        _, height, width, _ = self._session.inputs["crops"]
        self._size = width or 0, height or 0

    def embed(self, image: Image, boxes: list[Box]) -> Array:
        """(boxes, parts, features). A part's length is how much of it shows."""
        parts = self._run(image, boxes)
        whole = np.flatnonzero(np.linalg.norm(parts, axis=2).min(1) > SHOWN)
        if self._legs_pass and whole.size:
            halves = [Box(x, y + h / 2, w, h / 2) for x, y, w, h in (boxes[i] for i in whole)]
            both = parts[whole, 1] + self._run(image, halves)[:, 1]
            lengths = np.linalg.norm([parts[whole, 1], both], axis=2, keepdims=True)
            parts[whole, 1] = both * lengths[0] / lengths[1]
        return parts

    def _run(self, image: Image, boxes: list[Box]) -> Array:
        crops = np.stack([crop(image, box, self._size) for box in boxes])
        return self._session.run({"crops": crops})[0]

    @staticmethod
    def similarity(a: Array, b: Array) -> Array:
        """The cosine over the parts that show in both."""
        shared = np.sqrt((a * a).sum(2)) @ np.sqrt((b * b).sum(2)).T
        return a.reshape(len(a), -1) @ b.reshape(len(b), -1).T / (shared + 0.01)


class ReidEmbedder:
    """A re-identification model as torchreid exports it: RGB, scaled as for ImageNet."""

    def __init__(self, path: Path, compute: Compute = ONE_THREAD, *, strangers: float) -> None:
        """`strangers` is the usual cosine between two different people in this model."""
        self._session, self._strangers = Session(path, compute), strangers
        (self._input, shape), *others = self._session.inputs.items()
        if others or len(shape) != 4 or shape[1] != 3:
            raise self._session.mismatch(EXPECTED)
        self._batch, self._size = shape[0], (shape[3] or 128, shape[2] or 256)
        features = self._run(np.zeros((1, 3, *self._size[::-1]), np.float32))
        if np.squeeze(features).ndim != 1:
            raise self._session.mismatch(EXPECTED)

    def embed(self, image: Image, boxes: list[Box]) -> Array:
        rgb = np.stack([crop(image, box, self._size)[..., ::-1] for box in boxes])
        pixels = ((rgb - IMAGENET_MEAN) / IMAGENET_SPREAD).transpose(0, 3, 1, 2)
        step = self._batch or len(boxes)
        features = np.vstack([self._run(pixels[i : i + step]) for i in range(0, len(boxes), step)])
        features = features.reshape(len(boxes), -1)
        return features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-9)

    def similarity(self, a: Array, b: Array) -> Array:
        return np.maximum(1 - (1 - a @ b.T) * (1 - STRANGERS) / (1 - self._strangers), -1)

    def _run(self, pixels: Array) -> Array:
        """A model with a fixed batch size gets a full batch."""
        batch = np.resize(pixels, (self._batch or len(pixels), *pixels.shape[1:]))
        return self._session.run({self._input: batch})[0][: len(pixels)]
