"""Matting's error and flicker on whole DAVIS videos, and its speed on 720p."""

import tempfile
import time
from contextlib import redirect_stdout
from itertools import cycle, islice, pairwise, product
from pathlib import Path

import cv2
import numpy as np

from matting_service.commands.matte import matte_files
from matting_service.options import Options
from matting_service.pipeline import Matter
from matting_service.video.convert import alphas
from tracking_models.pictures import pictures_in, read_frame
from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.media.video import writing_video

VIDEOS = ("lucia", "parkour", "hike", "tennis", "hockey", "kite-walk", "rollerblade")
WALKERS = ("lucia", "hike", "parkour")
RATE, GROUP_FRAMES, TIMED_FRAMES = 24, 18, 240


def _read(davis: Path, name: str) -> tuple[list[Image], list[Array]]:
    images = list(map(read_frame, pictures_in(davis / "JPEGImages/480p" / name)))
    masks = pictures_in(davis / "Annotations/480p" / name)
    return images, [read_frame(path, cv2.IMREAD_GRAYSCALE) for path in masks]


def _flicker(images: list[Image], found: list[Array]) -> float:
    """The mean squared change of alpha along the optical flow, where the picture is the same."""
    greys = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in images]
    solver = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    grid, changes = np.indices(greys[0].shape, np.float32)[::-1].transpose(1, 2, 0), []
    for (old, before), (new, alpha) in pairwise(zip(greys, found, strict=True)):
        origins = grid + solver.calc(new, old, None)
        old, before = (cv2.remap(layer, origins, None, cv2.INTER_LINEAR) for layer in (old, before))
        is_same = cv2.blur(cv2.absdiff(new, old), (5, 5)) < 8
        changes.append(np.mean((cv2.absdiff(alpha, before) / np.float32(255)) ** 2 * is_same))
    return float(np.mean(changes))


def measures(images: list[Image], found: list[Array], truths: list[Array]) -> list[float]:
    gaps = (cv2.absdiff(*pair) / np.float32(255) for pair in zip(found, truths, strict=True))
    return [float(np.mean([np.mean(gap**2) for gap in gaps])), _flicker(images, found)]


def tracked(davis: Path, name: str) -> list[float]:
    """From the true box of the first frame only."""
    images, truths = _read(davis, name)
    frames = ((index / RATE, image) for index, image in enumerate(images))
    found = alphas(frames, Matter(), Options("quick"), Box.of_mask(truths[0] > 127))
    return measures(images, [alpha for *_, alpha in found], truths)


def frame_by_frame(davis: Path, name: str) -> list[float]:
    """With the true box of every frame, which no user has."""
    (images, truths), matter = _read(davis, name), Matter()
    found = [
        matter.matte(image, Options("quick"), boxes=[Box.of_mask(truth > 127)]).alpha
        for image, truth in zip(images, truths, strict=True)
    ]
    return measures(images, found, truths)


def _walkers(davis: Path, count: int) -> tuple[list[Image], list[Array]]:
    """People from DAVIS, side by side in a still 720p street, with the true masks."""
    street = cv2.resize(_read(davis, "parkour")[0][0][:, :400], (1280, 720))
    images = [street.copy() for _ in range(GROUP_FRAMES)]
    truths = [np.zeros((720, 1280), np.uint8) for _ in images]
    for place, (start, name) in enumerate(list(product((0, 18, 36), WALKERS))[:count]):
        frames, masks = (layer[start : start + GROUP_FRAMES] for layer in _read(davis, name))
        scale = 260 / Box.of_mask(masks[0] > 127).h
        for image, truth, frame, mask in zip(images, truths, frames, masks, strict=True):
            across, down = np.argwhere(mask > 127).mean(0)[::-1] * scale
            x, y = 110 + 150 * place - across, 330 + 130 * (place % 2) - down
            moved = np.array([[scale, 0, x], [0, scale, y]])
            colours, alpha = (cv2.warpAffine(layer, moved, (1280, 720)) for layer in (frame, mask))
            share = alpha / np.float32(255)
            image[:] = cv2.blendLinear(colours, image, share, 1 - share)
            np.maximum(truth, alpha, out=truth)
    return images, truths


def group(davis: Path, count: int) -> list[float]:
    """Error, flicker, and CPU s for each frame after the first, with nobody chosen."""
    images, truths = _walkers(davis, count)
    frames = ((index / RATE, image) for index, image in enumerate(images))
    results = alphas(frames, Matter(), Options("quick", "everyone"), None)
    found, began = [next(results)[2]], time.process_time()
    found += [alpha for *_, alpha in results]
    cost = (time.process_time() - began) / (len(found) - 1)
    return [*measures(images, found, truths), cost]


def speed(davis: Path, count: int, suffix: str) -> list[float]:
    """Frames a second on the clock, and CPU ms a frame, for the whole command on two threads."""
    images = _read(davis, VIDEOS[0])[0] if count == 1 else _walkers(davis, count)[0]
    with tempfile.TemporaryDirectory() as folder:
        with writing_video(source := Path(folder, "walk.mp4"), RATE) as write:
            for image in islice(cycle(images + images[::-1]), TIMED_FRAMES):
                write(cv2.resize(image, (1280, 720)))
        words = [str(source), "--type", suffix, "--threads", "2"]
        clock, processor = time.perf_counter(), time.process_time()
        with redirect_stdout(None):  # or its report would stand among the tables
            matte_files(words + ["--background", "blur"] * (suffix == "mp4"))
        clock, processor = time.perf_counter() - clock, time.process_time() - processor
    return [TIMED_FRAMES / clock, 1000 * processor / TIMED_FRAMES]


def report(bench: Bench) -> None:
    davis = bench.folder("DAVIS")
    rows = [
        [
            name,
            *(
                f"{1000 * value:.2f}"
                for way in (tracked, frame_by_frame)
                for value in bench.once(way, davis, name)
            ),
        ]
        for name in VIDEOS
    ]
    columns = ["", "video: MSE", "flicker", "frame by frame: MSE", "flicker"]
    table("Videos, x 1000", columns, rows)
    rows = [
        [str(count), *(f"{1000 * value:.2f}" for value in bench.once(group, davis, count))]
        for count in (1, 4, 8)
    ]
    table("Everyone in 720p, x 1000", ["people", "MSE", "flicker", "CPU [ms a frame]"], rows)
    rows = [
        [f"{count}, {kind}", *(f"{value:.1f}" for value in bench.once(speed, davis, count, kind))]
        for count, kind in ((1, "webm"), (1, "mov"), (1, "mp4"), (8, "webm"))
    ]
    table("720p, on two threads", ["people", "frames a second", "CPU [ms a frame]"], rows)
