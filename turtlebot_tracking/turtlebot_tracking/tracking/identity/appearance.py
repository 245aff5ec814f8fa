"""What the target looks like, and what those look like who were seen beside them."""

import math
import statistics
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from tracking_models.embedding import STRANGERS
from tracking_models.gallery import Gallery, Similarity, similarities
from tracking_util.arrays import Array
from turtlebot_tracking.tracking.frames import Person
from turtlebot_tracking.tracking.identity.likelihoods import Cues
from turtlebot_tracking.tracking.settings import PeopleSettings


class Appearance:
    def __init__(
        self, time: float, first: Person, similarity: Similarity, settings: PeopleSettings
    ) -> None:
        self._similarity, self._settings = similarity, settings
        self._gallery = Gallery(first.embedding, settings.gallery_size)
        self._learnt_at, self._shown = time, first.shown
        self._recent: deque[float] = deque(maxlen=settings.gallery_size)  # its own similarities
        self._statures: deque[float] = deque(maxlen=settings.gallery_size)
        self.strangers: dict[Any, tuple[Gallery, float]] = {}  # with their similarity

    @property
    def stature(self) -> float:
        """NaN until depth has measured it."""
        return statistics.median(self._statures or [math.nan])

    def cues(
        self,
        time: float,
        people: list[Person],
        placed: Callable[[Any], Array],
        *,
        has_depth: bool,
    ) -> Cues:
        """`placed` takes a stranger's key, and gives the log odds that they are at each place."""
        galleries = [self._gallery, *(gallery for gallery, _ in self.strangers.values())]
        embeddings = np.stack([person.embedding for person in people])
        alike = similarities(galleries, embeddings, self._similarity)
        own, each = alike[0], np.ones(len(people))
        places = np.reshape(list(map(placed, self.strangers)), alike[1:].shape)
        rivals = alike[1:] + self._settings.similarity_unit * np.minimum(places, 0)
        crowd = [STRANGERS, STRANGERS, *(usual for _, usual in self.strangers.values())]
        gap = abs(time - self._learnt_at)
        return Cues(
            similarity=own,
            rival=rivals.max(0, initial=0),
            usual=each * statistics.median(self._recent or [self._settings.same_person]),
            crowd=each * statistics.fmean(crowd),
            stale=each * gap / (gap + self._settings.track_timeout),
            taller=np.array([person.stature for person in people]) - self.stature,
            hidden=1 - np.minimum([person.shown for person in people], self._shown),
            ranged=each * has_depth,
            weak=1 - np.array([person.score or self._settings.sure_score for person in people]),
        )

    def differs(self, similarity: Array) -> Array:
        """Whether each view is less like the target than their own views are."""
        return (
            similarity < statistics.median(self._recent or [1]) - self._settings.similarity_unit / 2
        )

    def learn_target(self, time: float, person: Person, similarity: float) -> None:
        self._gallery.add(person.embedding)
        self._recent.append(similarity)
        if math.isfinite(person.stature):
            self._statures.append(person.stature)
        self._learnt_at, self._shown = time, max(self._shown, person.shown)

    def learn_stranger(self, key: Hashable, person: Person, similarity: float) -> None:
        """Those who were seen longest ago are forgotten."""
        views = self._settings.track_views
        if known := self.strangers.pop(key, None):
            known[0].add(person.embedding)
            self.strangers[key] = known[0], known[1] + (similarity - known[1]) / views
        else:
            self.strangers[key] = Gallery(person.embedding, views), similarity
        if len(self.strangers) > 2 * self._settings.most_detections:
            del self.strangers[next(iter(self.strangers))]
