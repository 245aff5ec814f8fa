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
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from tracking_util.arrays import Array, Image
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.media.hdr import HLG, PQ, ToneMapper
from tracking_util.results import MARKS, SOFTWARE

SUFFIXES = (".mp4", ".avi", ".mov", ".mkv")  # that can be written
USUAL_RATE = 30.0  # frames a second, where a source does not say
ROUNDING = 1.5e-3  # s; Matroska and others round each frame's time to a millisecond
SHORTFALL = 0.5  # s by which an intact file's packets may end before the length that it states
STREAM_TIMEOUT = 10.0  # s of silence, after which a camera or a stream has failed
UNTIMED = ("mpjpeg", "mjpeg", "jpeg_pipe")  # as streams, these are timed by arrival
TICKS = 90_000  # a second, in a written video
SMPTE170M = 6  # FFmpeg's number for the colour matrix that it converts with by default
BT709 = 1  # and for sRGB's primaries, and the usual transfer function
# PyAV 18 raises an error at a tag that is not UTF-8, as many cameras write. PyAV 19 never does.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


class VideoFrame(NamedTuple):
    number: int  # from 0
    time: float  # s since the first frame, always rising
    image: Image | None  # upright; None where the frame is damaged


def open_container(source: Path | str, **options: Any) -> Any:
    """A str is a URL or a device. A path is made absolute, so that it cannot be taken for one."""
    place = source.absolute() if isinstance(source, Path) else source
    return av.open(str(place), **ANY_TAGS, **options)


def is_our_video(path: Path) -> bool:
    try:
        with open_container(path) as container:
            return any(value in MARKS for value in container.metadata.values())
    except (OSError, av.FFmpegError):
        return False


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
        # A pixel's width over its height. It is final once a frame has been read.
        self.pixel_aspect = Fraction(str(stream.sample_aspect_ratio or 1)) or Fraction(1)

    def _open(self, source: Path | str, options: dict[str, Any]) -> Any:
        try:
            return open_container(
                source, timeout=None if self._is_file else STREAM_TIMEOUT, **options
            )
        except av.FFmpegError as error:
            raise self._failure(error) from None

    def _failure(self, error: av.FFmpegError) -> InputError:
        cause = error.strerror
        if isinstance(error, av.ExitError):
            cause = f"nothing came for {STREAM_TIMEOUT:g} s"
        elif isinstance(error, av.InvalidDataError | EOFError):
            cause = "it is damaged or not a video"
        elif error.errno == errno.EIO and self.name.startswith("https:"):
            cause = "the secure connection failed; check the server's name and its certificate"
        return InputError(f"cannot read {self.name}: {cause}")

    def frames(self, start: int = 0) -> Iterator[VideoFrame]:
        """All frames before `start` are decoded too, since seeking is not exact in every file."""
        display, clock = None, _FrameClock(self.rate)
        by_arrival = self.is_live and self._container.format.name in UNTIMED
        with self._container:
            for index, frame in enumerate(self._decoded()):
                stamp = None if frame is None or frame.pts is None else frame.pts * frame.time_base
                moment = clock.time_of(index, time.monotonic() if by_arrival else stamp)
                if display is None:
                    display = _Display(frame)
                    self.pixel_aspect **= -1 if display.is_sideways else 1
                if index >= start:
                    yield VideoFrame(index, moment, frame and display(frame))
        if display is None:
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


class _Display:
    """Turns frames like `first` into what a player shows."""

    def __init__(self, first: Any) -> None:
        # A video call's recording changes size as it goes, and a player hides that.
        self._size, self._converter = (first.width, first.height), VideoReformatter()
        self._tones = None
        if first.color_trc in (HLG, PQ):
            self._tones = ToneMapper(first.color_trc, first.color_primaries, self._size)
        # A phone stores its pictures on their side or mirrored, with a matrix that undoes it.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
        self.is_sideways = abs(b) > abs(a)
        down, across = (b, c) if self.is_sideways else (d, a)
        self._flipped = tuple(axis for axis, step in enumerate((down, across)) if step < 0)

    def __call__(self, frame: Any) -> Image:
        kind = "rgb48le" if self._tones else "bgr24"
        frame = self._converter.reformat(
            frame, *self._size, kind, interpolation="BICUBIC", threads=1
        )
        image = self._tones(frame.to_ndarray()) if self._tones else frame.to_ndarray()
        image = image.swapaxes(0, 1) if self.is_sideways else image
        return np.ascontiguousarray(np.flip(image, self._flipped))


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


class Track:
    """The pictures of a video that is being written."""

    def __init__(
        self, container: Any, codec: str, options: dict[str, str], rate: float, aspect: Fraction
    ) -> None:
        self._container, self._converter, self._last = container, VideoReformatter(), -1
        exact = Fraction(rate).limit_denominator(1001)
        self._stream = container.add_stream(codec, exact, dict(options))
        self._codec = self._stream.codec_context
        self._codec.colorspace, self._codec.color_range = SMPTE170M, ColorRange.MPEG
        self._codec.color_primaries = self._codec.color_trc = BT709
        self._codec.thread_count, self._codec.sample_aspect_ratio = 1, aspect
        # AVI has no time stamps, only a rate.
        self._tick = 1 / exact if container.format.name == "avi" else Fraction(1, TICKS)
        self._codec.time_base, self._period = self._tick, round(1 / (exact * self._tick))

    @property
    def is_empty(self) -> bool:
        return self._last < 0

    @property
    def end(self) -> float:
        """In seconds, of the last frame so far."""
        return float((self._last + self._period) * self._tick)

    def add(self, pixels: Array, time: float, stored_as: str = "yuv420p") -> None:
        """BGR or BGRA. The first frame decides the size and the pixel format."""
        height, width = pixels.shape[:2]
        if height % 2 or width % 2:  # colour is stored for pairs of pixels
            pixels = np.pad(pixels, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
        codec = self._codec
        if self.is_empty:
            codec.height, codec.width, codec.pix_fmt = *pixels.shape[:2], stored_as
        kind = "bgra" if pixels.shape[2] == 4 else "bgr24"
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), kind)
        exactly = Interpolation.BILINEAR | Interpolation.ACCURATE_RND  # or white turns greenish
        frame = self._converter.reformat(
            frame, codec.width, codec.height, codec.pix_fmt, interpolation=exactly, threads=1
        )
        frame.time_base = self._tick
        frame.pts = self._last = max(round(time / self._tick), self._last + 1)
        self._encode(frame)

    def finish(self) -> None:
        self._encode(None)

    def _encode(self, frame: Any) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._period  # or the last frame would have no length
            self._container.mux(packet)


@contextmanager
def writing_container(path: Path) -> Iterator[Any]:
    """It appears at `path` once it is whole, and is marked as ours."""
    with replacing(path) as partial:
        partial.touch()  # fails now, not after the work, where the folder cannot be written to
        # With its index at the start, a browser plays the file before it has all of it.
        options = {"movflags": "+faststart"} if path.suffix.lower() in (".mp4", ".mov") else {}
        container = av.open(str(partial), "w", container_options=options)
        container.metadata["comment"] = SOFTWARE
        try:
            yield container
            container.close()
        except av.FFmpegError as error:
            if isinstance(error, OSError | MemoryError):
                raise
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        finally:
            with suppress(av.FFmpegError):  # after a failure, which is the one to report
                container.close()


class VideoWriter:
    """Call it with each BGR frame, and with its time in seconds if the rate varies."""

    def __init__(self, track: Track, rate: float) -> None:
        self._track, self._rate, self._count = track, rate, 0
        self._origin: float | None = None

    def __call__(self, image: Image, time: float | None = None) -> None:
        time = self._count / self._rate if time is None else time
        self._origin = time if self._origin is None else self._origin
        self._track.add(image, time - self._origin)
        self._count += 1


@contextmanager
def writing_video(
    path: Path, rate: float, *, fast: bool = False, pixel_aspect: Fraction = Fraction(1)
) -> Iterator[VideoWriter]:
    """H.264 that appears at `path` once it is whole. `fast` halves the work, but is larger."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: a video's name must end in {', '.join(SUFFIXES)}")
    options = {"preset": "ultrafast" if fast else "veryfast", "crf": "23", "bf": "0"}
    with writing_container(path) as container:
        track = Track(container, "libx264", options, rate, pixel_aspect)
        yield VideoWriter(track, rate)
        if track.is_empty:
            raise InputError(f"cannot write {path}: there are no frames")
        track.finish()
