"""The options of `./run matte`."""

import argparse
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from matting_service.options import METHODS, MODEL_INPUTS, STAGES, SUBJECTS, Options
from matting_service.stages.regions import PRECLASSIFIERS
from tracking_models.session import DEVICES
from tracking_util.commands import at_least
from tracking_util.errors import InputError
from tracking_util.results import add_overwrite_option

ABOUT = "Cut the people out of a picture, a folder of pictures, a video, a webcam or a stream."


def _add_result(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the result")
    add = group.add_argument
    add(
        "--output",
        type=Path,
        metavar="PATH",
        help="a file or a folder; beside the input if left out",
    )
    add_overwrite_option(group)
    add(
        "--type",
        choices=["png", "jpg", "webp", "webm", "mov", "mp4"],
        help="of results that --output does not name",
    )
    add(
        "--format",
        choices=["cutout", "mask", "sheet"],
        default="cutout",
        help="a sheet shows each stage, and numbers the people of a picture or a video",
    )
    add("--background", metavar="COLOUR|PICTURE|blur", help="in place of transparency")
    add(
        "--blur",
        type=float,
        metavar="STRENGTH",
        help="of a blurred background: 0.1 to 10, usually 1",
    )
    add("--crop", action="store_true", help="cut a picture down to the people")
    add("--start", type=at_least(0), default=0, help="a video's first frame, from 0")
    add("--end", type=at_least(0), help="its last frame, included")


def _add_subject(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("whom to cut out").add_argument
    add(
        "--subject",
        choices=SUBJECTS,
        default="all",
        help="all leaves out bystanders who are out of focus",
    )
    add(
        "--box",
        metavar="x,y,w,h",
        help="only the person or thing in this box, in the frame of --start",
    )
    add("--person", type=at_least(1), metavar="N", help="only this person, counted from the left")
    add("--mask", type=Path, metavar="PATH", help="your own mask, or folder of them, to refine")


def _add_method(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the method").add_argument
    add("--method", choices=METHODS, help="best for pictures and quick for videos, if left out")
    stages = "; ".join(f"{method}: {', '.join(names)}" for method, names in STAGES.items() if names)
    add("--skip", action="append", default=[], metavar="STAGE", help=stages)
    add("--regions", choices=PRECLASSIFIERS, default=Options.preclassifier)
    add("--theta", type=float, default=Options.theta, help="of the paper's vote")
    add("--iterations", type=at_least(1), default=Options.iterations, help="of the paper's network")
    add("--threads", type=at_least(1), default=min(4, len(os.sched_getaffinity(0))))
    add("--device", choices=DEVICES, default="auto")


def _add_models(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("your own models, as ONNX files").add_argument
    add("--detector", type=Path, metavar="FILE", help="a YOLO, or one from ./run train")
    add("--model", type=Path, metavar="FILE", help="a MODNet, ISNet, U2-Net or BiRefNet")
    add("--model-input", choices=MODEL_INPUTS, default="auto", help="how it scales colours")
    add("--detail", type=Path, metavar="FILE", help="from ./run train --network detail")
    add(
        "--edges", type=Path, metavar="FILE", help="from ./run train --network edges, or a ViTMatte"
    )
    add("--propagation", type=Path, metavar="FILE", help="from ./run train --network propagation")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("./run matte", description=ABOUT)
    parser.add_argument(
        "source", help="a picture, a folder, a video, a webcam's number or a stream's URL"
    )
    for add_group in (_add_result, _add_subject, _add_method, _add_models):
        add_group(parser)
    return parser


def _conflict(args: argparse.Namespace) -> str | None:
    conflicts = {
        "--background and --blur are for --format cutout": args.format != "cutout"
        and (args.background is not None or args.blur is not None),
        "--blur is for --background blur": args.blur is not None
        and args.background not in (None, "blur"),
        "--crop is for --format cutout or mask": args.crop and args.format == "sheet",
        "give only one of --person, --box and --subject largest": args.person
        and (args.box is not None or args.subject == "largest"),
        f"--end {args.end} is before --start {args.start}": args.end is not None
        and args.end < args.start,
    }
    return next((problem for problem, applies in conflicts.items() if applies), None)


def parse(words: list[str]) -> argparse.Namespace:
    parser = _parser()
    args = parser.parse_args(words)
    if problem := _conflict(args):
        parser.error(problem)
    return args


def of_keywords(source: str, keywords: Mapping[str, Any]) -> argparse.Namespace:
    """The options of a Python call, checked by the command's own parser."""
    parser, words = _parser(), []
    parser.exit_on_error = False
    for name, value in keywords.items():
        option = f"--{name.replace('_', '-')}"
        if name == "skip":
            words += [
                f"{option}={stage}" for stage in ([value] if isinstance(value, str) else value)
            ]
        elif name in ("crop", "overwrite"):
            words += [option] * bool(value)
        elif isinstance(value, Iterable) and not isinstance(value, str):
            numbers = ",".join(map(str, value))
            words.append(
                f"{option}=rgb({numbers})" if name == "background" else f"{option}={numbers}"
            )
        elif value is not None:
            words.append(
                f"{option}={os.fspath(value) if isinstance(value, os.PathLike) else value}"
            )
    try:
        args = parser.parse_args([*words, "--", source])
    except argparse.ArgumentError as error:
        raise InputError(str(error)) from None
    if problem := _conflict(args):
        raise InputError(problem)
    return args
