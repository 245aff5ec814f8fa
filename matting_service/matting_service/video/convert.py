"""From a video file to one with its people cut out."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from matting_service import refinement
from matting_service.options import Options
from matting_service.photos import check_size
from matting_service.pipeline import Matter
from matting_service.video.encoding import encoding
from matting_service.video.subjects import Chosen, Everyone
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.video import VideoReader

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


def matte_video(
    source: Path, output: Path, matter: Matter, options: Options, box: Box | None, render: Renderer
) -> list[str]:
    """Returns what the user should know about the result."""
    reader, count, empty, damaged = VideoReader(source), 0, 0, 0

    def whole_frames() -> Iterator[tuple[float, Image]]:
        nonlocal damaged
        for frame in tqdm(reader.frames(), total=reader.length or None, unit="frame", leave=False):
            damaged += frame.image is None
            if frame.image is not None:
                yield frame.time, frame.image

    # One frame is drawn and compressed while the mask of the next is found.
    with encoding(output, reader.rate, source) as write, ThreadPoolExecutor(1) as worker:

        def finish(time: float, image: Image, alpha: Array) -> None:
            write(render(image, alpha), time)

        writing: Future[None] = worker.submit(lambda: None)
        for time, image, alpha in alphas(whole_frames(), matter, options, box):
            writing.result()
            writing = worker.submit(finish, time, image, alpha)
            count, empty = count + 1, empty + (not alpha.any())
        writing.result()
    notes = {
        f"the subject is hidden or absent in {empty} of {count} frames, which are empty": empty,
        f"{damaged} damaged frames were left out": damaged,
        f"the file was cut off, and its last {reader.missing:.1f} s are missing": reader.missing,
    }
    return [note for note, applies in notes.items() if applies]
