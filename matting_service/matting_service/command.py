"""`./run matte`: pictures, folders of them, and videos."""

import argparse
import sys
from dataclasses import dataclass

from tqdm import tqdm

from matting_service import arguments, rendering, saving
from matting_service.backgrounds import Background, Picture, background_named, composite
from matting_service.jobs import Job, files_under, looks_like_video, plan
from matting_service.networks import Networks, OwnModels
from matting_service.options import Options
from matting_service.photos import read_mask, read_photo
from matting_service.pipeline import Matter
from matting_service.video.convert import matte_video
from matting_service.video.encoding import WITH_ALPHA
from tracking_models.catalogue import DownloadError
from tracking_models.session import Compute
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.commands import exit_status, explained
from tracking_util.errors import InputError
from tracking_util.files import replacing


@dataclass(frozen=True)
class Run:
    args: argparse.Namespace
    matter: Matter
    options: Options
    box: Box | None
    background: Background | None

    def render(self, image: Image, alpha: Array) -> Array:
        if self.args.format == "mask":
            return alpha
        if self.background:
            return composite(image, alpha, self.background)
        return rendering.cutout(image, alpha)

    def picture(self, job: Job) -> list[str]:
        """Returns what the user should know about the result."""
        photo, mask = read_photo(job.source), read_mask(job.mask) if job.mask else None
        is_sheet, boxes = self.args.format == "sheet", [self.box] if self.box else None
        try:
            matte = self.matter.matte(
                photo.visible(), self.options, boxes=boxes, mask=mask, previews=is_sheet
            )
        except DownloadError:
            raise
        except InputError as error:
            raise InputError(f"{job.source}: {error}") from None
        alpha = rendering.final_alpha(photo, matte)
        pixels = rendering.sheet(photo, matte) if is_sheet else self.render(photo.image, alpha)
        pixels = rendering.cropped(pixels, alpha) if self.args.crop else pixels
        with replacing(job.output) as partial:
            saving.save_picture(
                pixels, partial, photo.profile, saving.FORMATS[job.output.suffix.lower()]
            )
        notes = ["no person found, so the result is empty"] * (not matte.boxes)
        return (
            notes + ["it is an animation, and only its first frame was used"] * photo.is_animation
        )

    def video(self, job: Job) -> list[str]:
        return matte_video(job.source, job.output, self.matter, self.options, self.box, self.render)


def _usual_suffix(args: argparse.Namespace) -> str:
    if args.type:
        return f".{args.type}"
    if args.source.is_file() and looks_like_video(args.source):
        return ".mp4" if args.background or args.format == "mask" else ".webm"
    return ".png"


def _check(job: Job, args: argparse.Namespace) -> None:
    """Before any work is done."""
    suffix = job.output.suffix.lower()
    if (
        args.format == "cutout"
        and not args.background
        and suffix not in (".png", ".webp", *WITH_ALPHA)
    ):
        instead = " or ".join(WITH_ALPHA) if job.is_video else ".png or .webp"
        raise InputError(f"a {suffix} file has no transparency; add --background, or use {instead}")
    if job.is_video and (args.crop or args.mask or args.format == "sheet" or args.skip):
        raise InputError("--crop, --mask, --skip and --format sheet are for pictures, not videos")
    if job.is_video and args.method in ("paper", "none"):
        raise InputError(f"--method {args.method} is for pictures; a video takes quick or best")


def _prepare(args: argparse.Namespace) -> tuple[Run, list[Job]]:
    box = Box.parse(args.box) if args.box is not None else None
    background = background_named(args.background) if args.background is not None else None
    kept = [background.path] if isinstance(background, Picture) else []
    jobs = plan(args.source, args.output, args.mask, _usual_suffix(args), kept)
    _check(jobs[0], args)
    method = args.method or ("quick" if jobs[0].is_video else "best")
    options = Options(
        method,
        args.subject,
        frozenset(args.skip),
        args.regions,
        args.theta,
        args.iterations,
        args.person,
    )
    own = OwnModels(args.detector, args.model, args.model_input, args.detail, args.edges)
    matter = Matter(Networks(Compute(args.threads, args.device), own))
    return Run(args, matter, options, box, background), jobs


def matte_files(words: list[str]) -> int:
    args = arguments.parse(words)
    run, jobs = _prepare(args)
    for video in filter(looks_like_video, files_under(args.source) if args.source.is_dir() else []):
        print(f"{video}: left out, because a video must be given by itself", file=sys.stderr)
    failed = 0
    for job in tqdm(jobs, unit="picture", leave=False, disable=len(jobs) == 1):
        try:
            for note in run.video(job) if job.is_video else run.picture(job):
                tqdm.write(f"{job.source}: {note}", sys.stderr)
        except DownloadError:  # it would fail again for each picture
            raise
        except (InputError, OSError) as error:
            tqdm.write(f"error: {explained(error)}", sys.stderr)
            failed += 1
    if len(jobs) > 1:
        folder = args.output or min((job.output for job in jobs), key=lambda p: len(p.parts)).parent
        print(f"wrote {len(jobs) - failed} of {len(jobs)} pictures to {folder}")
    elif not failed:
        print(f"wrote {jobs[0].output}")
    return int(failed > 0)


def main() -> None:
    sys.exit(exit_status(lambda: matte_files(sys.argv[1:])))
