"""Frames from a video file or a folder of pictures."""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Protocol

import cv2

from tracking_models.pictures import pictures_in, read_frame
from tracking_util.errors import InputError
from turtlebot_tracking.tracking.frames import Frame

USUAL_RATE = 30.0


class Footage(Protocol):
    length: int  # as the file claims; 0 if it does not say
    rate: float
    has_depth: bool

    def frames(self, start: int) -> Iterator[Frame]: ...


class Video:
    has_depth = False

    def __init__(self, path: Path) -> None:
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # we say what is wrong, in one line
        getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # older OpenCV has it at the top
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        if not self._capture.grab():
            raise InputError(f"cannot read {path}: it is damaged or not a video")
        self.length = max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if 0.1 <= rate <= 1000 else USUAL_RATE

    def frames(self, start: int) -> Iterator[Frame]:
        for index in count():
            if index >= start:  # seeking is not exact in every container
                yield Frame(index / self.rate, self._capture.retrieve()[1])
            if not self._capture.grab():
                return


class FrameFolder:
    rate = USUAL_RATE
    has_depth = False

    def __init__(self, folder: Path) -> None:
        places = [folder, *(folder / name for name in ("img", "color", "img1"))]
        self._paths = next(filter(None, (pictures_in(p) for p in places if p.is_dir())), [])
        self.length = len(self._paths)
        if not self._paths:
            raise InputError(f"{folder} holds no pictures")

    def frames(self, start: int) -> Iterator[Frame]:
        for index in range(start, self.length):
            yield Frame(index / self.rate, read_frame(self._paths[index]))
