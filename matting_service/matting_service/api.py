"""`cut_out`: the `matte` command as one call."""

import os
import warnings
from argparse import Namespace
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal, TypedDict, Unpack, overload

import numpy as np
import PIL.Image
from PIL import ImageOps

from matting_service.commands import arguments
from matting_service.commands.jobs import folder_of
from matting_service.cutter import Cutter
from matting_service.pictures.photos import as_mask, check_size, mask_of, photo_of, read_mask
from tracking_util.arrays import Alpha, Array
from tracking_util.errors import InputError
from tracking_util.media.channels import Channels, swapped

FileName = str | os.PathLike[str]


class Keywords(TypedDict, total=False):
    """The options of `./run matte`, whose help explains them."""

    output: FileName | None
    overwrite: bool
    type: Literal["png", "jpg", "webp", "webm", "mov", "mp4"] | None
    format: Literal["cutout", "mask", "sheet"]
    background: FileName | tuple[int, int, int] | None  # a tuple is always RGB
    blur: float | None
    crop: bool
    start: int
    end: int | None
    subject: Literal["all", "largest", "everyone"]
    box: Sequence[float] | str | None
    person: int | None
    mask: FileName | PIL.Image.Image | Array | None
    method: Literal["best", "quick", "paper", "none"] | None
    skip: Collection[str]
    regions: Literal["felzenszwalb", "slic"]
    theta: float
    iterations: int
    threads: int
    device: Literal["auto", "cpu", "cuda"]
    detector: FileName | None
    model: FileName | None
    model_input: Literal["auto", "modnet", "isnet", "imagenet"]
    detail: FileName | None
    edges: FileName | None
    propagation: FileName | None


@overload
def cut_out(source: FileName, **options: Unpack[Keywords]) -> Path: ...
@overload
def cut_out(source: PIL.Image.Image, **options: Unpack[Keywords]) -> PIL.Image.Image: ...
@overload
def cut_out(source: Array, *, channels: Channels = "rgb", **options: Unpack[Keywords]) -> Array: ...
def cut_out(
    source: FileName | PIL.Image.Image | Array,
    *,
    channels: Channels = "rgb",
    **options: Unpack[Keywords],
) -> Path | PIL.Image.Image | Array:
    """Cut the people out, and return the same kind of thing as `source`.

    - The path of a picture, a video or a folder gives the path of the result that was written.
    - A PIL image gives an upright RGBA image.
    - A uint8 array (h, w, 3) in RGB gives (h, w, 4) in RGBA. For OpenCV's arrays, pass
      `channels="bgr"` and get BGRA.

    With a `background` there is no alpha channel, and `format="mask"` gives the alpha alone.
    The models are loaded by the first call. Bad input raises `InputError`, a `ValueError`.
    """
    if unknown := options.keys() - Keywords.__optional_keys__:
        raise TypeError(f"cut_out() got an unexpected keyword argument {min(unknown)!r}")
    if isinstance(source, str | os.PathLike):
        if not isinstance(options.get("mask"), str | os.PathLike | None):
            raise InputError("the mask for a file must be a file too")
        return _from_files(arguments.of_keywords(os.fspath(source), options))
    if misplaced := [name for name in ("output", "type", "start", "end") if options.get(name)]:
        raise InputError(f"{misplaced[0]} is only for a source that is a file")
    cutter = Cutter(arguments.of_keywords("", {**options, "mask": None}))
    if isinstance(source, PIL.Image.Image):
        picture = ImageOps.exif_transpose(source)
    else:
        picture = PIL.Image.fromarray(swapped(swapped(source, channels), "rgb"))
    check_size(*picture.size)
    photo = photo_of(picture)
    pixels, notes = cutter.picture(photo, _mask(options.get("mask")))
    _warn(notes)
    if not isinstance(source, PIL.Image.Image):
        return swapped(pixels, channels)
    result = PIL.Image.fromarray(swapped(pixels, "rgb"))
    if photo.profile and pixels.ndim == 3:
        result.info["icc_profile"] = photo.profile
    return result


def _mask(mask: FileName | PIL.Image.Image | Array | None) -> Alpha | None:
    if isinstance(mask, PIL.Image.Image):
        return mask_of(photo_of(ImageOps.exif_transpose(mask)))
    if isinstance(mask, np.ndarray):
        if mask.ndim != 2:
            raise InputError(f"a mask must have the shape (h, w), not {mask.shape}")
        return as_mask(mask) if mask.dtype == np.uint8 else mask.astype(np.float32).clip(0, 1)
    return None if mask is None else read_mask(Path(mask))


def _from_files(args: Namespace) -> Path:
    cutter = Cutter(args)
    outcomes = list(cutter.write(cutter.plan()))
    _warn([f"{job.name}: {note}" for job, notes, _ in outcomes for note in notes])
    if errors := [str(outcome.error) for outcome in outcomes if outcome.error]:
        raise InputError("; ".join(errors))
    return folder_of(args) if Path(args.source).is_dir() else outcomes[0].job.output


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
