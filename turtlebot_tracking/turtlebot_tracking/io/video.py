"""Writing videos."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from tracking_util.arrays import Image
from tracking_util.errors import InputError
from tracking_util.files import replacing

SUFFIXES = (".mp4", ".avi", ".mov", ".mkv")


@contextmanager
def writing_video(path: Path, rate: float) -> Iterator[Callable[[Image], None]]:
    """A function that takes each frame. The file appears once it is whole."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: a video's name must end in {', '.join(SUFFIXES)}")
    writer = cv2.VideoWriter()
    with replacing(path) as partial:

        def write(frame: Image) -> None:
            codec, size = cv2.VideoWriter.fourcc(*"mp4v"), frame.shape[1::-1]
            if not (writer.isOpened() or writer.open(str(partial), codec, round(rate, 2), size)):
                raise InputError(f"cannot write the video {path}")
            writer.write(frame)

        try:
            yield write
        finally:
            writer.release()
