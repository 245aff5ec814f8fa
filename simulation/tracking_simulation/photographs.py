"""Render labelled training pictures of people from a scenario's world.

`images/` and `labels/` are in YOLO's layout, for the detector. `people/` is for the embedder.
"""

import argparse
import dataclasses
import math
import os
import tempfile
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tracking_bringup.isolation import isolate
from tracking_simulation.gazebo import STEPS_PER_FRAME, Frame, Gazebo, Placement
from tracking_simulation.generator.people import appearance
from tracking_simulation.mesh import Appearance
from tracking_simulation.scenario import Scenario, load
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.pose import Pose
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt

PEOPLE = 4
AWAY = Placement(0, 0, -20, 0, 0)
TALL = 1.75  # m
SPIN = 1.5  # rad/s


def _scatter(scenario: Scenario, robot: Pose, random: Generator) -> list[Placement]:
    placed: list[Placement] = []
    for _ in range(PEOPLE):
        reach, bearing = 0.6 * 11 ** random.random(), random.uniform(-0.65, 0.65) + SPIN / 10
        at = robot.to_world(reach * np.array([math.cos(bearing), math.sin(bearing)]))
        gaps = [math.hypot(*block.offset(at)) for block in scenario.blocks]
        gaps += [math.dist(at, other[:2]) for other in placed]
        fits = min(gaps) > 0.65 and scenario.room.covers(at) and random.random() < 0.75
        pose = random.uniform(0, math.tau), random.uniform(0, 5)
        placed.append(Placement(at[0], at[1], scenario.floor_height(at), *pose) if fits else AWAY)
    return placed


def _boxes(frame: Frame, placed: list[Placement]) -> dict[int, tuple[Box, float]]:
    """Each person's box, and the share of their height that the image's top cuts off.

    People are the points of the exact depth image that lie close to where they were put.
    """
    intrinsics = Intrinsics.nominal(CameraSettings(), frame.depth.shape)
    with np.errstate(invalid="ignore"):
        points = DepthView(frame.depth, intrinsics, CameraSettings(), Tilt()).points(
            slice(None), slice(None)
        )
        places: Array = Pose(*frame.robot).to_world(points[..., :2])
    gaps = np.stack([np.linalg.norm(places - p[:2], axis=-1) + abs(p.z) for p in placed])
    masks = (gaps < 0.55) & (gaps == gaps.min(0)) & (points[..., 2] > 0.02)
    return {
        number: (box, max(0.0, 1 - points[mask, 2].max() / TALL) if box.y == 0 else 0.0)
        for number, mask in enumerate(masks)
        if (box := Box.of_mask(mask)).w >= 4 and box.h >= 16
    }


def _write_crops(
    folder: Path, name: str, frame: Frame, found: dict[int, tuple[Box, float]]
) -> None:
    """Of those who are mostly in view, and whom nobody else stands before."""
    scene, index = name.rsplit("-", 1)
    for number, (box, cut) in found.items():
        nearer = (other for other, _ in found.values() if other.bottom > box.bottom)
        covered = sum(box.intersection(other).area for other in nearer)
        at_side = min(box.x, frame.depth.shape[1] - box.right) == 0
        if covered < 0.3 * box.area and box.h >= 48 and cut < 0.7 and not at_side:
            path = folder / f"{scene.replace('_', '-')}-{number}_{index}_cut{100 * cut:.0f}.jpg"
            cv2.imwrite(str(path), frame.rgb[box.grown(1.1).slices(frame.rgb.shape)][..., ::-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, choices=range(1000), metavar="0..999", required=True)
    parser.add_argument("--frames", type=int, default=60)
    args = parser.parse_args()
    isolate()
    scenario, random = load(args.scenario, args.seed), np.random.default_rng(args.seed)
    route = dataclasses.replace(scenario.routes[0], is_person=True)
    people = [
        dataclasses.replace(route, appearance=Appearance(**appearance(random)))
        for _ in range(PEOPLE)
    ]
    x, y = route.waypoints[random.integers(len(route.waypoints) - 1)].at
    scenario = dataclasses.replace(
        scenario,
        robot=(x - 0.4, y, 0.0),
        camera_tilt=0.0,
        routes=people,
    )
    for name in ("images", "labels", "people"):
        (args.output / name).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        gazebo = Gazebo(scenario, Path(folder), image_width=320)
        frame = gazebo.warm_up([AWAY] * PEOPLE)
        for index in range(args.frames):
            placed = _scatter(scenario, Pose(*frame.robot), random)
            frame = gazebo.advance([(0.0, SPIN)] * STEPS_PER_FRAME, placed)
            name, (height, width) = f"{scenario.name}-{args.seed}-{index}", frame.depth.shape
            found = _boxes(frame, placed)
            _write_crops(args.output / "people", name, frame, found)
            boxes = [box.scaled(1 / width, 1 / height) for box, _ in found.values()]
            lines = [f"0 {b.centre[0]:.4f} {b.centre[1]:.4f} {b.w:.4f} {b.h:.4f}\n" for b in boxes]
            (args.output / "labels" / f"{name}.txt").write_text("".join(lines))
            cv2.imwrite(str(args.output / "images" / f"{name}.jpg"), frame.rgb[..., ::-1])
    os._exit(0)  # Gazebo's threads do not survive the interpreter's shutdown


if __name__ == "__main__":
    main()
