"""Render labelled training pictures of people from a scenario's world.

`images/` and `labels/` are in YOLO's layout, for the detector. `people/` is for the embedder.
"""

import argparse
import dataclasses
import math
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tracking_bringup.isolation import isolate
from tracking_simulation.engines.gazebo.server import Gazebo
from tracking_simulation.engines.world import Frame
from tracking_simulation.people.appearance import Appearance
from tracking_simulation.people.walkers import Placement
from tracking_simulation.robot.kinect import Kinect
from tracking_simulation.timing import STEPS_PER_FRAME
from tracking_simulation.worlds.furniture import offsets
from tracking_simulation.worlds.generator.people import appearance
from tracking_simulation.worlds.scenario import Scenario
from tracking_simulation.worlds.sources import scenario_named
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.commands import at_least
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt
from turtlebot_tracking.sensing.ranging import Surroundings
from turtlebot_tracking.tracking.people.finder import isolated

AT_ONCE, TRIES = 4, 12  # people in a picture, and places that are tried for each
AWAY = Placement(0, 0, -20, 0, 0)
TALL = 1.75  # m
SPIN = 1.5  # rad/s
CAMERA = CameraSettings()


def _scatter(scenario: Scenario, robot: Pose, random: Generator) -> list[Placement]:
    placed, count = [AWAY] * len(scenario.routes), AT_ONCE - random.integers(2)
    walls = [block for block in scenario.blocks if block.is_wall]
    for number in random.permutation(len(placed))[:count]:
        for _ in range(TRIES):
            reach = 0.6 * 10 ** math.sqrt(random.random())
            bearing = random.uniform(-0.6, 0.6) + SPIN / 10
            at = robot.to_world(reach * np.array([math.cos(bearing), math.sin(bearing)]))
            room = np.hypot(*offsets(scenario.blocks, at[None])[0].T).min()
            apart = min(math.dist(at, other[:2]) + abs(other.z) for other in placed)
            in_sight = np.abs(offsets(walls, np.linspace(robot.place, at, 80))).max(2).min() > 0
            if min(room, apart) > 0.65 and in_sight and scenario.room.covers(at):
                pose = random.uniform(0, math.tau), random.uniform(0, 5)
                placed[number] = Placement(at[0], at[1], scenario.floor_height(at), *pose)
                break
    return placed


def _view(depth: Array) -> DepthView:
    return DepthView(depth, Intrinsics.nominal(CAMERA, depth.shape), CAMERA, Tilt())


def _boxes(frame: Frame, placed: list[Placement]) -> dict[int, tuple[Box, float]]:
    """Each person's box, and the share of their height that the image's top cuts off.

    People are the points of the exact depth image that lie close to where they were put.
    """
    with np.errstate(invalid="ignore"):
        points = _view(frame.depth).points(slice(None), slice(None))
        places: Array = frame.robot.to_world(points[..., :2])
    present = {number: at for number, at in enumerate(placed) if at is not AWAY}
    if not present:
        return {}
    gaps = np.stack([np.linalg.norm(places - at[:2], axis=-1) for at in present.values()])
    masks = (gaps < 0.55) & (gaps == gaps.min(0)) & (points[..., 2] > 0.02)
    return {
        number: (box, max(0.0, 1 - points[mask, 2].max() / TALL) if box.y == 0 else 0.0)
        for number, mask in zip(present, masks, strict=True)
        if (box := Box.of_mask(mask)).w >= 4 and box.h >= 16
    }


def _crops(
    frame: Frame, found: dict[int, tuple[Box, float]], kinect: Kinect, random: Generator
) -> Iterator[tuple[int, float, Image]]:
    """As the tracker would cut them from a Kinect's picture, unless they are mostly hidden."""
    image = kinect.colour(0, frame.rgb, random.normal(0, SPIN / 3))[..., ::-1].copy()
    metres = kinect.millimetres(0, frame.depth, frame.rgb, frame.robot) / np.float32(1000)
    view = _view(np.where(metres > 0, metres, np.float32("nan")))
    around = Surroundings(view, Pose(), view.intrinsics, image.shape)
    for number, (box, cut) in found.items():
        nearer = (other for other, _ in found.values() if other.bottom > box.bottom)
        covered = sum(box.intersection(other).area for other in nearer)
        is_sliver = min(box.x, image.shape[1] - box.right) == 0 and box.w < box.h / 4
        if covered < 0.4 * box.area and box.h >= 48 and not is_sliver:
            fixes = around.candidates(box) if random.random() < 0.7 and not covered else []
            yield number, cut, isolated(box.grown(1.1).clipped(image.shape), image, around, fixes)


def _staged(args: argparse.Namespace, random: Generator) -> Scenario:
    """The robot stands somewhere on the target's way, among new people."""
    scenario = scenario_named(args.scenario, args.seed)
    route = dataclasses.replace(scenario.routes[0], is_person=True)
    people = [
        dataclasses.replace(route, appearance=Appearance(**appearance(random)))
        for _ in range(args.people)
    ]
    x, y = route.waypoints[random.integers(len(route.waypoints) - 1)].at
    return dataclasses.replace(scenario, robot=(x, y, 0.0), camera_tilt=0.0, routes=people)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", help="as for ./run scenario")
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, choices=range(1000), metavar="0..999", required=True)
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--people", type=at_least(1), default=AT_ONCE, help="who take turns")
    args = parser.parse_args()
    isolate()
    random = np.random.default_rng(args.seed)
    scenario = _staged(args, random)
    for name in ("images", "labels", "people"):
        (args.output / name).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        gazebo = Gazebo(scenario, Path(folder), image_width=320)
        frame = gazebo.warm_up([AWAY] * args.people)
        kinect = Kinect(scenario, frame.depth.shape)
        scene = f"{scenario.name.replace('_', '-')}-{args.seed}"
        for index in range(args.frames):
            placed = _scatter(scenario, frame.robot, random)
            frame = gazebo.advance([Velocity(0.0, SPIN)] * STEPS_PER_FRAME, placed)
            name, (height, width) = f"{scenario.name}-{args.seed}-{index}", frame.depth.shape
            found = _boxes(frame, placed)
            for number, cut, crop in _crops(frame, found, kinect, random):
                label = f"{scene}-{number}_{index}_cut{100 * cut:.0f}"
                cv2.imwrite(str(args.output / "people" / f"{label}.jpg"), crop)
            boxes = [box.scaled(1 / width, 1 / height) for box, _ in found.values()]
            lines = [f"0 {b.centre[0]:.4f} {b.centre[1]:.4f} {b.w:.4f} {b.h:.4f}\n" for b in boxes]
            (args.output / "labels" / f"{name}.txt").write_text("".join(lines))
            cv2.imwrite(str(args.output / "images" / f"{name}.jpg"), frame.rgb[..., ::-1])
    os._exit(0)  # Gazebo's threads do not survive the interpreter's shutdown


if __name__ == "__main__":
    main()
