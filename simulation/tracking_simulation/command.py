"""Run scenarios in Gazebo, and write each one's video, plot, trace and report."""

import argparse
import re
import tempfile
from pathlib import Path

import yaml

from tracking_simulation import batch, run, summary, systems
from tracking_simulation.generator.layouts import FAMILIES
from tracking_simulation.generator.scenarios import generate
from tracking_simulation.named import shipped
from tracking_simulation.run import Job
from tracking_simulation.scenario import read
from tracking_util.commands import at_least
from tracking_util.errors import InputError

MOST_SEEDS, MOST_JOBS = 10_000, 16


def seed_list(text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        ends = re.fullmatch(r"\s*(\d{1,9})(?:\s*-\s*(\d{1,9}))?\s*", part)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not 0 < len(span) <= MOST_SEEDS - len(seeds):
            raise argparse.ArgumentTypeError(f"give up to {MOST_SEEDS} seeds, as 1001-1025 or 3,7")
        seeds += span
    return list(dict.fromkeys(seeds))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run scenario", description=__doc__)
    parser.add_argument(
        "names",
        nargs="+",
        metavar="NAME",
        help=f"a YAML file of your own; a family of generated buildings: {', '.join(FAMILIES)}; "
        f"or one of: {', '.join(shipped())}",
    )
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument("--seed", type=at_least(0), help="0 keeps the file's own layout")
    seeds.add_argument("--seeds", type=seed_list, metavar="FIRST-LAST", help="run each of them")
    parser.add_argument("--system", choices=systems.names(), default="ours")
    parser.add_argument("--profile", default="", help="take the nodes' parameters from a profile")
    parser.add_argument("--params", default="", metavar="FILE", help="a ROS parameter file")
    parser.add_argument("--width", type=int, choices=[320, 640], default=640, help="of the camera")
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: output/NAME")
    parser.add_argument("--record", action="store_true", help="also write a bag, for ./run replay")
    parser.add_argument("--live", action="store_true", help="drive it from the operator's page")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=at_least(1), default=1, metavar="N", help="runs at a time")
    where.add_argument("--scheduler", default="", metavar="ADDRESS", help="of a Dask cluster")
    args = parser.parse_args()
    args.is_batch = bool(args.seeds or args.scheduler or len(args.names) > 1)
    if args.live and (args.is_batch or args.record):
        parser.error("--live takes one scenario and one seed, and does not record")
    if args.jobs > MOST_JOBS:
        parser.error(f"--jobs is at most {MOST_JOBS}, since each run needs a ROS domain")
    if args.system not in systems.OURS and (args.profile or args.params or args.record):
        parser.error(f"the {args.system} system takes no parameters, and cannot be recorded")
    return args


def _job(name: str, seed: int | None, args: argparse.Namespace) -> Job:
    generated = generate(name, seed or 0) if name in FAMILIES else ""
    path = shipped().get(name, Path(name))
    if not (generated or path.is_file()):
        raise InputError(
            f"{name} is neither a file nor one of {', '.join([*FAMILIES, *shipped()])}"
        )
    document = yaml.safe_load(generated) if generated else read(path)
    seed = int(document.get("seed", 0)) if seed is None else seed
    has_lidar = document.get("robot", {}).get("lidar", False)
    values = systems.parameters(args.system, args.profile, args.params, has_lidar=has_lidar)
    return Job(path.stem, seed, document, generated, args.system, args.width, values, args.record)


def _run_one(job: Job, output: Path) -> None:
    scores = run.run(job, output)
    verdict = "succeeded" if scores["success"] else f"failed ({'; '.join(scores['failures'])})"
    print(
        f"{job.name} {verdict}: {scores['collisions']} collisions, "
        f"mean distance error {scores['distance_error_m']:.2f} m"
    )
    extras = [run.GENERATED] * bool(job.generated) + [run.BAG] * job.record
    for name in (run.VIDEO, run.PLOT, run.TRACE, run.REPORT, *extras):
        print(f"  {(output / name).resolve()}")


def _run_many(jobs: list[Job], args: argparse.Namespace) -> None:
    if len({batch.folder_of(job) for job in jobs}) < len(jobs):
        raise InputError("two of the scenarios have the same name; rename one")
    output = args.output or Path("output", args.system)
    reports = batch.run_all(jobs, output, args.jobs, args.scheduler)
    summary.write(reports, output)
    print(summary.markdown(reports))
    for name in (summary.PAGE, summary.TABLE):
        print(f"  {(output / name).resolve()}")


def _run_live(job: Job) -> None:
    from tracking_simulation.live import run_live  # with the page and matting, which others spare

    run.start_ros()
    with tempfile.TemporaryDirectory() as folder:
        run_live(job.scenario, systems.nodes(job.system, job.parameters), Path(folder), job.width)


def _main() -> None:
    args = _arguments()
    jobs = [_job(name, seed, args) for seed in args.seeds or [args.seed] for name in args.names]
    if args.is_batch:
        _run_many(jobs, args)
    elif args.live:
        _run_live(jobs[0])
    else:
        _run_one(jobs[0], args.output or Path("output", jobs[0].name))


def main() -> None:
    run.leave(_main)


if __name__ == "__main__":
    main()
