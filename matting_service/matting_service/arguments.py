"""The options of `./run matte`."""

import argparse
import os
from pathlib import Path

from matting_service.options import METHODS, MODEL_INPUTS, STAGES, SUBJECTS, Options
from matting_service.stages.regions import PRECLASSIFIERS
from tracking_models.session import DEVICES
from tracking_util.commands import at_least

ABOUT = "Cut the people out of a picture, a video, or every picture in a folder."


def _add_result(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the result").add_argument
    add(
        "--output",
        type=Path,
        metavar="PATH",
        help="a file or a folder; beside the input if left out",
    )
    add(
        "--type",
        choices=["png", "jpg", "webp", "webm", "mov", "mp4"],
        help="of results that --output does not name",
    )
    add(
        "--format",
        choices=["cutout", "mask", "sheet"],
        default="cutout",
        help="a sheet shows each stage, and numbers the people",
    )
    add("--background", metavar="COLOUR|PICTURE|blur", help="in place of transparency")
    add("--crop", action="store_true", help="cut a picture down to the people")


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
        help="only the person or thing in this box, in a video's first frame",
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


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run matte", description=ABOUT)
    parser.add_argument("source", type=Path, metavar="PICTURE|VIDEO|FOLDER")
    for add_group in (_add_result, _add_subject, _add_method, _add_models):
        add_group(parser)
    args = parser.parse_args(words)
    if args.background is not None and args.format != "cutout":
        parser.error("--background is for --format cutout")
    if args.crop and args.format == "sheet":
        parser.error("--crop is for --format cutout or mask")
    if args.person and (args.box is not None or args.subject == "largest"):
        parser.error("give only one of --person, --box and --subject largest")
    return args
