"""Track one person or object in a video, a folder of frames, a ROS bag, a webcam or a stream."""

import argparse
import mimetypes
import sys
from pathlib import Path

import cv2

from tracking_util.boxes import Box
from tracking_util.commands import at_least, exit_status, reserved_stdout
from tracking_util.errors import InputError
from tracking_util.video import SUFFIXES
from turtlebot_tracking.commands.track_run import Outputs, Target, run
from turtlebot_tracking.commands.tracker_options import TrackerChoice, add_tracker_options
from turtlebot_tracking.io.footage import Footage
from turtlebot_tracking.io.sources import is_bag, open_footage


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run track", description=__doc__)
    parser.add_argument("source", help="a file, a folder, a webcam's number or a stream's URL")
    parser.add_argument("--box", metavar="x,y,w,h", help="default: the most prominent person")
    parser.add_argument("--start", type=at_least(0), default=0, help="first frame, from 0")
    parser.add_argument("--end", type=at_least(0), help="last frame, included")
    add_tracker_options(parser)
    parser.add_argument("--output", type=Path, metavar="boxes.csv", help="default: standard output")
    parser.add_argument("--video", type=Path, metavar="out.mp4", help="an annotated copy")
    parser.add_argument("--colour-topic", help="in a bag that has several")
    parser.add_argument("--depth-topic", help="in a bag that has several")
    if "--box" in words[:-1]:  # argparse would take a negative x for an option
        at = words.index("--box")
        words = [*words[:at], f"--box={words[at + 1]}", *words[at + 2 :]]
    return parser.parse_args(words)


def _open(args: argparse.Namespace) -> Footage:
    path = Path(args.source)
    if path.exists() and is_bag(path):
        from turtlebot_tracking.io.bags import Bag  # slow to import

        return Bag(path, args.colour_topic, args.depth_topic)
    return open_footage(args.source)


def _check_table(option: str, path: Path) -> None:
    """A slip of the hand must not put CSV in the place of a video, a picture or a model."""
    kind = (mimetypes.guess_type(path.name)[0] or "").partition("/")[0]
    if kind == "video" or path.suffix.lower() in SUFFIXES:
        raise InputError(f"{option} writes CSV, but {path} is a video's name; use --video")
    if path.is_file() and path.suffix.lower() != ".csv":
        with path.open("rb") as file:
            if b"\0" in file.read(4096):
                raise InputError(f"{option} writes CSV, but {path} exists and is not text")


def _check(args: argparse.Namespace) -> None:
    if args.end is not None and args.end < args.start:
        raise InputError(f"--end {args.end} is before --start {args.start}")
    source = Path(args.source).resolve()
    taken = [source, Path(args.tracker).resolve()]
    for output in filter(None, (args.output, args.video)):
        labels_or_frame = output.is_file() and output.suffix.lower() not in (".csv", *SUFFIXES)
        if output.resolve() in taken or (labels_or_frame and source in output.resolve().parents):
            raise InputError(f"{output} is an input or another output; choose another name")
        taken.append(output.resolve())
    if args.output:
        _check_table("--output", args.output)


def _track(args: argparse.Namespace) -> None:
    _check(args)
    box = Box.parse(args.box) if args.box is not None else None
    with reserved_stdout() as stdout:
        target = Target(TrackerChoice(args), box)
        run(_open(args), args.start, args.end, target, Outputs(args.output or stdout, args.video))


def main() -> None:
    cv2.setNumThreads(1)  # its pool costs more than it saves on crops this small
    sys.exit(exit_status(lambda: _track(_arguments(sys.argv[1:]))))
