"""Telling the subject of a video from the other people in it."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from tracking_models.crops import crop
from tracking_models.embedding import PartEmbedder
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

COLOUR = 0.4  # its share of a similarity; the embedder alone cannot tell portraits apart
BINS = 6  # for each of B, G and R


class Appearance(NamedTuple):
    embedding: Array
    colours: Array  # square roots of a histogram, so that a dot product compares two


def appearances(embedder: PartEmbedder, image: Image, boxes: list[Box]) -> list[Appearance]:
    def colours(box: Box) -> Array:
        trunk = crop(
            image, Box(box.x + 0.25 * box.w, box.y + 0.2 * box.h, box.w / 2, 0.7 * box.h), (16, 32)
        )
        counts = cv2.calcHist([trunk], [0, 1, 2], None, [BINS] * 3, [0, 256] * 3).ravel()
        return np.sqrt(counts / counts.sum())

    return list(map(Appearance, embedder.embed(image, boxes), map(colours, boxes)))


def _most_similar(known: list[Appearance], views: list[Appearance]) -> Array:
    if not known:
        return np.zeros(len(views))
    (embeddings, colours), (new_embeddings, new_colours) = (
        map(np.stack, zip(*group, strict=True)) for group in (known, views)
    )
    alike = PartEmbedder.similarity(embeddings, new_embeddings)
    return ((1 - COLOUR) * alike + COLOUR * colours @ new_colours.T).max(0)


class Identity:
    """Views of the subject, and of the people who were seen beside them."""

    def __init__(self, first: Appearance) -> None:
        self._first = first
        self._recent: deque[Appearance] = deque(maxlen=60)
        self._strangers: deque[Appearance] = deque(maxlen=300)

    def compare(self, views: list[Appearance]) -> tuple[Array, Array]:
        """The similarity of each view to the subject, and to the most similar stranger."""
        own = [self._first, *self._recent]
        return _most_similar(own, views), _most_similar(list(self._strangers), views)

    def learn(self, boxes: list[Box], views: list[Appearance], subject: int) -> None:
        """A view of the subject counts only if nobody else is in it, and the other way round."""
        own = boxes[subject]
        apart = [
            view
            for box, view in zip(boxes, views, strict=True)
            if box.intersection(own).area < 0.2 * min(box.area, own.area)
        ]
        self._strangers.extend(apart)
        if len(apart) == len(boxes) - 1:
            self._recent.append(views[subject])
