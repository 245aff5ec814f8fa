"""The ways in which one person or object has looked."""

import numpy as np

from tracking_models.arrays import Array
from tracking_models.embedding import likeness

NOVEL = 0.95  # likeness below which a view is worth keeping


class Gallery:
    def __init__(self, first: Array, size: int) -> None:
        self._views, self._size = first[None], size

    def likeness(self, looks: Array) -> float:
        """The mean of the best few matches, so that one stray view cannot vouch for a stranger."""
        return float(np.sort(likeness(looks[None], self._views)[0])[-3:].mean())

    def add(self, looks: Array) -> None:
        if len(self._views) >= 3 and self.likeness(looks) > NOVEL:
            return
        self._views = np.concatenate([self._views, looks[None]])
        if len(self._views) > self._size:
            # The most redundant view goes, but never the first: that one the user chose.
            flat = self._views.reshape(len(self._views), -1)
            gaps = np.linalg.norm(flat[1:, None] - flat, axis=2)
            self._views = np.delete(self._views, 1 + np.sort(gaps, 1)[:, 1].argmin(), 0)
