"""Doing what the options of `matte` and of `cut_out` ask for."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from matting_service.commands.jobs import Job, is_video, plan
from matting_service.networks import Networks, OwnModels
from matting_service.options import Options
from matting_service.pictures import rendering
from matting_service.pictures.backgrounds import Picture, background_named, composite
from matting_service.pictures.photos import Photo, read_mask, read_photo
from matting_service.pipeline import Matter
from matting_service.video.clip import Clip
from matting_service.video.convert import first_with_people, matte_video
from matting_service.video.encoding import WITH_ALPHA
from tracking_models.catalogue import DownloadError
from tracking_models.session import Compute
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.boxes import Box
from tracking_util.commands import explained
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.media.pictures import FORMATS, save_picture


class Outcome(NamedTuple):
    job: Job
    notes: list[str]  # what the user should know about the result
    error: InputError | None = None


@lru_cache(maxsize=2)
def _matter(compute: Compute, own: OwnModels, _changed_at: tuple[int, ...]) -> Matter:
    return Matter(Networks(compute, own))


class Cutter:
    def __init__(self, args: Namespace) -> None:
        self._args = args
        self._box = None if args.box is None else Box.parse(args.box)
        blur = 1.0 if args.blur is None else args.blur
        name = "blur" if args.background is None and args.blur is not None else args.background
        self._background = None if name is None else background_named(name, blur)

    @property
    def _matter(self) -> Matter:
        """The same models serve every call, until one of the user's own files changes."""
        args = self._args
        own = OwnModels(**{field.name: getattr(args, field.name) for field in fields(OwnModels)})
        files = [path for path in vars(own).values() if isinstance(path, Path) and path.exists()]
        changed_at = tuple(path.stat().st_mtime_ns for path in files)
        return _matter(Compute(args.threads, args.device), own, changed_at)

    def _options(self, usual_method: str) -> Options:
        args = self._args
        stages = frozenset(args.skip), args.regions, args.theta, args.iterations
        return Options(args.method or usual_method, args.subject, *stages, args.person)

    def _render(self, image: Image, alpha: Array, profile: bytes | None = None) -> Array:
        if self._args.format == "mask":
            return alpha
        if self._background:
            return composite(image, alpha, self._background, profile)
        return rendering.cutout(image, alpha)

    def picture(self, photo: Photo, mask: Alpha | None) -> tuple[Array, list[str]]:
        """Grey, BGR or BGRA in the photo's profile, and what the user should know about it."""
        is_sheet, boxes = self._args.format == "sheet", [self._box] if self._box else None
        matte = self._matter.matte(
            photo.visible(), self._options("best"), boxes=boxes, mask=mask, previews=is_sheet
        )
        alpha = rendering.final_alpha(photo, matte)
        if is_sheet:
            pixels = rendering.sheet(photo, matte)
        else:
            pixels = self._render(photo.image, alpha, photo.profile)
        notes = ["no person found, so the result is empty"] * (not matte.boxes)
        notes += ["it is an animation, and only its first frame was used"] * photo.is_animation
        return rendering.cropped(pixels, alpha) if self._args.crop else pixels, notes

    def plan(self) -> list[Job]:
        """Whatever cannot work is refused before any work is done."""
        args = self._args
        kept = [self._background.path] if isinstance(self._background, Picture) else []
        is_clear = args.format == "cutout" and not self._background
        is_sheet = args.format == "sheet"
        usual = ("webm" if is_clear else "mp4") if is_video(args.source) and not is_sheet else "png"
        jobs = plan(args, f".{args.type or usual}", kept)
        job, suffix = jobs[0], jobs[0].output.suffix.lower()
        if is_clear and suffix not in (".png", ".webp", *WITH_ALPHA):
            instead = " or ".join(WITH_ALPHA) if job.is_video else ".png or .webp"
            raise InputError(
                f"a {suffix} file has no transparency; add --background, or use {instead}"
            )
        if job.is_video and (args.crop or args.mask or args.skip):
            raise InputError("--crop, --mask and --skip are for pictures, not videos")
        if job.is_video and args.method in ("paper", "none"):
            raise InputError(f"--method {args.method} is for pictures; a video takes quick or best")
        if not (job.is_video or is_video(args.source)) and (args.start or args.end is not None):
            raise InputError("--start and --end are for videos")
        _ = self._options("best"), self._matter
        return jobs

    def _write(self, job: Job) -> list[str]:
        args, notes = self._args, []
        if job.is_video or is_video(job.source):
            clip, options = Clip(job.source, args.start, args.end), self._options("quick")
            if job.is_video:
                return matte_video(clip, job.output, self._matter, options, self._box, self._render)
            number, image = first_with_people(clip, self._matter, self._box)
            photo, notes = Photo(image), [f"the sheet shows frame {number}"]
        else:
            photo = read_photo(Path(job.source))
        mask = read_mask(job.mask) if job.mask else None
        try:
            pixels, more = self.picture(photo, mask)
        except DownloadError:
            raise
        except InputError as error:
            raise InputError(f"{job.name}: {error}") from None
        with replacing(job.output) as partial:
            save_picture(pixels, partial, photo.profile, FORMATS[job.output.suffix.lower()])
        return notes + more

    def write(self, jobs: list[Job]) -> Iterator[Outcome]:
        """One that fails does not keep the others from being done."""
        for job in tqdm(jobs, unit="picture", leave=False, disable=len(jobs) == 1):
            try:
                yield Outcome(job, self._write(job))
            except DownloadError:  # it would fail again for each picture
                raise
            except (InputError, OSError) as error:
                yield Outcome(job, [], InputError(explained(error)))
