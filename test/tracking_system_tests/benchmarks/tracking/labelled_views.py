"""What the detector and the embedder make of a video, with who each view truly shows."""

import math
import multiprocessing
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tracking_models.detection.fast import PIXELS, FastDetector
from tracking_models.embedding import PartEmbedder
from tracking_simulation import systems
from tracking_simulation.job import Job
from tracking_simulation.worlds.generator.layouts import FAMILIES
from tracking_simulation.worlds.sources import Source
from tracking_util.boxes import Box
from turtlebot_tracking.sensing.camera import CameraSettings
from turtlebot_tracking.tracking.frames import Framer, Person
from turtlebot_tracking.tracking.pipeline import Pipeline, TrackingSettings
from turtlebot_tracking.tracking.settings import PeopleSettings

NOBODY = -1
RUNS = [(family, seed) for family in FAMILIES for seed in (901, 902)]
LONGEST = 70.0  # s of each run
BREADTH = 0.55  # m, of a rendered person's true box
RATE = 7  # PETS09-S2L1's frames a second


class View(NamedTuple):
    person: Person
    who: int | None  # None if the labels leave it open
    is_clean: bool


class Moment(NamedTuple):
    time: float
    views: list[View]


def _who(box: Box, truth: Mapping[int, Box]) -> int | None:
    ranked = sorted(((box.overlap(true), who) for who, true in truth.items()), reverse=True)
    (best, who), (second, _) = [*ranked, (0.0, NOBODY), (0.0, NOBODY)][:2]
    if best < 0.12:
        return NOBODY
    return who if best > max(0.3, second + 0.2) else None


def _moment(time: float, people: list[Person], labels: list[int | None]) -> Moment:
    settings, views = PeopleSettings(), []
    sure = [person for person in people if person.score >= settings.sure_score]
    for person, who in zip(people, labels, strict=True):
        covered = sum(person.box.intersection(one.box).area for one in sure if one is not person)
        views.append(
            View(person, who, person in sure and covered < settings.overlap * person.box.area)
        )
    return Moment(time, views)


def real(sequence: Path) -> list[list[Moment]]:
    """Twice: whole, and with each box cut from the top by a share that keeps changing."""
    detector, embedder = FastDetector(pixels=3 * PIXELS, least=0.2), PartEmbedder()
    paths = sorted((sequence / "img1").iterdir())
    truth = np.loadtxt(sequence / "gt" / "gt.txt", delimiter=",")
    videos: list[list[Moment]] = [[], []]
    for index, path in enumerate(paths):
        image = cv2.imread(str(path))
        found = detector.detect(image)[:10]
        true = {
            int(row[1]): Box(*row[2:6]).moved(-1, -1) for row in truth[truth[:, 0] == index + 1]
        }
        labels = [_who(one.box, true) for one in found]
        cut = min(max(0.62 + 0.45 * math.sin(index / 11), 0.25), 1.0)
        for video, shown in zip(videos, (1.0, cut), strict=True):
            boxes = [Box(x, y + (1 - shown) * h, w, shown * h) for (x, y, w, h), *_ in found]
            embeddings = list(embedder.embed(image, boxes)) if boxes else []
            parts = zip(boxes, found, embeddings, strict=True)
            people = [Person(box, one.score, view, [], shown) for box, one, view in parts]
            video.append(_moment(index / RATE, people, labels))
    return videos


def rendered(family: str, seed: int) -> list[Moment]:
    """A run of the follower in Gazebo, which needs a process of its own."""
    job = Job(Source.named(family), seed, systems.parameters(), width=320)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_watch, (job,))


def _watch(job: Job) -> list[Moment]:
    from tracking_simulation.engines.gazebo.session import session

    finder, framer, video = Pipeline(TrackingSettings()).finder, Framer(), []
    heights = [route.appearance.height for route in job.scenario.routes]
    with session(job, job.scenario) as episode:
        for moment in episode.moments():
            depth = np.where(
                episode.frame.depth < CameraSettings().depth_far, episode.frame.depth, np.nan
            )
            framer.odometry.add(moment.time, moment.robot)
            framer.add_depth(moment.time, depth.astype(np.float32), None, CameraSettings())
            frame = framer.frame(moment.time, episode.picture[..., ::-1].copy(), None)
            assert frame.surroundings
            truth = {
                who: box.clipped(frame.image.shape)
                for who, place in enumerate(moment.walkers)
                if place is not None
                and (box := frame.surroundings.box_at(place[:2], BREADTH, heights[who]))
            }
            people = finder.find(frame).people
            video.append(_moment(moment.time, people, [_who(one.box, truth) for one in people]))
            if moment.time >= LONGEST:
                break
    return video
