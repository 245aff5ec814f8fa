"""Matting's error, speed and memory on pictures."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from tqdm import tqdm

from matting_service.networks import Networks
from matting_service.options import Options
from matting_service.pipeline import Matter
from tracking_models.pictures import pictures_in, read_frame
from tracking_models.session import Compute
from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_system_tests.benchmarks.matting import videos
from tracking_util.arrays import Alpha, Image
from tracking_util.boxes import Box

ONE_SUBJECT = ("carried", "far")  # only the main person is labelled


def truth_of(picture: Path) -> Alpha:
    mask = picture.parents[1] / "masks" / f"{picture.stem}.png"
    return read_frame(mask, cv2.IMREAD_GRAYSCALE) / np.float32(255)


def errors(alpha: Alpha, truth: Alpha) -> list[float]:
    """The paper's MSE and SAD, and the mean error within 8 pixels of the true outline."""
    gap, window = np.abs(alpha - truth), np.ones((17, 17), np.uint8)
    band = (cv2.dilate(truth, window) > 0.05) & (cv2.erode(truth, window) < 0.95)
    return [float(np.mean(gap**2)), float(gap.mean()), float(gap[band].mean()) if band.any() else 0]


def _boxes(group: Path) -> dict[str, list[Box]]:
    if not (path := group / "boxes.csv").exists():
        return {}
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    return {name: [Box(*map(float, box))] for name, *box in rows}


def score(group: Path, method: str) -> list[float]:
    matter, boxes = Matter(), _boxes(group)
    options, found = Options(method, "largest" if group.name in ONE_SUBJECT else "all"), []
    for path in tqdm(pictures_in(group / "images"), f"{group.name}, {method}", leave=False):
        matte = matter.matte(read_frame(path), options, boxes=boxes.get(path.stem))
        found.append(errors(matte.alpha / np.float32(255), truth_of(path)))
    return list(np.mean(found, 0))


def _pasted(scene: Image, pictures: list[Path], places: list[Box]) -> Iterator[Alpha]:
    """Draws a person at the height and centre of each place, and gives their masks."""
    for path, place in zip(pictures, places, strict=False):
        truth = truth_of(path)
        own = Box.of_mask(truth > 0.5)
        scale = place.h / own.h
        shift = np.array(place.centre) - scale * np.array(own.centre)
        matrix = np.column_stack([scale * np.eye(2), shift])
        image, alpha = (
            cv2.warpAffine(cv2.GaussianBlur(layer, (0, 0), 0.3 / scale), matrix, scene.shape[1::-1])
            for layer in (read_frame(path), truth)
        )
        scene[:] = cv2.blendLinear(image, scene, alpha, 1 - alpha)
        yield alpha


def found_in_scenes(data: Path) -> list[int]:
    """How many are cut out, of 36 people in three rows, and of one in an 8:1 panorama."""
    people, rooms = pictures_in(data / "carried/images"), pictures_in(data / "empty/images")
    group = cv2.resize(read_frame(rooms[0]), (2400, 1600))
    rows = [Box(60 + 190 * (n % 12), 120 + 470 * (n // 12), 190, 440) for n in range(36)]
    panorama = np.hstack([cv2.resize(read_frame(room), (1200, 750)) for room in rooms[:5]])
    counts = []
    for scene, places in ((group, rows), (panorama, [Box(3500, 400, 100, 260)])):
        masks = [alpha > 0.5 for alpha in _pasted(scene, people, places)]
        alpha = Matter().matte(scene, Options()).alpha
        counts.append(int(sum((alpha[mask] > 127).mean() > 0.8 for mask in masks)))
    return counts


def _scene(width: int, height: int) -> tuple[Image, Box]:
    scene = cv2.resize(skimage.data.rocket()[..., ::-1], (width, height))
    side = min(width, height) * 3 // 4
    scene[-side:, :side] = cv2.resize(skimage.data.astronaut()[..., ::-1], (side, side))
    return scene, Box(0.04 * side, height - 0.97 * side, 0.68 * side, 0.97 * side)


def speed(threads: int = 2) -> list[list[float]]:
    """In ms, on the clock and of the processors: a photo, and a boxed frame by both methods."""
    matter, medians = Matter(Networks(Compute(threads))), []
    (photo, _), (frame, box) = _scene(1920, 988), _scene(640, 480)
    for image, boxes, method in (
        (photo, None, "best"),
        (frame, [box], "best"),
        (frame, [box], "quick"),
    ):
        times = []
        for _ in range(4):
            began = np.array([time.perf_counter(), time.process_time()])
            matter.matte(image, Options(method), boxes=boxes)
            times.append(np.array([time.perf_counter(), time.process_time()]) - began)
        medians.append(list(1000 * np.median(times[1:], 0)))
    return medians


def memory() -> float:
    """In MB: the command's peak on 24 megapixels."""
    with tempfile.TemporaryDirectory() as folder:
        large = cv2.resize(skimage.data.astronaut(), (4000, 6000))[..., ::-1]
        cv2.imwrite(path := f"{folder}/large.jpg", large)
        command = subprocess.Popen(
            [sys.executable, "-m", "matting_service", path], stdout=subprocess.DEVNULL
        )
        return os.wait4(command.pid, 0)[2].ru_maxrss / 1e3


def report(bench: Bench) -> None:
    names = ["1920x988, best", "640x480 with a box, best", "640x480 with a box, quick"]
    rows = [
        [name, *(f"{t:.0f}" for t in times)]
        for name, times in zip(names, bench.once(speed), strict=True)
    ]
    table("Matting's speed, on two threads", ["", "clock [ms]", "CPU [ms]"], rows)
    print(f"\nPeak memory on 24 megapixels: {bench.once(memory):.0f} MB")
    groups, methods = sorted(bench.folder("matting").glob("*/")), ("none", "quick", "best")
    rows = [
        [
            group.name,
            *("{:.4f} / {:.4f} / {:.3f}".format(*bench.once(score, group, m)) for m in methods),
        ]
        for group in groups
    ]
    table("MSE / SAD / edge", ["", *methods], rows)
    found = bench.once(found_in_scenes, bench.folder("matting"))
    print("\nCut out: {} of 36 in a group, and {} of 1 in a panorama".format(*found))
    videos.report(bench)
