"""Run scenarios in Gazebo or on the quick engine, and write each one's plot, trace and report."""

import argparse
import re
from dataclasses import replace
from pathlib import Path

from tracking_simulation import batch, run, systems, truth
from tracking_simulation.engines.quick import session as quick
from tracking_simulation.job import ENGINES, GAZEBO, QUICK, Job
from tracking_simulation.people.habits import PERSONS
from tracking_simulation.scoring import summary
from tracking_simulation.worlds.generator.layouts import FAMILIES
from tracking_simulation.worlds.sources import Source, shipped
from tracking_util.commands import at_least
from tracking_util.errors import InputError
from tracking_util.results import ResultFolder, add_overwrite_option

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


def _parts(text: str) -> tuple[str, ...]:
    given = {part.strip() for part in text.split(",")}
    if not given <= set(truth.PARTS):
        raise argparse.ArgumentTypeError(f"give any of {','.join(truth.PARTS)}, not {text}")
    return tuple(part for part in truth.PARTS if part in given)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("./run scenario", description=__doc__)
    parser.add_argument(
        "names",
        nargs="+",
        metavar="NAME",
        help="a scenario file; a map of Nav2's map server; a family of generated buildings: "
        f"{', '.join(FAMILIES)}; or one of: {', '.join(shipped())}",
    )
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument("--seed", type=at_least(0), help="0 keeps the file's own layout")
    seeds.add_argument("--seeds", type=seed_list, metavar="FIRST-LAST", help="run each of them")
    parser.add_argument("--engine", choices=ENGINES, default=GAZEBO, help="quick renders nothing")
    parser.add_argument(
        "--system", choices=[*systems.OURS, *systems.others().names], default="ours"
    )
    parser.add_argument("--profile", default="", help="the robot, and the nodes' parameters")
    parser.add_argument("--params", default="", metavar="FILE", help="a ROS parameter file")
    parser.add_argument("--person", choices=PERSONS, default="waits", help="for a robot that lags")
    parser.add_argument(
        "--truth",
        type=_parts,
        default=(),
        metavar=",".join(truth.PARTS),
        help="give the system the simulator's truth for those parts, for diagnosis",
    )
    parser.add_argument("--width", type=int, choices=[320, 640], default=640, help="of the camera")
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: output/NAME")
    add_overwrite_option(parser)
    parser.add_argument(
        "--video",
        action=argparse.BooleanOptionalAction,
        help="write a video; by default only Gazebo does",
    )
    parser.add_argument("--record", action="store_true", help="also write a bag, for ./run replay")
    parser.add_argument("--live", action="store_true", help="drive it from the operator's page")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=at_least(1), default=1, metavar="N", help="runs at a time")
    where.add_argument("--scheduler", default="", metavar="ADDRESS", help="of a Dask cluster")
    return parser


def _arguments() -> argparse.Namespace:
    args = (parser := _parser()).parse_args()
    args.is_batch = bool(args.seeds or args.scheduler or len(args.names) > 1)
    is_ours = args.system in systems.OURS
    if args.live and (args.is_batch or args.record):
        parser.error("--live takes one scenario and one seed, and does not record")
    if args.engine == QUICK and (args.live or args.record or not is_ours):
        parser.error("--live, --record and a system of ROS nodes need --engine gazebo")
    if args.engine == GAZEBO and args.jobs > MOST_JOBS:
        parser.error(f"--jobs is at most {MOST_JOBS}, since each run needs a ROS domain")
    if not is_ours and (args.profile or args.params or args.record or args.truth):
        parser.error(f"the {args.system} system takes no parameters, and cannot be recorded")
    if args.truth and args.record:
        parser.error("a run with --truth cannot be recorded, since no replay would have the truth")
    return args


def _job(name: str, args: argparse.Namespace) -> Job:
    source = Source.named(name)
    values = systems.parameters(args.system, args.profile, args.params, source.document)
    if args.engine == QUICK:
        quick.check(values)
    seed = int(source.document.get("seed", 0)) if args.seed is None else args.seed
    video = args.engine == GAZEBO if args.video is None else args.video
    options = args.system, args.engine, args.width, args.person, args.truth, args.record, video
    return Job(source, seed, values, *options)


def _folder(job: Job, path: Path, args: argparse.Namespace) -> ResultFolder:
    inputs = map(Path, [*args.names, *filter(None, [args.params, args.profile])])
    return run.result_folder(job, path, overwrite=args.overwrite, inputs=inputs)


def _run_one(job: Job, args: argparse.Namespace) -> None:
    folder = _folder(job, args.output or Path("output", job.source.name), args)
    scenario = job.scenario  # so that a map with no route leaves no folder behind
    with folder.writing() as scratch:
        scores = run.run(job, scratch)
    verdict = "succeeded" if scores["success"] else f"failed ({'; '.join(scores['failures'])})"
    print(
        f"{scenario.name} {verdict}: {scores['collisions']} collisions, "
        f"mean distance error {scores['distance_error_m']:.2f} m"
    )
    if scores["cause"] not in ("", *scores["failures"]):
        print(f"cause: {scores['cause']}")
    if job.truth:
        print(summary.marking([scores]))
    for name in run.outputs(job):
        print(f"  {(folder.path / name).resolve()}")


def _run_many(jobs: list[Job], args: argparse.Namespace) -> None:
    if len({job.folder for job in jobs}) < len(jobs):
        raise InputError("two of the scenarios have the same name; rename one")
    output = args.output or Path("output", args.system)
    (overview := summary.folder(output, overwrite=args.overwrite)).check()
    runs = [(job, _folder(job, output / job.folder, args)) for job in jobs]
    reports = batch.run_all(runs, args.jobs, args.scheduler)
    with overview.writing() as scratch:
        summary.write(reports, scratch, has_videos=jobs[0].video)
    print(summary.markdown(reports))
    for name in (summary.PAGE, summary.TABLE):
        print(f"  {(output / name).resolve()}")


def _main() -> None:
    args = _arguments()
    jobs = [_job(name, args) for name in args.names]
    if args.is_batch:
        seeded = [replace(job, seed=seed) for seed in args.seeds or () for job in jobs]
        _run_many(seeded or jobs, args)
    elif args.live:
        from tracking_simulation.live import run_live  # with ROS, the page and matting

        run_live(jobs[0])
    else:
        _run_one(jobs[0], args)


def main() -> None:
    run.leave(_main)


if __name__ == "__main__":
    main()
