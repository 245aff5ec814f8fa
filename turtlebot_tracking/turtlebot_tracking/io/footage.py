"""Frames from a video, a camera, a stream or a folder of pictures."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from tracking_models.pictures import pictures_in, read_frame
from tracking_util.commands import explained
from tracking_util.errors import InputError
from tracking_util.media.video import USUAL_RATE, VideoReader
from turtlebot_tracking.tracking.frames import Frame


class Unreadable(NamedTuple):
    """Stands in for one frame, so that the frames after it keep their numbers."""

    reason: str


class Footage(ABC):
    name: str
    length = 0  # as the source claims; 0 if it does not say
    rate = USUAL_RATE
    pixel_aspect = Fraction(1)  # known once a frame has been read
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

    def read(self, start: int) -> Iterator[Frame | Unreadable]:
        for _, time, image in self._reader.frames(start):
            self.pixel_aspect = self._reader.pixel_aspect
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
