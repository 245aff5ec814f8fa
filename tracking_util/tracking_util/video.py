"""Reading and writing videos, with PyAV."""

import errno
import heapq
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.stream import Disposition
from av.video.reformatter import ColorRange, VideoReformatter

from tracking_util.arrays import Image
from tracking_util.errors import InputError
from tracking_util.files import replacing

SUFFIXES = (".mp4", ".avi", ".mov", ".mkv")  # that can be written
USUAL_RATE = 30.0  # frames a second, where a source does not say
ROUNDING = 1.5e-3  # s; Matroska and others round each frame's time to a millisecond
SHORTFALL = 0.5  # s by which an intact file's packets may end before the length that it states
PATIENCE = 10.0  # s of silence, after which a camera or a stream has failed
UNTIMED = ("mpjpeg", "mjpeg", "jpeg_pipe")  # as streams, these are timed by arrival
TICKS = 90_000  # a second, in a written video
SMPTE170M = 6  # FFmpeg's number for the colour matrix that it converts with by default


class VideoFrame(NamedTuple):
    number: int  # from 0
    time: float  # s since the first frame, always rising
    image: Image | None  # upright; None where the frame is damaged


class VideoReader:
    """The frames of a file, as a player shows them. It can be read once."""

    def __init__(self, source: Path | str, name: str = "", **options: Any) -> None:
        """A str is a URL or a device. `name` is for messages, and `options` go to `av.open`."""
        self.name = name or str(source)
        self.missing = 0.0  # s at the end of a file that was cut off; known once it is read
        self._is_file = isinstance(source, Path)
        self._container = self._open(source, options)
        stream = self._container.streams.best("video")
        # FFmpeg would also play a text file, and a song's cover.
        is_text = self._container.format.name == "tty"
        if stream is None or is_text or stream.disposition & Disposition.attached_pic:
            raise InputError(f"cannot read {self.name}: it is not a video")
        self._stream = stream
        self.is_live = not self._is_file and not self._container.duration
        rates = (stream.average_rate, stream.guessed_rate)
        self.rate = next((float(r) for r in rates if r and 0.1 <= r <= 1000), USUAL_RATE)
        self.length: int = stream.frames  # as the file claims, so only for a progress bar

    def _open(self, source: Path | str, options: dict[str, Any]) -> Any:
        # An absolute path cannot be taken for a URL.
        place, timeout = (
            (source.absolute(), None) if isinstance(source, Path) else (source, PATIENCE)
        )
        try:
            return av.open(str(place), metadata_errors="replace", timeout=timeout, **options)
        except av.FFmpegError as error:
            raise self._failure(error) from None

    def _failure(self, error: av.FFmpegError) -> InputError:
        cause = error.strerror
        if isinstance(error, av.ExitError):
            cause = f"nothing came for {PATIENCE:g} s"
        elif isinstance(error, av.InvalidDataError | EOFError):
            cause = "it is damaged or not a video"
        elif error.errno == errno.EIO and self.name.startswith("https:"):
            cause = "the secure connection failed; check the server's name and its certificate"
        return InputError(f"cannot read {self.name}: {cause}")

    def frames(self, start: int = 0) -> Iterator[VideoFrame]:
        """All frames before `start` are decoded too, since seeking is not exact in every file."""
        converter, size, clock = VideoReformatter(), None, _FrameClock(self.rate)
        by_arrival = self.is_live and self._container.format.name in UNTIMED
        with self._container:
            for index, frame in enumerate(self._decoded()):
                stamp = None if frame is None or frame.pts is None else frame.pts * frame.time_base
                moment = clock.time_of(index, time.monotonic() if by_arrival else stamp)
                # A video call's recording changes size as it goes, and a player hides that.
                size = size or (frame.width, frame.height)
                if index >= start:
                    yield VideoFrame(index, moment, frame and _upright(frame, converter, size))
        if size is None:
            raise InputError(f"cannot read {self.name}: it is damaged or not a video")

    def _decoded(self) -> Iterator[Any]:
        """In the order of showing. A damaged frame is None, so that later ones keep their index."""
        damaged: list[int] = []
        began = False
        for packet in self._packets():
            try:
                frames = packet.decode()
            except av.FFmpegError as error:
                if isinstance(error, MemoryError):
                    raise
                if began and packet.size:
                    heapq.heappush(damaged, packet.pts or 0)
                continue
            for frame in frames:
                while damaged and damaged[0] <= (frame.pts or 0):
                    heapq.heappop(damaged)
                    yield None
                began = True
                yield frame
        yield from [None] * len(damaged)

    def _packets(self) -> Iterator[Any]:
        """The video's. The sound's count towards the length, since either may be the longer."""
        container, reached = self._container, -math.inf
        try:
            for packet in container.demux():
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * packet.time_base
                    reached = max(reached, float(end))
                if packet.stream is self._stream:
                    yield packet
        except av.FFmpegError as error:
            raise self._failure(error) from None
        # Containers differ in whether their length counts from zero or from their first packet.
        stated = ((container.duration or 0) + min(container.start_time or 0, 0)) / av.time_base
        if container.format.name == "avi":  # FFmpeg scales its length to what is left of it
            stated = self.length / self.rate
        if math.isfinite(reached) and stated - reached > max(SHORTFALL, 2 / self.rate):
            self.missing = stated - reached


def _upright(frame: Any, converter: VideoReformatter, size: tuple[int, int]) -> Image:
    """A phone stores its pictures on their side, with a note of how to turn them."""
    converted = converter.reformat(frame, *size, "bgr24", interpolation="BICUBIC", threads=1)
    return np.ascontiguousarray(np.rot90(converted.to_ndarray(), round(frame.rotation / 90)))


class _FrameClock:
    """Times from 0 that always rise, from stamps that may be rounded, absent or reset."""

    def __init__(self, rate: float) -> None:
        self._rate, self._last = rate, -1 / rate
        self._origin: Fraction | float | None = None

    def time_of(self, index: int, stamp: Fraction | float | None) -> float:
        moment = self._last + 1 / self._rate
        if stamp is not None:
            if self._origin is None or stamp - self._origin <= self._last - 1:
                self._origin = stamp - moment  # the start, or two recordings that were joined
            moment = max(float(stamp - self._origin), self._last + ROUNDING)
        steady = index / self._rate
        self._last = steady if abs(moment - steady) < ROUNDING and steady > self._last else moment
        return self._last


class VideoWriter:
    """Call it with each BGR frame, and with its time in seconds if the rate varies."""

    def __init__(self, container: Any, rate: float, preset: str) -> None:
        self._container, self._rate, self._preset = container, rate, preset
        self._converter = VideoReformatter()
        self._stream: Any = None
        self._count, self._last = 0, -1
        self._origin: float | None = None

    def __call__(self, image: Image, time: float | None = None) -> None:
        height, width = image.shape[:2]
        if height % 2 or width % 2:  # the pixel format that browsers play needs an even size
            image = np.pad(image, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
        stream = self._stream = self._stream or self._add_stream(image)
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
        frame = self._converter.reformat(frame, stream.width, stream.height, "yuv420p", threads=1)
        time = self._count / self._rate if time is None else time
        self._origin = time if self._origin is None else self._origin
        frame.time_base = tick = stream.codec_context.time_base
        frame.pts = self._last = max(round((time - self._origin) / tick), self._last + 1)
        self._container.mux(stream.encode(frame))
        self._count += 1

    def _add_stream(self, image: Image) -> Any:
        rate = Fraction(self._rate).limit_denominator(1001)
        options = {"preset": self._preset, "crf": "23"}
        stream = self._container.add_stream("libx264", rate, options)
        stream.height, stream.width = image.shape[:2]
        codec = stream.codec_context
        codec.pix_fmt, codec.thread_count, codec.max_b_frames = "yuv420p", 1, 0
        codec.colorspace, codec.color_range = SMPTE170M, ColorRange.MPEG
        # AVI has no time stamps, only a rate.
        codec.time_base = 1 / rate if self._container.format.name == "avi" else Fraction(1, TICKS)
        return stream

    def _finish(self, path: Path) -> None:
        if self._stream is None:
            raise InputError(f"cannot write {path}: there are no frames")
        self._container.mux(self._stream.encode(None))
        self._container.close()


@contextmanager
def writing_video(path: Path, rate: float, *, fast: bool = False) -> Iterator[VideoWriter]:
    """H.264 that appears at `path` once it is whole. `fast` halves the work, but is larger."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: a video's name must end in {', '.join(SUFFIXES)}")
    with replacing(path) as partial:
        partial.touch()  # fails now, not after the work, where the folder cannot be written to
        # With its index at the start, a browser plays the file before it has all of it.
        container = av.open(str(partial), "w", container_options={"movflags": "+faststart"})
        writer = VideoWriter(container, rate, "ultrafast" if fast else "veryfast")
        try:
            yield writer
            writer._finish(path)
        except av.FFmpegError as error:
            if isinstance(error, OSError | MemoryError):
                raise
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        finally:
            with suppress(av.FFmpegError):
                container.close()
