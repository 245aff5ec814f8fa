"""Writing a video with alpha or without, and with the sound of its source."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from matting_service.saving import SOFTWARE
from tracking_util.arrays import Array
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.video import SMPTE170M, TICKS


class Codecs(NamedTuple):
    video: str
    options: dict[str, str]
    opaque: str  # pixel formats
    transparent: str | None
    sound: str
    copied: tuple[str, ...]  # sound that the container holds as it is


_VP9 = {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "8", "row-mt": "1"}
_H264 = {"crf": "19", "preset": "veryfast", "bf": "0"}
CODECS = {
    ".webm": Codecs("libvpx-vp9", _VP9, "yuv420p", "yuva420p", "libopus", ("opus", "vorbis")),
    ".mov": Codecs(
        "prores_aw",
        {},
        "yuv422p10le",
        "yuva444p10le",
        "pcm_s16le",
        ("aac", "alac", "pcm_s16le", "pcm_s24le"),
    ),
    ".mp4": Codecs("libx264", _H264, "yuv420p", None, "aac", ("aac", "mp3", "ac3", "eac3")),
}
WITH_ALPHA = tuple(suffix for suffix, codecs in CODECS.items() if codecs.transparent)
SAMPLE_RATE = 48_000  # of sound that has to be encoded anew


class _Sound:
    """The main sound track of a source, with time counted from its first frame."""

    def __init__(self, source: Any, output: Any, codecs: Codecs) -> None:
        self._output, track = output, source.streams.best("audio")
        video = source.streams.best("video")
        self._origin = (video.start_time or 0) * video.time_base
        if track.codec_context.codec.canonical_name in codecs.copied:
            self._stream = output.add_stream_from_template(track)
            self._packets = self._copied(source.demux(track))
        else:
            layout = "mono" if track.channels == 1 else "stereo"
            self._stream = output.add_stream(codecs.sound, SAMPLE_RATE, layout=layout)
            self._packets = self._encoded(source.demux(track))

    def _copied(self, packets: Iterator[Any]) -> Iterator[Any]:
        for packet in packets:
            if packet.pts is not None:
                packet.pts = packet.dts = packet.pts - round(self._origin / packet.time_base)
                packet.stream = self._stream
                yield packet

    def _encoded(self, packets: Iterator[Any]) -> Iterator[Any]:
        for packet in packets:
            with suppress(av.InvalidDataError):  # a player leaves a gap there too
                for frame in packet.decode():
                    if frame.pts is not None:
                        frame.pts -= round(self._origin / frame.time_base)
                    if (frame.pts or 0) >= 0:
                        yield from self._stream.encode(frame)
        yield from self._stream.encode(None)

    def write_until(self, time: float) -> None:
        for packet in self._packets:
            is_past = packet.pts * packet.time_base > time
            self._output.mux(packet)
            if is_past:
                return


class Encoder:
    """Call it with each frame, which is grey, BGR or BGRA, and with its time in seconds."""

    def __init__(self, output: Any, codecs: Codecs, rate: float, source: Any) -> None:
        self._output, self._codecs, self._converter = output, codecs, VideoReformatter()
        exact = Fraction(rate).limit_denominator(1001)
        self._stream = output.add_stream(codecs.video, exact, dict(codecs.options))
        self._sound = _Sound(source, output, codecs) if source.streams.audio else None
        self._aspect = source.streams.best("video").sample_aspect_ratio
        self._period, self._last = round(TICKS / rate), -1

    def _set_up(self, pixels: Array) -> None:
        codec, has_alpha = self._stream.codec_context, pixels.shape[2:] == (4,)
        codec.height, codec.width = pixels.shape[:2]
        codec.pix_fmt = self._codecs.transparent if has_alpha else self._codecs.opaque
        codec.colorspace, codec.color_range = SMPTE170M, ColorRange.MPEG
        codec.time_base, codec.thread_count = Fraction(1, TICKS), 1
        if self._aspect:
            codec.sample_aspect_ratio = self._aspect

    def __call__(self, pixels: Array, time: float) -> None:
        height, width = pixels.shape[:2]
        if height % 2 or width % 2:  # colour is stored for pairs of pixels
            padding = [(0, height % 2), (0, width % 2), (0, 0)]
            pixels = np.pad(pixels, padding[: pixels.ndim], "edge")
        if self._last < 0:
            self._set_up(pixels)
        if pixels.ndim == 2:
            pixels = np.dstack([pixels] * 3)
        frame = av.VideoFrame.from_ndarray(pixels, "bgra" if pixels.shape[2] == 4 else "bgr24")
        frame = self._converter.reformat(frame, format=self._stream.pix_fmt, threads=1)
        frame.time_base = Fraction(1, TICKS)
        frame.pts = self._last = max(round(time * TICKS), self._last + 1)
        self._write(frame)
        if self._sound:
            self._sound.write_until(time)

    def _write(self, frame: Any) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._period  # or the last frame would have no length
            self._output.mux(packet)

    def finish(self) -> None:
        self._write(None)
        if self._sound:
            self._sound.write_until(float("inf"))
        self._output.close()


@contextmanager
def encoding(path: Path, rate: float, source: Path) -> Iterator[Encoder]:
    """The video appears at `path` once it is whole."""
    with replacing(path) as partial, ExitStack() as files:
        partial.touch()  # fails now, not after the work, where the folder cannot be written to
        try:
            original = files.enter_context(
                av.open(str(source.absolute()), metadata_errors="replace")
            )
            output = av.open(str(partial), "w", container_options={"movflags": "+faststart"})
            files.callback(_close_quietly, output)
            output.metadata["comment"] = SOFTWARE
            encoder = Encoder(output, CODECS[path.suffix.lower()], rate, original)
            yield encoder
            encoder.finish()
        except av.FFmpegError as error:
            if isinstance(error, OSError | MemoryError):
                raise
            raise InputError(f"cannot write {path}: {error.strerror}") from None


def _close_quietly(output: Any) -> None:
    """After a failure, which is the one to report."""
    with suppress(av.FFmpegError):
        output.close()
