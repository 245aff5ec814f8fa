"""Matting's error, speed and memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil
import skimage.data
from tqdm import tqdm

from matting_service.options import Options
from matting_service.pipeline import Matter
from tracking_models.pictures import pictures_in, read_frame
from tracking_models.session import Compute
from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

ONE_SUBJECT = ("carried", "far")  # only the main person is labelled


def errors(alpha: Array, picture: Path) -> list[float]:
    """The paper's MSE and SAD, its equations 5 and 6."""
    truth = read_frame(picture.parents[1] / "masks" / f"{picture.stem}.png", cv2.IMREAD_GRAYSCALE)
    gap = alpha - truth / 255
    return [float(np.mean(gap**2)), float(np.mean(np.abs(gap)))]


def score(group: Path, method: str) -> list[float]:
    matter = Matter()
    options = Options(method, "largest" if group.name in ONE_SUBJECT else "all")
    pictures = tqdm(pictures_in(group / "images"), f"{group.name}, {method}", leave=False)
    found = [errors(matter.matte(read_frame(p), options).alpha / 255, p) for p in pictures]
    return list(np.mean(found, 0))


def _scene(width: int, height: int) -> tuple[Image, Box]:
    scene = cv2.resize(skimage.data.rocket()[..., ::-1], (width, height))
    side = min(width, height) * 3 // 4
    scene[-side:, :side] = cv2.resize(skimage.data.astronaut()[..., ::-1], (side, side))
    return scene, Box(0.04 * side, height - 0.97 * side, 0.68 * side, 0.97 * side)


def speed() -> list[float]:
    matter, medians = Matter(Compute(2)), []
    for (image, box), given in ((_scene(1920, 988), False), (_scene(640, 480), True)):
        times = []
        for _ in range(9):
            began = time.perf_counter()
            matter.matte(image, Options(), box=box if given else None)
            times.append(1000 * (time.perf_counter() - began))
        medians.append(float(np.median(times[1:])))
    return medians


def memory() -> list[float]:
    """In MB: the command's peak on 24 megapixels, then the peaks of calls 1-100 and 101-200."""
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(
            f"{folder}/large.jpg", cv2.resize(skimage.data.astronaut(), (4000, 6000))[..., ::-1]
        )
        command = [
            sys.executable,
            "-m",
            "matting_service",
            f"{folder}/large.jpg",
            "--output",
            f"{folder}/out.png",
        ]
        peak = (
            os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2].ru_maxrss / 1e3
        )
    matter, random, resident = Matter(Compute(2)), np.random.default_rng(0), []
    for call in tqdm(range(200), "memory", leave=False):
        image, box = _scene(*random.integers(200, 2000, 2).tolist())
        matter.matte(image, Options(), box=box if call % 10 else None)
        resident.append(psutil.Process().memory_info().rss / 1e6)
    return [peak, max(resident[:100]), max(resident[100:])]


def report(bench: Bench) -> None:
    figures = [f"{value:.0f}" for value in (*bench.once(speed), *bench.once(memory))]
    columns = [
        "1920x988 [ms]",
        "640x480 with a box [ms]",
        "24 MP [MB]",
        "calls 1-100 [MB]",
        "101-200 [MB]",
    ]
    table("Matting's cost, on two threads", columns, [figures])
    groups = sorted(bench.folder("matting").glob("*/"))
    rows = [
        [method, *("{:.4f} / {:.4f}".format(*bench.once(score, group, method)) for group in groups)]
        for method in ("none", "best")
    ]
    table("MSE / SAD", ["", *(group.name for group in groups)], rows)
