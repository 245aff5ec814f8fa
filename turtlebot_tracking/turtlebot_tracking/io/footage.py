"""Frames from a video, a camera, a stream or a folder of pictures."""

import ssl
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tracking_models.pictures import pictures_in, read_frame
from tracking_util.commands import explained
from tracking_util.errors import InputError
from tracking_util.video import USUAL_RATE, VideoReader
from turtlebot_tracking.tracking.frames import Frame

SCHEMES = ("http", "https", "rtsp", "rtmp", "tcp", "udp")


class Unreadable(NamedTuple):
    """Stands in for one frame, so that the frames after it keep their numbers."""

    reason: str


class Footage(ABC):
    name: str
    length = 0  # as the source claims; 0 if it does not say
    rate = USUAL_RATE
    has_depth = False
    is_live = False  # it goes on until the user ends it
    warning = ""  # about the source as a whole; complete once it has been read

    @abstractmethod
    def read(self, start: int) -> Iterator[Frame | Unreadable]: ...

    def frames(self, start: int) -> Iterator[Frame]:
        """For callers that cannot do without a frame."""
        for frame in self.read(start):
            if isinstance(frame, Unreadable):
                raise InputError(frame.reason)
            yield frame


class Video(Footage):
    def __init__(self, source: Path | VideoReader) -> None:
        self._reader = reader = VideoReader(source) if isinstance(source, Path) else source
        self.name, self.length, self.rate = reader.name, reader.length, reader.rate
        self.is_live = reader.is_live

    @classmethod
    def of_camera(cls, device: Path) -> "Video":
        return cls(VideoReader(str(device), f"the camera {device}", format="v4l2"))

    @classmethod
    def of_url(cls, url: str) -> "Video":
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise InputError(f"the stream's URL is not valid: {error}") from None
        if parts.scheme not in SCHEMES:
            raise InputError(f"a stream's URL must start with one of {', '.join(SCHEMES)}")
        # Messages leave out the user name and the query, where cameras take a password.
        name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        options = {
            "analyzeduration": "500000",  # µs; FFmpeg would study the stream for 5 s
            "rtsp_flags": "prefer_tcp",
            "tls_verify": "1",
            "ca_file": ssl.get_default_verify_paths().cafile or "",
        }
        return cls(VideoReader(url, name, container_options=options))

    def read(self, start: int) -> Iterator[Frame | Unreadable]:
        for _, time, image in self._reader.frames(start):
            yield (
                Unreadable(f"{self.name} is damaged there") if image is None else Frame(time, image)
            )
        if self._reader.missing:
            self.warning = (
                f"{self.name} was cut off: its last {self._reader.missing:.1f} s are missing"
            )


class FrameFolder(Footage):
    def __init__(self, folder: Path) -> None:
        places = [folder, *(folder / name for name in ("img", "color", "img1"))]
        # A sequence may have a preview picture beside its folder of frames.
        self._paths = max((pictures_in(place) for place in places if place.is_dir()), key=len)
        self.name, self.length = str(folder), len(self._paths)
        if not self._paths:
            raise InputError(f"{folder} holds no pictures")

    def read(self, start: int) -> Iterator[Frame | Unreadable]:
        for index in range(start, self.length):
            try:
                yield Frame(index / self.rate, read_frame(self._paths[index]))
            except (InputError, OSError) as error:
                yield Unreadable(explained(error))
