"""Stand-ins for the detector, the embedder and GOTURN, which read labels in place of colour."""

import math
from contextvars import ContextVar
from statistics import NormalDist

import numpy as np

from tracking_models.detection.base import Detection
from tracking_models.embedding import PartEmbedder
from tracking_models.session import Session
from tracking_simulation.engines.quick import behaviour
from tracking_simulation.engines.quick.behaviour import SHARES, kind_of, neighbour_of, view_of
from tracking_simulation.engines.quick.labels import Figure, figures_in
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from turtlebot_tracking.tracking.goturn.short_term import Prediction, sane

SCENARIO: ContextVar[Scenario] = ContextVar("scenario")
FEATURES, WAVES = 64, 6
SEARCHED, SIZE_RATE = 2.0, 0.3  # as the compact GOTURN's
FILLS = 0.35  # of a box, that a person covers
TARGET, STRANGER, NOBODY = range(3)


class _Luck:
    """A rank from 0 to 1 for each walker, which changes only gradually."""

    def __init__(self, random: np.random.Generator, persistence: float) -> None:
        self._random, self._kept = random, persistence
        self._states: dict[int, float] = {}

    def draw(self, walker: int) -> float:
        fresh = self._random.standard_normal()
        last = self._states.get(walker, fresh)
        self._states[walker] = self._kept * last + math.sqrt(1 - self._kept**2) * fresh
        return NormalDist().cdf(self._states[walker])


class ModelledDetector:
    def __init__(self, *_: object) -> None:
        scenario, self._real = SCENARIO.get(), behaviour.measured()
        self._is_person = [route.is_person for route in scenario.routes]
        self._random = np.random.default_rng([scenario.seed, 8])
        self._luck = _Luck(self._random, float(self._real.persistence))
        self._phantom: Array | None = None

    def detect(self, image: Image) -> list[Detection]:
        real, height = self._real, image.shape[0]
        figures = [figure for figure in figures_in(image) if self._is_person[figure.walker]]
        found: dict[int, Detection] = {}
        for figure in sorted(figures, key=lambda figure: -figure.area):
            scores = real.scores[kind_of(figure, figures, height)]
            neighbour = neighbour_of(figure, figures)
            if score := scores[round(self._luck.draw(figure.walker) * (len(scores) - 1))]:
                found[figure.walker] = Detection(self._box(figure, height), score)
            elif neighbour and neighbour.walker in found and self._random.random() < real.merging:
                box, score, *_ = found[neighbour.walker]
                found[neighbour.walker] = Detection(box.including(figure.box), score)
        return [*found.values(), *self._phantoms(image)]

    def _box(self, figure: Figure, picture_height: int) -> Box:
        box, (bias, spread) = figure.box, self._real.box_errors[view_of(figure, picture_height)]
        left, top, right, bottom = box.h * (bias + spread * self._random.standard_normal(4))
        width, height = max(box.w + right - left, box.w / 2, 2), max(box.h + bottom - top, 2)
        return Box(box.x + left, box.y + top, width, height)

    def _phantoms(self, image: Image) -> list[Detection]:
        if self._random.random() >= self._real.phantoms[int(self._phantom is not None)]:
            self._phantom = None
            return []
        if self._phantom is None:
            self._phantom = self._random.choice(self._real.phantom_boxes)
        *box, score = self._phantom.tolist()
        return [Detection(Box(*box).scaled(image.shape[1], image.shape[0]), score)]


class ModelledEmbedder:
    """Somebody's own vector, turned a little by the view and by chance. A shared box is a blend."""

    similarity = staticmethod(PartEmbedder.similarity)

    def __init__(self, *_: object) -> None:
        scenario, self._real = SCENARIO.get(), behaviour.measured()
        random, count = np.random.default_rng([scenario.seed, 9]), len(scenario.routes)
        apart = behaviour.differences([route.appearance for route in scenario.routes])
        alike = np.stack(list(map(behaviour.likeness, apart, self._real.likeness)))
        alike[:, range(count), range(count)] = 1
        self._own = np.zeros((count, 2, FEATURES))
        self._own[..., :count] = np.linalg.cholesky(alike + 1e-6 * np.eye(count)).swapaxes(0, 1)
        self._waves = random.normal(0, (FEATURES * WAVES / 2) ** -0.5, (count, 2, FEATURES, WAVES))
        self._rates = np.column_stack([random.integers(-2, 3, WAVES), random.normal(0, 3, WAVES)])
        self._phases, self._random = random.uniform(0, math.tau, WAVES), random

    def embed(self, image: Image, boxes: list[Box]) -> Array:
        return np.array([self._embedded(image[box.slices(image.shape)]) for box in boxes])

    def _embedded(self, crop: Image) -> Array:
        noise = self._random.normal(0, FEATURES**-0.5, (2, FEATURES))
        figures = figures_in(crop)
        if not figures:
            return noise
        main = max(figures, key=lambda figure: figure.area)
        by_view, by_chance = self._real.variation[view_of(main, 0)]
        parts = noise * math.sqrt(by_chance)
        filled = max(sum(figure.area for figure in figures), FILLS / 4 * crop.size / 3)
        for figure in figures:
            pose = np.sin(self._rates @ (figure.heading, figure.top) + self._phases)
            own = math.sqrt(1 - by_view - by_chance) * self._own[figure.walker]
            view = math.sqrt(by_view) * self._waves[figure.walker] @ pose
            parts += figure.area / filled * (own + view)
        lengths = np.interp(main.upper, SHARES, self._real.upper_length), 1.0
        return parts * (lengths / np.sqrt(np.square(parts).sum(1)))[:, None]


def searched(image: Image, near: Box, known: set[int]) -> tuple[int, Figure | None]:
    """Whom GOTURN would find round that box."""
    region = near.grown(SEARCHED)
    within = [f for f in figures_in(image) if region.intersection(f.box).area > f.box.area / 2]
    within = [figure for figure in within if figure.box.area > near.area / 8]
    best = max(within, key=lambda f: (f.walker in known, f.box.overlap(near)), default=None)
    return NOBODY if best is None else TARGET if best.walker in known else STRANGER, best


def main_walker(image: Image, box: Box) -> set[int]:
    figures = sorted(figures_in(image[box.slices(image.shape)]), key=lambda figure: figure.area)
    return {figure.walker for figure in figures[-1:]}


class ModelledGoturn:
    """It knows whom it was started on, and whom it was last refreshed on."""

    session: Session  # it has none

    def __init__(self) -> None:
        real, random = behaviour.measured(), np.random.default_rng([SCENARIO.get().seed, 10])
        self._confidences, self._luck = real.confidences, _Luck(random, float(real.persistence))

    def start(self, image: Image, box: Box) -> None:
        self._first = self._known = main_walker(image, box)

    def learn(self, image: Image, box: Box, *, eager: bool = False) -> None:
        """One view changes little."""

    def refresh(self, image: Image, box: Box) -> None:
        self._known = self._first | main_walker(image, box)

    def look(self, image: Image, near: Box) -> Prediction:
        kind, figure = searched(image, near, self._known)
        score = float(np.interp(self._luck.draw(kind), SHARES, self._confidences[kind]))
        if figure is None:
            return Prediction(near, score)
        w, h = (
            old * (new / old) ** SIZE_RATE
            for old, new in zip(near[2:], figure.box[2:], strict=True)
        )
        return Prediction(sane(Box.around(*figure.box.centre, w, h), image.shape), score)
