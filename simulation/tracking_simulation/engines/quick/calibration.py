"""Measure what the real networks do in Gazebo, and write it for the quick engine's stand-ins."""

import argparse
import json
import multiprocessing
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import optimize, stats

from tracking_models.detection.base import Detection
from tracking_simulation import systems
from tracking_simulation.command import seed_list
from tracking_simulation.engines.quick import behaviour
from tracking_simulation.engines.quick.behaviour import BREADTHS, SHARES, VIEWS, Behaviour
from tracking_simulation.engines.quick.labels import Figure, figures_in
from tracking_simulation.engines.quick.networks import main_walker, searched
from tracking_simulation.job import Job
from tracking_simulation.people.appearance import Appearance
from tracking_simulation.worlds.generator.layouts import FAMILIES
from tracking_simulation.worlds.sources import Source
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.commands import exit_status
from tracking_util.files import replacing
from turtlebot_tracking.tracking.goturn.short_term import ShortTermTracker

WIDTH, HEIGHT = 320, 240
LONGEST = 70.0  # s of each run
MATCH, ALONE = 0.25, 0.9  # intersection over union, and somebody's share of the people in a box
FEWEST = 15  # views of a kind, below which its neighbours speak for it
TWINS = 0.9  # the least likeness of people in the same clothes, of whom runs have too few
PHANTOMS_KEPT = 40
MIDDLE, LOOK_EVERY = Box(130, 0, 60, 160), 4  # frames


@dataclass
class Sighting:
    figure: Figure
    kind: tuple[int, int, int]
    detection: Detection | None
    is_merged: bool  # into a neighbour's box


@dataclass
class Notes:
    """One run. Each list has an item for each run of the detector."""

    people: list[Appearance]
    sightings: list[dict[int, Sighting]] = field(default_factory=list)
    phantoms: list[list[Detection]] = field(default_factory=list)
    embeddings: list[dict[int, tuple[Figure, Array]]] = field(default_factory=list)
    confidences: list[tuple[int, float]] = field(default_factory=list)

    def note_detections(self, labels: Image, found: list[Detection]) -> None:
        figures, left, sightings = figures_in(labels), list(found), {}
        for figure in sorted(figures, key=lambda figure: -figure.area):
            best = max(left, key=lambda one: one.box.overlap(figure.box), default=None)
            if best and best.box.overlap(figure.box) > MATCH:
                left.remove(best)
            else:
                best = None
            inside = max((d.box.intersection(figure.box).area for d in found), default=0)
            kind = behaviour.kind_of(figure, figures, labels.shape[0])
            sightings[figure.walker] = Sighting(figure, kind, best, inside > 0.8 * figure.box.area)
        self.sightings.append(sightings)
        self.phantoms.append([d for d in left if not main_walker(labels, d.box)])

    def note_embeddings(self, labels: Image, embedded: list[tuple[Box, Array]]) -> None:
        self.embeddings.append({})
        for box, embedding in embedded:
            figures = figures_in(labels[box.slices(labels.shape)])
            main = max(figures, key=lambda figure: figure.area, default=None)
            if main and main.area > ALONE * max(sum(f.area for f in figures), box.area / 6):
                self.embeddings[-1][main.walker] = main, embedding

    def note_looks(self, labels: Image, image: Image, goturn: ShortTermTracker) -> None:
        """GOTURN starts on the target, and then looks at everybody and at the middle."""
        boxes = {figure.walker: figure.box for figure in figures_in(labels) if figure.box.w > 8}
        if not self.confidences:
            goturn.start(image, boxes[0])
        for near in (*boxes.values(), MIDDLE):
            self.confidences.append(
                (searched(labels, near, {0})[0], goturn.look(image, near).score)
            )
        if 0 in boxes:
            goturn.learn(image, boxes[0])


def _scores(sightings: list[Sighting]) -> Array:
    kinds = np.array([sighting.kind for sighting in sightings])
    scores = np.array([s.detection.score if s.detection else 0.0 for s in sightings])
    table = np.zeros((VIEWS, len(BREADTHS) + 1, 2, len(SHARES)))
    for kind in np.ndindex(table.shape[:-1]):
        apart = np.abs(kinds - kind) @ (1, 2, 4)
        table[kind] = np.quantile(scores[apart <= np.sort(apart)[FEWEST]], SHARES, method="nearest")
    return table


def _persistence(runs: list[Notes], scores: Array) -> float:
    def rank(sighting: Sighting) -> float:
        own, table = sighting.detection.score if sighting.detection else 0, scores[sighting.kind]
        return stats.norm.ppf(
            (np.sum(table < own) + np.sum(table <= own) + 1) / (2 * len(table) + 2)
        )

    steps = [pair for run in runs for pair in pairwise(run.sightings)]
    pairs = [(rank(a[who]), rank(b[who])) for a, b in steps for who in a.keys() & b.keys()]
    return float(np.corrcoef(np.transpose(pairs))[0, 1])


def _box_errors(sightings: list[Sighting]) -> Array:
    errors = defaultdict(list)
    for sighting in sightings:
        if sighting.detection and not sighting.kind[2]:
            edges = [
                (b.x, b.y, b.right, b.bottom) for b in (sighting.detection.box, sighting.figure.box)
            ]
            errors[behaviour.view_of(sighting.figure, 0)].append(
                np.subtract(edges[0], edges[1]) / sighting.figure.box.h
            )
    errors[VIEWS - 1] = errors[VIEWS - 2]
    # Only the change from frame to frame is the detector's; the rest is our cuboids'.
    spreads = [
        stats.median_abs_deviation(np.diff(errors[v], axis=0), scale="normal") for v in range(VIEWS)
    ]
    return np.array([(np.median(errors[v], 0), spreads[v] / 2**0.5) for v in range(VIEWS)])


def _phantoms(runs: list[Notes]) -> tuple[Array, Array]:
    steps = [pair for run in runs for pair in pairwise(run.phantoms)]
    chances = [np.mean([bool(b) for a, b in steps if bool(a) == was]) for was in (False, True)]
    found = [(*b[0].box.scaled(1 / WIDTH, 1 / HEIGHT), b[0].score) for _, b in steps if b]
    return np.array(chances), np.array(found[:: max(len(found) // PHANTOMS_KEPT, 1)])


def _unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def _views(run: Notes) -> Iterator[tuple[int, list[tuple[int, Figure, Array]]]]:
    """Everybody who was seen often enough, with the detector's runs in which they were."""
    for who in range(len(run.people)):
        views = [(index, *seen[who]) for index, seen in enumerate(run.embeddings) if who in seen]
        if len(views) > FEWEST:
            yield who, views


def _likeness(runs: list[Notes]) -> Array:
    """People of different runs are compared too, since few of one run are alike."""
    seen = [(run.people[who], views) for run in runs for who, views in _views(run)]
    means = _unit(np.array([np.mean([view[2] for view in views], 0) for _, views in seen]))
    pairs, weights = np.triu_indices(len(seen), 1), []
    for part, apart in enumerate(behaviour.differences([person for person, _ in seen])):
        alike = (means[:, part] @ means[:, part].T)[pairs]
        fit = optimize.least_squares(
            lambda w, a=apart[pairs], b=alike: behaviour.likeness(a, w) - b,
            [10, 1, 1, 0.1, 0.1, 0.95],
            bounds=([0, 0, 0, 0, 0, TWINS], [1e3, 1e3, 1e3, 1e3, 1, 1]),
        )
        weights.append(fit.x)
    return np.array(weights)


def _variation(runs: list[Notes]) -> tuple[Array, Array]:
    """From the lower body, which shows in every view. Also the length of the upper part."""
    to_last: dict[int, list[float]] = defaultdict(list)
    to_mean, uppers = defaultdict(list), []
    for views in (views for run in runs for _, views in _views(run)):
        lower = _unit(np.array([view[2][1] for view in views]))
        for (a, b), own, last in zip(pairwise(views), lower[1:], lower, strict=False):
            view = behaviour.view_of(b[1], 0)
            to_mean[view].append(own @ _unit(lower.mean(0)))
            to_last[view] += [own @ last] * (b[0] == a[0] + 1)
            uppers.append((b[1].upper, np.linalg.norm(b[2][0])))
    near = [min(view, VIEWS - 2) for view in range(VIEWS)]
    by_chance = np.array([1 - np.mean(to_last[view]) for view in near])
    in_all = np.array([1 - np.mean(to_mean[view]) ** 2 for view in near])
    shares, lengths = np.array(uppers).T
    upper = [lengths[np.abs(shares - share).argsort()[: 4 * FEWEST]].mean() for share in SHARES]
    return np.column_stack([(in_all - by_chance).clip(0), by_chance]), np.array(upper)


def fitted(runs: list[Notes]) -> Behaviour:
    sightings = [s for run in runs for seen in run.sightings for s in seen.values()]
    scores, (variation, upper_length) = _scores(sightings), _variation(runs)
    kinds, confidences = np.transpose([look for run in runs for look in run.confidences])
    return Behaviour(
        scores,
        np.array(_persistence(runs, scores)),
        _box_errors(sightings),
        np.array(np.mean([s.is_merged for s in sightings if s.kind[2] and not s.detection])),
        *_phantoms(runs),
        _likeness(runs),
        upper_length,
        variation,
        np.array([np.quantile(confidences[kinds == kind], SHARES) for kind in range(3)]),
    )


def write(real: Behaviour, path: Path) -> None:
    lines = [f'"{name}": {json.dumps(v.round(3).tolist())}' for name, v in vars(real).items()]
    with replacing(path) as partial:
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _watch(job: Job) -> Notes:
    """The networks run a second time on Gazebo's pictures, beside the ray-cast labels."""
    from tracking_simulation.engines.gazebo.session import session
    from tracking_simulation.engines.quick.world import QuickWorld
    from turtlebot_tracking.tracking.frames import Frame
    from turtlebot_tracking.tracking.goturn.loading import load_tracker
    from turtlebot_tracking.tracking.pipeline import Pipeline, TrackingSettings

    notes = Notes([r.appearance for r in job.scenario.routes])
    twin = QuickWorld(job.scenario, WIDTH)
    finder, goturn = Pipeline(TrackingSettings()).finder, load_tracker("compact")
    with session(job, job.scenario) as episode:
        for moment in episode.moments():
            image = episode.picture[..., ::-1].copy()
            labels = twin.seen_from(moment.robot, episode.placements()).labels
            assert labels is not None
            people = finder.find(Frame(moment.time, image)).people
            notes.note_detections(labels, [Detection(p.box, p.score) for p in people])
            notes.note_embeddings(labels, [(p.box, p.embedding) for p in people])
            if len(notes.sightings) % LOOK_EVERY == 1:
                notes.note_looks(labels, image, goturn)
            if moment.time >= LONGEST:
                break
    return notes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=seed_list, default=[901, 902], help="of each family")
    parser.add_argument("--output", type=Path, default=behaviour.FILE)
    args, values = parser.parse_args(), systems.parameters()
    jobs = [Job(Source.named(f), s, values, width=WIDTH) for s in args.seeds for f in FAMILIES]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        write(fitted(pool.map(_watch, jobs, 1)), args.output)


if __name__ == "__main__":
    sys.exit(exit_status(main))
