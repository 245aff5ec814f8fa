"""Re-identification: the embeddings that are kept of one person, and how a view compares."""

from collections.abc import Callable, Sequence

import numpy as np

from tracking_util.arrays import Array

Similarity = Callable[[Array, Array], Array]  # the embedder's


class Gallery:
    def __init__(self, first: Array, size: int) -> None:
        self.views, self._size = first[None], size

    def add(self, embedding: Array) -> None:
        """When it is full, the older of the two most similar views goes, but never the first."""
        views = np.vstack([self.views, embedding[None]])
        if len(views) > self._size:
            flat = views.reshape(len(views), -1)
            products = flat @ flat.T
            distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
            distances[np.tril_indices(len(views))] = np.inf
            views = np.delete(views, 1 + distances[1:].min(1).argmin(), 0)
        self.views = views


def similarities(
    galleries: Sequence[Gallery], embeddings: Array, similarity: Similarity, best: int = 3
) -> Array:
    """(galleries, embeddings): the mean of the `best` views, so that no stray one can vouch."""
    if not galleries:
        return np.zeros((0, len(embeddings)))
    each = similarity(np.vstack([gallery.views for gallery in galleries]), embeddings)
    sizes = np.array([len(gallery.views) for gallery in galleries])
    padded = np.full((len(sizes), sizes.max(), len(embeddings)), -np.inf, np.float32)
    padded[np.arange(sizes.max()) < sizes[:, None]] = each
    top = np.sort(padded, 1)[:, -best:]
    return top.mean(1, where=top > -np.inf)
