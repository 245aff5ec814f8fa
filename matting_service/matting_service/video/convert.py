"""From a video to one with its people cut out."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np

from matting_service import refinement
from matting_service.options import Options
from matting_service.pictures.photos import check_size
from matting_service.pipeline import Matter
from matting_service.video.clip import Clip
from matting_service.video.encoding import encoding
from matting_service.video.everyone import Everyone
from matting_service.video.subjects import Chosen
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

Renderer = Callable[[Image, Array], Array]


def alphas(
    frames: Iterable[tuple[float, Image]], matter: Matter, options: Options, box: Box | None
) -> Iterator[tuple[float, Image, Array]]:
    """Each time and frame, with its alpha as bytes."""
    is_one = box or options.person or options.subject == "largest"
    subjects = Chosen(matter, options, box) if is_one else Everyone(matter, options)
    for time, image in frames:
        check_size(*image.shape[1::-1])
        alpha, tracks = np.zeros(image.shape[:2], np.uint8), subjects.update(image, time)
        masks = [track.mask for track in tracks]
        for track in tracks:
            refinement.paste(alpha, track.alpha(masks))
        yield time, image, alpha


def first_with_people(clip: Clip, matter: Matter, box: Box | None) -> tuple[int, Image]:
    """The frame to which --person and --box refer, and its number."""
    chosen = Chosen(matter, Options("quick", "largest"), box)
    for time, image in clip.frames():
        check_size(*image.shape[1::-1])
        if box or chosen.update(image, time):
            return clip.number, image
    raise InputError(f"found no person in any frame of {clip.reader.name}")


def matte_video(
    clip: Clip, output: Path, matter: Matter, options: Options, box: Box | None, render: Renderer
) -> list[str]:
    """Returns what the user should know about the result."""
    reader, count, empty, failure = clip.reader, 0, 0, None
    if reader.is_live:
        print(f"cutting out {reader.name}; press Ctrl-C to finish", file=sys.stderr)
    frames = clip.frames()
    results = alphas(chain([next(frames)], frames), matter, options, box)
    # One frame is drawn and compressed while the mask of the next is found.
    with (
        closing(frames),
        encoding(output, reader.rate, clip.sound, reader.pixel_aspect) as write,
        ThreadPoolExecutor(1) as worker,
    ):

        def finish(time: float, image: Image, alpha: Array) -> None:
            write(render(image, alpha), time)

        writing: Future[None] = worker.submit(lambda: None)
        try:
            for time, image, alpha in results:
                writing.result()
                writing = worker.submit(finish, time, image, alpha)
                count, empty = count + 1, empty + (not alpha.any())
        except (KeyboardInterrupt, InputError) as ending:
            if not (reader.is_live and count):  # what was live cannot be cut out again
                raise
            failure = ending if isinstance(ending, InputError) else None
        writing.result()
    if failure:
        raise InputError(f"{failure}; the {count} frames until then are in {output}")
    hidden = f"the subject is hidden or absent in {empty} of {count} frames, which are empty"
    return [hidden] * bool(empty) + clip.notes
