"""The guard on random robots in 5,000 random rooms."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tqdm import tqdm

from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_system_tests.rooms.trials import Outcome, trial

FIRST_SEED, ROOMS, BATCH = 20_001, 5000, 100


def rooms(first: int) -> list[Outcome]:
    return [trial(seed) for seed in range(first, first + BATCH)]


def report(bench: Bench) -> None:
    firsts = range(FIRST_SEED, FIRST_SEED + ROOMS, BATCH)
    with ProcessPoolExecutor(bench.jobs) as pool:
        batches = tqdm(
            pool.map(partial(bench.once, rooms), firsts), "rooms", len(firsts), leave=False
        )
        outcomes = [Outcome(*row) for batch in batches for row in batch]
    kinds = {"open path": True, "hostile requests": False}
    counted = ("driven", "fell", "touched_seen", "touched_unseen")
    rows = []
    for name, open_path in kinds.items():
        own = [outcome for outcome in outcomes if outcome.open_path == open_path]
        counts = (sum(getattr(outcome, key) for outcome in own) for key in counted)
        rows.append([name, len(own), f"{sum(o.distance for o in own):.0f}", *counts])
    columns = ["rooms", "metres", "driven", "fell", "touched, seen", "touched, never seen"]
    table(f"Seeds {FIRST_SEED} to {FIRST_SEED + ROOMS - 1}", ["", *columns], rows)
    print(
        "Seeds of falls and seen contacts:", [o.seed for o in outcomes if o.fell or o.touched_seen]
    )
    for reason, count in Counter(
        o.reason for o in outcomes if o.open_path and not o.driven
    ).items():
        print(f"{count} open paths were not driven: {reason or 'too slow'}")
