"""Telling the subject of a video from the other people in it."""

import cv2
import numpy as np

from tracking_models.crops import crop
from tracking_models.embedding import PartEmbedder
from tracking_models.gallery import Gallery, similarities
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

PARTS, VIEWS = 2, 60
COLOUR_SHARE = 0.4  # of a similarity; the embedder alone cannot tell portraits apart
BINS = 6  # for each of B, G and R


def colours_of(image: Image, chosen: Array | None = None) -> Array:
    """The roots of a histogram, so that the product of two is 1 for the same colours."""
    mask = None if chosen is None else chosen.view(np.uint8)
    counts = cv2.calcHist([image], [0, 1, 2], mask, [BINS] * 3, [0, 256] * 3).ravel()
    return np.sqrt(counts / max(counts.sum(), 1))


def appearances(embedder: PartEmbedder, image: Image, boxes: list[Box]) -> Array:
    """The embedder's parts in a row, and then the colours of the trunk."""

    def colours(box: Box) -> Array:
        trunk = crop(
            image, Box(box.x + 0.25 * box.w, box.y + 0.2 * box.h, box.w / 2, 0.7 * box.h), (16, 32)
        )
        return colours_of(trunk)

    parts = embedder.embed(image, boxes)
    return np.hstack([parts.reshape(len(boxes), -1), np.stack(list(map(colours, boxes)))])


def similarity(a: Array, b: Array) -> Array:
    (parts_a, colours_a), (parts_b, colours_b) = (np.hsplit(v, [-(BINS**3)]) for v in (a, b))
    parts = (views.reshape(len(views), PARTS, -1) for views in (parts_a, parts_b))
    alike = PartEmbedder.similarity(*parts)
    return (1 - COLOUR_SHARE) * alike + COLOUR_SHARE * colours_a @ colours_b.T


class Identity:
    """Galleries of the subject, and of the people who were seen beside them."""

    def __init__(self, first: Array) -> None:
        self._own, self._strangers = Gallery(first, VIEWS), Gallery(np.zeros_like(first), 2 * VIEWS)

    def compare(self, views: Array) -> Array:
        """The similarity of each view to the subject, and to the most similar stranger."""
        return similarities([self._own, self._strangers], views, similarity, best=1)

    def learn(self, boxes: list[Box], views: Array, subject: int) -> None:
        """A view of the subject counts only if nobody else is in it, and the other way round."""
        own = boxes[subject]
        apart = [
            view
            for box, view in zip(boxes, views, strict=True)
            if box.intersection(own).area < 0.2 * min(box.area, own.area)
        ]
        for view in apart:
            self._strangers.add(view)
        if len(apart) == len(boxes) - 1:
            self._own.add(views[subject])
