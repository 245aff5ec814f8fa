"""Track one person or object in a video, a folder of frames, a ROS bag, a webcam or a stream."""

import argparse
import mimetypes
import sys
from itertools import islice
from pathlib import Path
from typing import TextIO

import cv2

from tracking_models.pictures import is_picture
from tracking_util.boxes import Box
from tracking_util.commands import at_least, exit_status, reserved_stdout
from tracking_util.errors import InputError
from tracking_util.media.pictures import is_our_picture
from tracking_util.media.video import SUFFIXES, is_our_video
from tracking_util.results import add_overwrite_option, check_outputs
from turtlebot_tracking.commands.track_run import NOBODY, Outputs, run
from turtlebot_tracking.commands.track_target import Target
from turtlebot_tracking.commands.tracker_options import add_tracker_options, tracking_settings
from turtlebot_tracking.io import people_picture
from turtlebot_tracking.io.footage import Footage
from turtlebot_tracking.io.sources import is_bag, open_source
from turtlebot_tracking.io.tables import is_our_table, write_people
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.pipeline import Pipeline


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run track", description=__doc__)
    parser.add_argument("source", help="a file, a folder, a webcam's number or a stream's URL")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--box", metavar="x,y,w,h", help="default: the large, central person")
    choice.add_argument("--person", type=at_least(1), metavar="N", help="as --people numbers them")
    choice.add_argument(
        "--people", type=Path, metavar="people.jpg", help="only draw and list whom you can choose"
    )
    parser.add_argument("--start", type=at_least(0), default=0, help="first frame, from 0")
    parser.add_argument("--end", type=at_least(0), help="last frame, included")
    add_tracker_options(parser)
    parser.add_argument("--output", type=Path, metavar="boxes.csv", help="default: standard output")
    parser.add_argument("--video", type=Path, metavar="out.mp4", help="an annotated copy")
    parser.add_argument("--mot", type=Path, metavar="tracks.txt", help="everyone, in MOT format")
    add_overwrite_option(parser)
    parser.add_argument("--profile", help="where a bag's camera is: a profile's name, or a file")
    parser.add_argument("--colour-topic", help="in a bag that has several")
    parser.add_argument("--depth-topic", help="in a bag that has several")
    parser.add_argument("--scan-topic", help="a bag's laser, in which legs are tracked")
    parser.add_argument(
        "--floor-tracks", type=Path, metavar="floor.csv", help="everyone's places in that laser"
    )
    if "--box" in words[:-1]:  # argparse would take a negative x for an option
        at = words.index("--box")
        words = [*words[:at], f"--box={words[at + 1]}", *words[at + 2 :]]
    return parser.parse_args(words)


def _open(args: argparse.Namespace) -> Footage:
    return open_source(args.source, args.colour_topic, args.depth_topic, args.profile)


def _is_earlier_result(path: Path) -> bool:
    if path.suffix.lower() in SUFFIXES:
        return is_our_video(path)
    return is_our_table(path) or is_our_picture(path)


def _check_outputs(args: argparse.Namespace) -> None:
    for option, table in {
        "--output": args.output,
        "--mot": args.mot,
        "--floor-tracks": args.floor_tracks,
    }.items():
        kind = (table and mimetypes.guess_type(table.name)[0]) or ""
        if table and (kind.startswith("video/") or table.suffix.lower() in SUFFIXES):
            raise InputError(f"{option} writes CSV, but {table} is a video's name; use --video")
    outputs = list(
        filter(None, (args.output, args.video, args.mot, args.people, args.floor_tracks))
    )
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("two outputs have the same name; choose another")
    named = (args.source, args.tracker, args.detector, args.embedder, args.profile)
    inputs = [Path(name) for name in named if name and "://" not in name]
    if (folder := Path(args.source).resolve()).is_dir():
        inside = (path for path in outputs if folder in path.resolve().parents)
        inputs += [path for path in inside if is_picture(path) or is_bag(path)]
    check_outputs(outputs, _is_earlier_result, overwrite=args.overwrite, inputs=inputs)


def _check(args: argparse.Namespace) -> None:
    if args.end is not None and args.end < args.start:
        raise InputError(f"--end {args.end} is before --start {args.start}")
    if args.people and (args.output or args.video or args.mot):
        raise InputError("--people tracks nobody, so leave out --output, --video and --mot")
    if args.people and args.people.suffix.lower() not in people_picture.SUFFIXES:
        raise InputError(f"--people writes a picture, so {args.people} must end in .jpg or .png")
    if args.people and args.people.resolve().parent == Path(args.source).resolve():
        raise InputError(f"{args.people} would become one of the frames; choose another folder")
    if args.floor_tracks and not args.scan_topic:
        raise InputError("--floor-tracks needs --scan-topic")
    if args.scan_topic and (args.people or not is_bag(Path(args.source))):
        raise InputError("--scan-topic is only for tracking in a bag")
    _check_outputs(args)


def _show_people(args: argparse.Namespace, pipeline: Pipeline, stdout: TextIO) -> None:
    """In the first frame that has any, which is also where --person chooses."""
    frames = _open(args).read(args.start)
    wanted = None if args.end is None else args.end - args.start + 1
    for number, frame in enumerate(islice(frames, wanted), args.start):
        if isinstance(frame, Frame) and (people := pipeline.detect(frame)):
            people_picture.write_picture(args.people, people_picture.numbered(frame.image, people))
            write_people(stdout, number, people)
            print(f"wrote {args.people}; choose with --person N", file=sys.stderr)
            return
    raise InputError(NOBODY)


def _track(args: argparse.Namespace) -> None:
    _check(args)
    box = Box.parse(args.box) if args.box is not None else None
    laser = None
    if args.scan_topic:
        from turtlebot_tracking.commands.track_laser import Laser  # slow to import

        laser = Laser(args)
        if laser.is_alone:
            laser.track_alone(tracking_settings(args).legs)
            laser.write()
            return
    with reserved_stdout() as stdout:
        pipeline = Pipeline(tracking_settings(args))
        if args.people:
            _show_people(args, pipeline, stdout)
            return
        target = Target(pipeline, box, args.person, everyone=bool(args.mot or args.floor_tracks))
        outputs = Outputs(args.output or stdout, args.video, args.mot)
        if laser and args.floor_tracks:
            pipeline.everyone.tracks.legs.watcher = laser.table.add
        run(laser.with_camera() if laser else _open(args), args.start, args.end, target, outputs)
        if laser:
            laser.write()


def main() -> None:
    cv2.setNumThreads(1)  # its pool costs more than it saves on crops this small
    sys.exit(exit_status(lambda: _track(_arguments(sys.argv[1:]))))
