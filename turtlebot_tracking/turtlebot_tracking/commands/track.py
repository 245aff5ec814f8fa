"""Track one person or object through a video, a folder of frames, or a ROS bag."""

import argparse
import csv
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

import cv2
from tqdm import tqdm

from tracking_util.boxes import Box
from tracking_util.commands import at_least, exit_status
from tracking_util.errors import InputError
from tracking_util.files import replacing
from turtlebot_tracking.commands.tracker_options import TrackerChoice, add_tracker_options
from turtlebot_tracking.io.footage import Footage, FrameFolder, Video
from turtlebot_tracking.io.video import SUFFIXES, writing_video
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.overlay import annotated
from turtlebot_tracking.tracking.states import Estimate, Status

COLUMNS = ("frame", "x", "y", "w", "h", "score", "status", "ms")


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run track", description=__doc__)
    parser.add_argument("source", type=Path, metavar="VIDEO|FOLDER|BAG")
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
    source = args.source
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if source.suffix.lower() in (".bag", ".mcap", ".db3") or (source / "metadata.yaml").exists():
        from turtlebot_tracking.io.bags import Bag  # slow to import

        return Bag(source, args.colour_topic, args.depth_topic)
    return FrameFolder(source) if source.is_dir() else Video(source)


def _check(args: argparse.Namespace) -> None:
    if args.end is not None and args.end < args.start:
        raise InputError(f"--end {args.end} is before --start {args.start}")
    if args.output and args.output.suffix.lower() in SUFFIXES:
        raise InputError(f"--output writes CSV, but {args.output} is a video's name; use --video")
    taken = [args.source, Path(args.tracker)]
    for output in filter(None, (args.output, args.video)):
        labels_or_frame = output.is_file() and output.suffix.lower() not in (".csv", *SUFFIXES)
        if any(output.resolve() == path.resolve() for path in taken) or (
            labels_or_frame and args.source.resolve() in output.resolve().parents
        ):
            raise InputError(f"{output} is an input or the other output; choose another name")
        taken.append(output)


def _estimates(
    choice: TrackerChoice, frames: Iterator[Frame], box: Box | None
) -> Iterator[tuple[Frame, Estimate, float]]:
    """With the milliseconds that each took. With no box, frames pass until a person appears."""
    update: Callable[[Frame], Estimate] | None = None
    shape = None
    for frame in frames:
        if frame.image.shape != (shape := shape or frame.image.shape):
            sizes = "{1}x{0} to {3}x{2}".format(*shape[:2], *frame.image.shape[:2])
            raise InputError(f"the frames change size from {sizes}")
        began = time.perf_counter()
        if update:
            estimate = update(frame)
        elif chosen := box.checked(shape) if box else choice.most_prominent(frame):
            update = choice.start(frame, chosen, is_person=box is None)
            estimate = Estimate(Status.TRACKING, chosen, 1.0)
        else:
            estimate = Estimate(Status.NO_TARGET)
        yield frame, estimate, 1000 * (time.perf_counter() - began)
    if update is None:
        raise InputError("found no person in any frame; give the target with --box x,y,w,h")


def _range(frame: Frame, estimate: Estimate) -> float | None:
    if frame.surroundings and estimate.place is not None:
        return frame.surroundings.pose.polar(estimate.place)[0]
    return None


def _track(args: argparse.Namespace) -> None:
    _check(args)
    box = Box.parse(args.box) if args.box is not None else None
    footage, choice = _open(args), TrackerChoice(args)
    wanted = None if args.end is None else args.end - args.start + 1
    frames = islice(footage.frames(args.start), wanted)
    if (first := next(frames, None)) is None:
        raise InputError(f"--start {args.start} is past the last frame of {args.source}")
    if box:
        box.checked(first.image.shape)
    total = min(filter(None, (wanted, max(footage.length - args.start, 0))), default=None)
    ranged = footage.has_depth
    with ExitStack() as stack:
        write = stack.enter_context(writing_video(args.video, footage.rate)) if args.video else None
        path = stack.enter_context(replacing(args.output)) if args.output else None
        rows = csv.writer(
            stack.enter_context(path.open("w")) if path else sys.stdout, lineterminator="\n"
        )
        rows.writerow(COLUMNS + ("range",) * ranged)
        progress = stack.enter_context(tqdm(total=total, unit="frame", leave=False, delay=0.5))
        held = count = 0
        for frame, estimate, ms in _estimates(choice, chain([first], frames), box):
            place = [f"{value:.2f}" for value in estimate.box] if estimate.box else [""] * 4
            reach = "" if (metres := _range(frame, estimate)) is None else f"{metres:.2f}"
            row = [
                args.start + count,
                *place,
                f"{estimate.score:.3f}",
                estimate.status.word,
                f"{ms:.2f}",
            ]
            rows.writerow(row + [reach] * ranged)
            if write:
                note = f"{estimate.score:.2f}" + (f"  {reach} m" if reach else "")
                write(annotated(frame.image, estimate.status, estimate.box, note))
            held, count = held + (estimate.box is not None), count + 1
            progress.update()
    early = (
        f"; {args.source} ended {total - count} frames early" if total and count < total - 2 else ""
    )
    print(f"held the target in {held} of {count} frames{early}", file=sys.stderr)


def main() -> None:
    cv2.setNumThreads(1)  # its pool costs more than it saves on crops this small
    sys.exit(exit_status(lambda: _track(_arguments(sys.argv[1:]))))
