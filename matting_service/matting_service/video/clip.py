"""The frames that are wanted of a video, a webcam or a stream."""

import threading
from collections import deque
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from matting_service.video.encoding import Excerpt
from tracking_util.arrays import Image
from tracking_util.errors import InputError
from tracking_util.media.streams import is_stream, open_video
from tracking_util.media.video import VideoFrame

BACKLOG = 30  # frames of a live source that may wait; older ones are left out


class Clip:
    """It can be read once."""

    def __init__(self, source: str, start: int = 0, end: int | None = None) -> None:
        self.reader = open_video(source)
        self._file = None if is_stream(source) else Path(source)
        self._start, self._wanted = start, None if end is None else end - start + 1
        self._origin, self._damaged, self._dropped = 0.0, 0, 0
        self.number = start  # of the latest frame

    @property
    def sound(self) -> Excerpt | None:
        """Known once a frame has been read."""
        origin = self._origin if self._start else 0.0
        return Excerpt(self._file, origin, self._wanted is None) if self._file else None

    @property
    def notes(self) -> list[str]:
        missing = self.reader.missing
        notes = {
            f"{self._damaged} damaged frames were left out": self._damaged,
            f"{self._dropped} frames were left out, to keep up with the source": self._dropped,
            f"the file was cut off, and its last {missing:.1f} s are missing": missing,
        }
        return [note for note, applies in notes.items() if applies]

    def frames(self) -> Generator[tuple[float, Image], None, None]:
        """Each with its time since the first."""
        frames: Iterator[VideoFrame] = islice(self.reader.frames(self._start), self._wanted)
        frames = self._keeping_up(frames) if self.reader.is_live else frames
        lengths = (self._wanted, max(self.reader.length - self._start, 0))
        total, began = min(filter(None, lengths), default=None), False
        for self.number, time, image in tqdm(frames, total=total, unit="frame", leave=False):
            if image is None:
                self._damaged += 1
                continue
            self._origin, began = self._origin if began else time, True
            yield time - self._origin, image
        if not began:
            raise InputError(f"--start {self._start} is past the last frame of {self.reader.name}")

    def _keeping_up(self, frames: Iterator[VideoFrame]) -> Iterator[VideoFrame]:
        """A live source does not wait, so a thread reads it, and frames keep their true times."""
        waiting = deque[VideoFrame | Exception | None](maxlen=BACKLOG)
        changed, is_over = threading.Condition(), threading.Event()

        def put(item: VideoFrame | Exception | None) -> None:
            with changed:
                self._dropped += len(waiting) == BACKLOG
                waiting.append(item)
                changed.notify()

        def read() -> None:
            try:
                for frame in frames:
                    put(frame)
                    if is_over.is_set():
                        break
                put(None)
            except Exception as error:  # raised again where the frames are used
                put(error)

        first = next(frames, None)  # --box refers to it, so it is never left out
        (thread := threading.Thread(target=read, name="stream", daemon=True)).start()
        item: VideoFrame | Exception | None = first
        try:
            while isinstance(item, VideoFrame):
                yield item
                with changed:
                    changed.wait_for(lambda: waiting)
                    item = waiting.popleft()
        finally:
            is_over.set()
            thread.join(1)
        if item:
            raise item
