"""Our embedder on Market-1501's test set, with whole queries and with their lower halves."""

import time
from pathlib import Path

import numpy as np

from tracking_models.embedding import PartEmbedder
from tracking_models.pictures import pictures_in, read_frame
from tracking_system_tests.benchmarks.bench import Bench, MissingInput, table
from tracking_util.arrays import Array
from tracking_util.boxes import Box

WHOLE, LEGS = Box(0, 0, 64, 128), Box(0, 64, 64, 64)


def _embedded(
    embedder: PartEmbedder, folder: Path, boxes: list[Box]
) -> tuple[Array, Array, Array, float]:
    """Embeddings (pictures, boxes, ...), people, cameras, and ms a box. Junk is left out."""
    embeddings, seconds = [], 0.0
    paths = [path for path in pictures_in(folder) if not path.name.startswith("-1")]
    for image in map(read_frame, paths):
        began = time.process_time()
        embeddings.append(embedder.embed(image, boxes))
        seconds += time.process_time() - began
    people, cameras = np.array([(int(path.name[:4]), int(path.name[6])) for path in paths]).T
    return np.stack(embeddings), people, cameras, 1000 * seconds / len(paths) / len(boxes)


def market(folder: Path, legs_pass: bool) -> list[list[float]]:
    """Rank-1, mAP and ms. Views of the query's person from the query's camera do not count."""
    embedder = PartEmbedder(legs_pass=legs_pass)
    gallery, people, cameras, ms = _embedded(embedder, folder / "bounding_box_test", [WHOLE])
    queries, asked, asked_from, _ = _embedded(embedder, folder / "query", [WHOLE, LEGS])
    rows = []
    for view in range(2):
        scores = []
        alike = PartEmbedder.similarity(queries[:, view], gallery[:, 0])
        for row, person, camera in zip(alike, asked, asked_from, strict=True):
            order = np.argsort(-row)
            order = order[(people[order] != person) | (cameras[order] != camera)]
            ranks = 1 + np.flatnonzero(people[order] == person)
            scores.append((ranks[0] == 1, np.mean(np.arange(1, len(ranks) + 1) / ranks)))
        rows.append([*np.mean(scores, 0).tolist(), ms])
    return rows


def report(bench: Bench) -> None:
    if bench.market is None:
        raise MissingInput("give --market, the folder of Market-1501")
    rows = [
        [view, legs_pass, *(f"{value:.3f}" for value in row)]
        for legs_pass in (False, True)
        for view, row in zip(
            ("whole", "legs"), bench.once(market, bench.market, legs_pass), strict=True
        )
    ]
    table("Market-1501", ["query", "legs_pass", "rank-1", "mAP", "ms a person"], rows)
