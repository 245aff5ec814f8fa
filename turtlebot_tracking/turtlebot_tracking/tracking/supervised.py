"""Plug-ins, with each call timed and each result checked. A failure is a `PluginError`."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from tracking_models.detection.base import Detection
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.plugins import Plugin, PluginError
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.goturn.short_term import sane
from turtlebot_tracking.tracking.states import Estimate, Status

ROUNDING = 0.01  # by which rounding may take a score or a similarity out of its range
WARM_UP_SHAPE = (480, 640, 3)


def _numbers(value: object, shape: tuple[int, ...], what: str) -> Array:
    numbers = np.asarray(value, float)
    if numbers.shape != shape or not np.isfinite(numbers).all():
        raise InputError(f"{what} must be finite and of shape {shape}, not {value!r:.80}")
    return numbers


def _box(value: object) -> Box:
    box = Box(*_numbers(value, (4,), "a box").tolist())
    if min(box.w, box.h) <= 0:
        raise InputError(f"the box {box} is empty")
    return box


def _score(value: float) -> float:
    if not -ROUNDING <= value <= 1 + ROUNDING:
        raise InputError(f"a score must be from 0 to 1, not {value}")
    return min(max(float(value), 0.0), 1.0)


class Supervised:
    def __init__(self, plugin: Plugin, context: object, time_limit: float) -> None:
        self.plugin, self._time_limit = plugin, time_limit
        self._part, self._lock = plugin.create(context), threading.Lock()
        if time_limit < math.inf:
            with suppress(Exception):  # it is named if it fails on a real image too
                self._warm_up(np.full(WARM_UP_SHAPE, 128, np.uint8))

    def _warm_up(self, image: Image) -> None:
        """A network's first call may take seconds, which must not count against the limit."""

    @property
    def is_running(self) -> bool:
        return self._lock.locked()

    def retune(self, plugin: Plugin) -> None:
        if plugin.settings != self.plugin.settings:
            with self._call():
                self._part.retune(plugin.settings)
            self.plugin = plugin

    @contextmanager
    def _call(self) -> Iterator[None]:
        """One call at a time, so that a plug-in need not be safe for threads."""
        if not self._lock.acquire(timeout=min(self._time_limit, threading.TIMEOUT_MAX)):
            raise PluginError(f"{self.plugin} has not returned for {self._time_limit:g} s")
        try:
            with self.plugin.supervised(self._time_limit):
                yield
        finally:
            self._lock.release()


class SupervisedDetector(Supervised):
    def _warm_up(self, image: Image) -> None:
        self._part.detect(image)

    def detect(self, image: Image) -> list[Detection]:
        with self._call():
            found = [
                Detection(_box(box).clipped(image.shape), _score(score))
                for box, score, *_ in self._part.detect(image)
            ]
        found = [one for one in found if min(one.box.w, one.box.h) >= 2]
        return sorted(found, key=lambda one: -one.score)


class SupervisedEmbedder(Supervised):
    _shape: tuple[int, ...] = ()

    def _warm_up(self, image: Image) -> None:
        self._part.embed(image, [Box(0, 0, image.shape[1] / 4, image.shape[0])])

    def embed(self, image: Image, boxes: list[Box]) -> Array:
        with self._call():
            embeddings = np.array(self._part.embed(image, boxes), np.float32)
            self._shape = self._shape or embeddings.shape[1:] or (1,)
            _numbers(embeddings, (len(boxes), *self._shape), "the embeddings")
        return embeddings

    def similarity(self, a: Array, b: Array) -> Array:
        with self._call():
            alike = _numbers(self._part.similarity(a, b), (len(a), len(b)), "the similarities")
            if np.abs(alike).max() > 1 + ROUNDING:
                raise InputError(f"a similarity must be from -1 to 1, not {np.abs(alike).max():g}")
        return alike


class SupervisedTracker(Supervised):
    def start(self, frame: Frame, box: Box) -> None:
        with self._call():
            self._part.start(frame, box)

    def update(self, frame: Frame) -> Estimate:
        with self._call():
            estimate = self._part.update(frame)
            if not isinstance(estimate, Estimate):
                raise InputError(f"update must return an Estimate, not {estimate!r:.80}")
            status, score = Status(estimate.status), _score(estimate.score)
            track = None if estimate.track is None else int(estimate.track)
            candidates = {int(n): _score(p) for n, p in dict(estimate.candidates).items()}
            checked = Estimate(status, score=score, track=track, candidates=candidates)
            if status is not Status.TRACKING:
                return checked
            if not (box := _box(estimate.box)).clipped(frame.image.shape).area:
                raise InputError(f"the box {box} is outside the image")
            checked = replace(checked, box=sane(box, frame.image.shape))
            if estimate.place is None:
                return checked
            place = _numbers(estimate.place, (2,), "a place")
            velocity = _numbers(estimate.velocity, (2,), "a velocity")
            if math.hypot(*place, *velocity) > np.finfo(np.float32).max ** 0.5:
                raise InputError(f"the place {place} or the velocity {velocity} is too large")
            return replace(checked, place=place, velocity=velocity)
