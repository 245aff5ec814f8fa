"""The compact GOTURN at run time."""

import numpy as np

from tracking_models.crops import crop
from tracking_models.session import Session
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from turtlebot_tracking.tracking.goturn.short_term import Prediction, sane

CONTEXT = 2.0
GRID = 16
LEARN_EVERY = 4  # frames; on the others the target's tower is skipped
LEARNING_RATE, EAGER_RATE = 0.12, 0.07
SIZE_RATE = 0.3
ASPECT_RATE = 0.07  # at which the box returns to the proportions that it started with
FIRST_SHARE = 0.5
SURER_SHARE = 0.65  # of the score, for whichever template is surer
PRIOR_SPREAD = 2.3  # cells
_CELLS = np.indices((GRID, GRID)).reshape(2, -1)
_NEIGHBOURS = np.abs(_CELLS[:, :, None] - _CELLS[:, None]).max(0) <= 1
_PRIOR = np.exp(-np.square(_CELLS - (GRID - 1) / 2).sum(0) / (2 * PRIOR_SPREAD**2))


def _is_whole(box: Box, shape: tuple[int, ...]) -> bool:
    """A box that the image's edge cuts off says nothing of the target's proportions."""
    return min(box.x, box.y, shape[1] - box.right, shape[0] - box.bottom) > 2


class CompactGoturn:
    """Matches against two templates: the first frame's, and a running mean of later ones."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._size = (session.inputs["crops"][1] or 0,) * 2
        self._memory = np.zeros(session.inputs["memory"], np.float32)  # type: ignore[arg-type]
        self._lesson: tuple[Array, tuple[float, float]] | None = None
        self._lessons = 0
        self._aspect: float | None = None

    def start(self, image: Image, box: Box) -> None:
        self._memory[:] = 0
        self._aspect = box.w / box.h if _is_whole(box, image.shape) else None
        self._lesson, self._lessons = (self._crop(image, box), (1.0, 1.0)), 0

    def learn(self, image: Image, box: Box, *, eager: bool = False) -> None:
        self._lessons += 1
        if self._lesson is None and (eager or self._lessons % LEARN_EVERY == 0):
            self._lesson = self._crop(image, box), (0.0, EAGER_RATE if eager else LEARNING_RATE)

    def refresh(self, image: Image, box: Box) -> None:
        self._lesson = self._lesson or (self._crop(image, box), (0.0, 0.7))

    def look(self, image: Image, near: Box) -> Prediction:
        search = self._crop(image, near)
        target, rate = self._lesson or (None, (0.0, 0.0))
        crops = search[None] if target is None else np.stack([target, search])
        heats, boxes, self._memory = self.session.run(
            {"crops": crops, "memory": self._memory, "rate": np.array(rate, np.float32)}
        )
        self._lesson = None
        votes = heats * [[FIRST_SHARE], [1 - FIRST_SHARE]]
        peak = (votes[:, :-1].sum(0) * _PRIOR).argmax()
        weights = votes[:, :-1] * _NEIGHBOURS[peak] + 1e-12
        cx, cy, *growth = (boxes * weights[:, None]).sum((0, 2)) / weights.sum()
        w, h = np.exp(SIZE_RATE * np.clip(growth, -0.5, 0.5)) * near[2:]
        if self._aspect and _is_whole(near, image.shape):
            # Mostly the width, which would otherwise creep out over railings and neighbours.
            pull = (self._aspect * h / w) ** ASPECT_RATE
            w, h = w * pull**0.75, h / pull**0.25
        region = near.grown(CONTEXT)
        box = Box.around(*map(float, (region.x + cx * region.w, region.y + cy * region.h, w, h)))
        absent = np.sort(heats[:, -1]) @ (SURER_SHARE, 1 - SURER_SHARE)
        return Prediction(sane(box, image.shape), float(1 - absent))

    def _crop(self, image: Image, box: Box) -> Array:
        return crop(image, box.grown(CONTEXT), self._size)
