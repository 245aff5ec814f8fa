"""The matting paper's Tables 1 to 4, and its own setting: a small person in a cluttered frame."""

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
from tracking_system_tests.benchmarks.matting.photos import errors, truth_of
from tracking_util.arrays import Alpha, Image
from tracking_util.boxes import Box

THETAS = (0.6, 0.7, 0.8)
BASES = ("noisy", "good")
PORTRAITS = 20
LARGE = (1920, 988)  # the size of the paper's pictures
REGIONS = {
    n: Options("paper", skip=frozenset(["network"]), preclassifier=n) for n in PRECLASSIFIERS
}
Errors = dict[str, list[float]]


@cache
def _matter() -> Matter:
    return Matter()


def _noisy(image: Image) -> Alpha:
    """The portrait model on the whole frame: like the paper's SHM, it fires on clutter."""
    whole = Box(0, 0, image.shape[1], image.shape[0])
    found = segmenters.segment_region(_matter().networks.portrait, image, whole)
    return cv2.resize(found.alpha, image.shape[1::-1])


def _variants(image: Image, truth: Alpha, ways: dict[str, Options]) -> Errors:
    """One set of regions serves both bases and every theta."""
    stock = _matter().matte(image, Options("none", "largest"))
    bases = {"noisy": _noisy(image), "good": stock.alpha / np.float32(255)}
    cleared = {
        n: clear_outside(m, [correct_box(b, m) for b in stock.boxes]) for n, m in bases.items()
    }
    masks = {f"{n} base": m for n, m in bases.items()} | {f"{n} box": m for n, m in cleared.items()}
    inside = Box.of_mask(np.maximum(*cleared.values()) > 0).grown(1.1).slices(image.shape)
    for name, options in ways.items():
        regions = paper.find_regions(image[inside], options, Compute()) if stock.boxes else None
        for base, theta in product(BASES, THETAS):
            masks[f"{base} {name} {theta}"] = voted = cleared[base].copy()
            if regions is not None:
                voted[inside] = hard_vote(voted[inside], regions, theta)
    regions = paper.find_regions(image, REGIONS[Options.preclassifier], Compute())
    masks |= {f"{n} refinement": hard_vote(m, regions, Options.theta) for n, m in bases.items()}
    return {name: errors(mask, truth)[:2] for name, mask in masks.items()}


def variants(picture: Path) -> Errors:
    ways = REGIONS | {"network": Options("paper")}
    return _variants(read_frame(picture), truth_of(picture), ways)


def cluttered(picture: Path, room: Path) -> Errors:
    """The picture, at its own size, in the middle of a larger one of a furnished room."""
    image, frame = read_frame(picture), cv2.resize(read_frame(room), LARGE)
    truth = np.zeros(LARGE[::-1], np.float32)
    place = Box.around(LARGE[0] / 2, LARGE[1] / 2, *image.shape[1::-1]).slices(frame.shape)
    frame[place], truth[place] = image, truth_of(picture)
    return _variants(frame, truth, {Options.preclassifier: REGIONS[Options.preclassifier]})


def _mean(found: list[Errors]) -> Errors:
    return {name: list(np.mean([each[name] for each in found], 0)) for name in found[0]}


def _compare(title: str, found: Errors) -> None:
    rows = {
        "base": "base",
        "box module only": "box",
        "refinement only, no network": "refinement",
        "both, no network": f"{Options.preclassifier} {Options.theta}",
        "both, with the network": f"network {Options.theta}",
    }
    cells = [
        [label, *("{:.4f} / {:.4f}".format(*found[f"{base} {key}"]) for base in BASES)]
        for label, key in rows.items()
        if f"noisy {key}" in found
    ]
    table(f"{title}: MSE / SAD", ["", *BASES], cells)


def report(bench: Bench) -> None:
    distant, rooms, *close = (
        pictures_in(bench.folder(f"matting/{group}/images"))
        for group in ("far", "empty", "portrait", "hair")
    )
    far = _mean([bench.once(variants, path) for path in tqdm(distant, leave=False)])
    gains = [
        [
            name,
            theta,
            *(f"{1000 * (far[f'{b} base'][0] - far[f'{b} {name} {theta}'][0]):.1f}" for b in BASES),
        ]
        for name, theta in product([*REGIONS, "network"], THETAS)
    ]
    table("Table 1: fall in MSE x 1000", ["regions", "theta", *BASES], gains)
    _compare("Tables 2 and 3, distant people", far)
    pairs = [(path, rooms[index % len(rooms)]) for index, path in enumerate(distant)]
    _compare("The paper's setting", _mean([bench.once(cluttered, *pair) for pair in pairs]))
    portraits = [*close[0], *close[1]][:PORTRAITS]
    _compare("Table 4, portraits", _mean([bench.once(variants, path) for path in portraits]))
