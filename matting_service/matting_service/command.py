"""Cut the people out of a picture, or out of every picture in a folder."""

import argparse
import os
import sys
from pathlib import Path

from PIL import ImageColor
from tqdm import tqdm

from matting_service import rendering
from matting_service.jobs import Job, plan
from matting_service.options import METHODS, STAGES, SUBJECTS, Options
from matting_service.photos import read_mask, read_photo
from matting_service.pipeline import Matter
from matting_service.stages.regions import PRECLASSIFIERS
from tracking_models.session import DEVICES, Compute
from tracking_util.boxes import Box
from tracking_util.commands import at_least, exit_status, explained
from tracking_util.errors import InputError
from tracking_util.files import replacing


def _bgr(name: str) -> tuple[int, ...]:
    try:
        return ImageColor.getrgb(name)[2::-1]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{name!r} is not a colour such as white or '#00b140'"
        ) from None


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run matte", description=__doc__)
    parser.add_argument("source", type=Path, metavar="IMAGE|FOLDER")
    parser.add_argument(
        "--output", type=Path, required=True, metavar="PATH", help="a PNG or a folder"
    )
    parser.add_argument(
        "--format",
        choices=["cutout", "mask", "sheet"],
        default="cutout",
        help="sheet shows each stage",
    )
    parser.add_argument(
        "--background", type=_bgr, metavar="COLOUR", help="in place of transparency"
    )
    parser.add_argument("--crop", action="store_true", help="to the people")
    parser.add_argument("--subject", choices=SUBJECTS, default="all")
    parser.add_argument("--box", metavar="x,y,w,h", help="only the person in this box")
    parser.add_argument(
        "--mask", type=Path, metavar="PATH", help="your own mask, or folder of them, to refine"
    )
    parser.add_argument("--method", choices=METHODS, default="best")
    stages = "; ".join(f"{method}: {', '.join(names)}" for method, names in STAGES.items() if names)
    parser.add_argument("--skip", action="append", default=[], metavar="STAGE", help=stages)
    parser.add_argument("--regions", choices=PRECLASSIFIERS, default=Options.preclassifier)
    parser.add_argument("--theta", type=float, default=Options.theta, help="of the paper's vote")
    parser.add_argument(
        "--iterations", type=at_least(1), default=Options.iterations, help="of the paper's network"
    )
    parser.add_argument("--detector", type=Path, metavar="YOLO.onnx")
    parser.add_argument("--model", type=Path, metavar="MODNET.onnx")
    parser.add_argument("--threads", type=at_least(1), default=min(4, len(os.sched_getaffinity(0))))
    parser.add_argument("--device", choices=DEVICES, default="auto")
    args = parser.parse_args(words)
    if args.background and args.format != "cutout":
        parser.error("--background is for --format cutout")
    if args.crop and args.format == "sheet":
        parser.error("--crop is for --format cutout or mask")
    return args


def _do(
    job: Job, matter: Matter, options: Options, box: Box | None, args: argparse.Namespace
) -> bool:
    """Returns whether anyone was found."""
    photo, mask = read_photo(job.source), read_mask(job.mask) if job.mask else None
    try:
        matte = matter.matte(
            photo.visible(), options, box=box, mask=mask, previews=args.format == "sheet"
        )
    except InputError as error:
        raise InputError(f"{job.source}: {error}") from None
    pixels = alpha = rendering.final_alpha(photo, matte)
    if args.format == "sheet":
        pixels = rendering.sheet(photo, matte)
    elif args.format == "cutout":
        pixels = rendering.cutout(photo, matte)
    if args.background:
        pixels = rendering.on_background(pixels, args.background)
    with replacing(job.output) as partial:
        rendering.save_png(
            rendering.cropped(pixels, alpha) if args.crop else pixels, partial, photo.profile
        )
    return bool(matte.boxes)


def matte_files(words: list[str]) -> int:
    args = _arguments(words)
    options = Options(
        args.method, args.subject, frozenset(args.skip), args.regions, args.theta, args.iterations
    )
    box = Box.parse(args.box) if args.box is not None else None
    jobs = plan(args.source, args.output, args.mask)
    matter = Matter(Compute(args.threads, args.device), detector=args.detector, model=args.model)
    if len(jobs) > 1:  # a failed download is one error, not one for each picture
        matter.load(detector=box is None, segmenters=args.mask is None)
    failed = 0
    for job in tqdm(jobs, unit="picture", leave=False, disable=len(jobs) == 1):
        try:
            if not _do(job, matter, options, box, args):
                tqdm.write(f"{job.source}: no person found, so the result is empty", sys.stderr)
        except (InputError, OSError) as error:
            tqdm.write(f"error: {explained(error)}", sys.stderr)
            failed += 1
    if len(jobs) > 1:
        print(f"wrote {len(jobs) - failed} of {len(jobs)} pictures to {args.output}")
    elif not failed:
        print(f"wrote {jobs[0].output}")
    return int(failed > 0)


def main() -> None:
    sys.exit(exit_status(lambda: matte_files(sys.argv[1:])))
