"""Writing a video with alpha or without, and with the sound of its source."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np

from tracking_util.arrays import Array
from tracking_util.media.video import Track, open_container, writing_container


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
LEAD_IN = 0.03  # s of copied sound before an excerpt, which its decoder needs


class _Sound:
    """The main sound track of a source, with time counted from `start` s after its first frame."""

    def __init__(self, source: Any, output: Any, codecs: Codecs, start: float) -> None:
        self._output, track = output, source.streams.best("audio")
        video = source.streams.best("video")
        self._origin = (video.start_time or 0) * video.time_base + Fraction(start)
        self._earliest, self._written = -LEAD_IN if start else -math.inf, -math.inf
        if track.codec_context.codec.canonical_name in codecs.copied:
            self._stream = output.add_stream_from_template(track)
            self._packets = self._copied(source.demux(track))
        else:
            layout = "mono" if track.codec_context.channels == 1 else "stereo"
            self._stream = output.add_stream(codecs.sound, SAMPLE_RATE, layout=layout)
            self._packets = self._encoded(source.demux(track))

    def _copied(self, packets: Iterator[Any]) -> Iterator[Any]:
        for packet in packets:
            if packet.pts is not None:
                packet.pts = packet.dts = packet.pts - round(self._origin / packet.time_base)
                packet.stream = self._stream
                if packet.pts * packet.time_base >= self._earliest:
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
        while self._written <= time and (packet := next(self._packets, None)) is not None:
            self._written = packet.pts * packet.time_base
            self._output.mux(packet)


class Encoder:
    """Call it with each frame, which is grey, BGR or BGRA, and with its time in seconds."""

    def __init__(self, track: Track, codecs: Codecs, sound: _Sound | None) -> None:
        self._track, self._codecs, self._sound = track, codecs, sound

    def __call__(self, pixels: Array, time: float) -> None:
        pixels = np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels
        transparent = self._codecs.transparent if pixels.shape[2] == 4 else None
        self._track.add(pixels, time, transparent or self._codecs.opaque)
        if self._sound:
            self._sound.write_until(time)


class Excerpt(NamedTuple):
    """The part of a file whose sound is wanted."""

    path: Path
    start: float = 0.0  # s after its first frame
    is_to_the_end: bool = True  # or else the sound ends with the last frame that is written


@contextmanager
def encoding(
    path: Path, rate: float, source: Excerpt | None, pixel_aspect: Fraction = Fraction(1)
) -> Iterator[Encoder]:
    """The video appears at `path` once it is whole."""
    codecs, sound = CODECS[path.suffix.lower()], None
    with writing_container(path) as output, ExitStack() as files:
        track = Track(output, codecs.video, codecs.options, rate, pixel_aspect)
        if source and (original := files.enter_context(open_container(source.path))).streams.audio:
            sound = _Sound(original, output, codecs, source.start)
        yield Encoder(track, codecs, sound)
        track.finish()
        if sound and source:
            sound.write_until(math.inf if source.is_to_the_end else track.end)
