"""The matting paper's Tables 1 to 4, on a fixed subset of the evaluation pictures."""

from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from matting_service import paper
from matting_service.options import Options
from matting_service.pipeline import Matter
from matting_service.stages.box import clear_outside, correct_box
from matting_service.stages.regions import PRECLASSIFIERS
from matting_service.stages.vote import hard_vote
from tracking_models import segmenters
from tracking_models.pictures import pictures_in, read_frame
from tracking_models.session import Compute
from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_system_tests.benchmarks.matting import errors
from tracking_util.arrays import Alpha, Image
from tracking_util.boxes import Box

THETAS = (0.6, 0.7, 0.8)
BASES = ("noisy", "ours")
Errors = dict[str, list[float]]


@cache
def _matter() -> Matter:
    return Matter(Compute())


def _noisy(image: Image) -> Alpha:
    """The portrait model on the whole frame: like the paper's SHM, it fires on clutter."""
    whole = Box(0, 0, image.shape[1], image.shape[0])
    found = segmenters.segment_region(_matter().segmenters[1], image, whole)
    return cv2.resize(found.alpha, image.shape[1::-1])


def variants(picture: Path, preclassifiers: tuple[str, ...]) -> Errors:
    """One training of the per-image network serves both bases and every theta."""
    image = read_frame(picture)
    stock = _matter().matte(image, Options("none", "largest"))
    bases = {"noisy": _noisy(image), "ours": stock.alpha / np.float32(255)}
    cleared = {
        n: clear_outside(m, [correct_box(b, m) for b in stock.boxes]) for n, m in bases.items()
    }
    masks = {f"{n} base": m for n, m in bases.items()} | {f"{n} box": m for n, m in cleared.items()}
    inside = Box.of_mask(np.maximum(*cleared.values()) > 0).grown(1.1).slices(image.shape)
    for name in preclassifiers:
        options = Options("paper", preclassifier=name)
        regions = paper.find_regions(image[inside], options, Compute()) if stock.boxes else None
        for base, theta in product(BASES, THETAS):
            masks[f"{base} {name} {theta}"] = voted = cleared[base].copy()
            if regions is not None:
                voted[inside] = hard_vote(voted[inside], regions, theta)
    if len(preclassifiers) > 1:
        regions = paper.find_regions(image, Options("paper"), Compute())
        masks |= {f"{n} refinement": hard_vote(m, regions, Options.theta) for n, m in bases.items()}
    return {name: errors(mask, picture) for name, mask in masks.items()}


def _mean(bench: Bench, pictures: list[Path], preclassifiers: tuple[str, ...]) -> Errors:
    found = [bench.once(variants, path, preclassifiers) for path in tqdm(pictures, leave=False)]
    return {name: list(np.mean([each[name] for each in found], 0)) for name in found[0]}


def _compare(title: str, found: Errors, rows: dict[str, str]) -> None:
    cells = [
        [label, *("{:.4f} / {:.4f}".format(*found[f"{b} {key}"]) for b in BASES)]
        for label, key in rows.items()
    ]
    table(f"{title}: MSE / SAD", ["", *BASES], cells)


def report(bench: Bench) -> None:
    far = _mean(bench, pictures_in(bench.folder("matting/far/images"))[2::8], PRECLASSIFIERS)
    portraits = _mean(
        bench, pictures_in(bench.folder("matting/portrait/images")), PRECLASSIFIERS[:1]
    )
    gains = [
        [
            name,
            theta,
            *(f"{1000 * (far[f'{b} base'][0] - far[f'{b} {name} {theta}'][0]):.1f}" for b in BASES),
        ]
        for name, theta in product(PRECLASSIFIERS, THETAS)
    ]
    table("Table 1: fall in MSE x 1000", ["regions", "theta", *BASES], gains)
    ends = {"base": "base", "with SHMR": f"{Options.preclassifier} {Options.theta}"}
    _compare("Table 2, distant people", far, ends)
    _compare("Table 3, one module at a time", far, {"box": "box", "refinement": "refinement"})
    _compare("Table 4, portraits", portraits, ends)
