"""How much the tracker's result depends on its settings, and on the videos they were chosen on."""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tracking_models.embedding import PartEmbedder
from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_system_tests.benchmarks.tracking.crowd_labels import GROUPS
from tracking_system_tests.benchmarks.tracking.targets import Target
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.settings import settings_of
from turtlebot_tracking.io.footage import Video
from turtlebot_tracking.tracking.frames import Detections, Frame, Person
from turtlebot_tracking.tracking.framing import Framing
from turtlebot_tracking.tracking.identity.bayes_filter import Identity
from turtlebot_tracking.tracking.people.tracks import Tracks
from turtlebot_tracking.tracking.pipeline import Pipeline, TrackingSettings
from turtlebot_tracking.tracking.settings import PeopleSettings

# Those that decide who is who, with the range that each is drawn from.
RANGES = {
    "least_score": (0.12, 0.3),
    "sure_score": (0.3, 0.55),
    "position_noise": (0.05, 0.2),
    "agility": (0.15, 1.5),
    "height_noise": (0.06, 0.25),
    "track_timeout": (1.0, 4.0),
    "same_person": (0.4, 0.7),
    "similarity_unit": (0.04, 0.15),
    "gallery_size": (15, 60),
    "arrival": (0.1, 0.6),
    "view_weight": (0.25, 0.7),
    "likeness": (2.5, 6.0),
    "doubt": (0.7, 3.0),
    "adoption": (1.5, 4.0),
}
DRAWS = 30
WRONG_WEIGHT = 3.0  # of a wrong frame, against a missed one
Changes = dict[str, float]


@cache
def _detections(video: Path) -> list[tuple[Frame, list[Person], Array]]:
    """Every frame's people, and the camera's shift since the first, with the pixels left out."""
    generous = PeopleSettings(least_score=RANGES["least_score"][0], most_detections=14)
    finder = Pipeline(TrackingSettings(people=generous)).finder
    frames, previous, shift = [], None, np.zeros(2)
    for frame in Video(video).frames(0):
        found, previous = finder.find(frame, previous), frame
        shift = shift + found.shift
        frames.append((Frame(frame.time, np.zeros((0, 0, 3), np.uint8)), found.people, shift))
    return frames


def _replay(target: Target, settings: PeopleSettings) -> tuple[float, float]:
    """The tracks alone, on the frames on which the detector would run: 30 times quicker."""
    recorded = _detections(target.video)
    tracks = Tracks(settings, PartEmbedder.similarity)
    framing = Framing(drawn=True)
    step = math.ceil(settings.period / recorded[1][0].time)
    identity, near, last_shift = None, target.boxes[0], recorded[target.frames[0]][2]
    run: dict[int, Box | None] = {}
    for index in target.frames[::step]:
        frame, people, shift = recorded[index]
        people = [person for person in people if person.score >= settings.least_score]
        people.sort(key=lambda person: math.dist(person.box.centre, near.centre))
        found = Detections(frame, people[: settings.most_detections], shift - last_shift)
        matches, last_shift = tracks.update(found), shift
        if identity:
            own = identity.update(found, matches)
        elif own := next((m for m in matches if m.track.person.box.overlap(near) > 0.3), None):
            identity = Identity(tracks, own.track, matches, settings)
            framing.framed(own.track.person.box, near)
        run[index] = own and framing.framed(own.track.person.box)
        near = run[index] or near
    return target.score(run)


def _settings(changes: Changes) -> PeopleSettings:
    kinds = {name: type(item.default) for name, item in settings_of(PeopleSettings)}
    return replace(
        PeopleSettings(), **{name: kinds[name](value) for name, value in changes.items()}
    )


def replayed(labels: list[Path], changes: Changes) -> list[tuple[float, float]]:
    return [_replay(Target.read(path), _settings(changes)) for path in labels]


def tracked(labels: Path, changes: Changes) -> tuple[float, float]:
    """The whole tracker, on every frame."""
    target = Target.read(labels)
    frames = Video(target.video).frames(target.frames[0])
    tracker = Pipeline(TrackingSettings(people=_settings(changes)))
    tracker.select_box(next(frames), target.boxes[0])
    return target.score({index: tracker.update(next(frames)).box for index in target.frames[1:]})


def draws() -> list[Changes]:
    random = np.random.default_rng(0)
    return [
        {name: float(np.exp(random.uniform(*np.log(ends)))) for name, ends in RANGES.items()}
        for _ in range(DRAWS)
    ]


def _cells(labels: list[Path], scores: Array) -> list[str]:
    groups = np.array([path.parent.name for path in labels])
    return ["{:.3f} ({:.3f})".format(*scores[groups == group].mean(0)) for group in GROUPS]


def report(bench: Bench) -> None:
    labels = [
        p for group in GROUPS for p in sorted(bench.folder(f"tracking/{group}").glob("*.csv"))
    ]
    videos, candidates = np.array([path.name.split(".")[0] for path in labels]), draws()
    scores = np.array([bench.once(replayed, labels, c) for c in tqdm(candidates, leave=False)])
    merit = scores @ (1, -WRONG_WEIGHT)
    chosen = {
        video: candidates[merit[:, videos != video].mean(1).argmax()] for video in set(videos)
    }
    held_out = [bench.once(tracked, p, chosen[v]) for p, v in zip(labels, videos, strict=True)]
    rows = [["chosen on the other videos", *_cells(labels, np.array(held_out))]]
    table("The whole tracker: AUC (share of frames on the wrong thing)", ["", *GROUPS], rows)
    defaults = PeopleSettings()
    varied = {"defaults": Changes()} | {
        f"{name} x {factor}": {name: factor * getattr(defaults, name)}
        for name in RANGES
        for factor in (0.8, 1.2)
    }
    rows = [
        [name, *_cells(labels, np.array(bench.once(replayed, labels, changes)))]
        for name, changes in tqdm(varied.items(), leave=False)
    ]
    table("The tracks alone, with one setting changed by a fifth", ["", *GROUPS], rows)
