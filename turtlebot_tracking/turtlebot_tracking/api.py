"""`track`: the command of that name as one call."""

import json
import os
import warnings
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Literal, NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.media.channels import Channels, swapped
from tracking_util.media.video import USUAL_RATE
from turtlebot_tracking.commands.track_run import selected
from turtlebot_tracking.commands.track_target import Target
from turtlebot_tracking.commands.tracker_options import add_tracker_options, tracking_settings
from turtlebot_tracking.io.footage import Footage, Unreadable
from turtlebot_tracking.io.sources import open_source
from turtlebot_tracking.io.tables import range_of
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.pipeline import Pipeline


class Result(NamedTuple):
    """What a row of the command's CSV says, with the frame's picture."""

    frame: int  # from 0
    box: Box | None  # x, y, w and h in pixels; None unless the status is "tracking"
    score: float
    status: str  # "tracking", "occluded", "searching", "lost", "no_target" or "unreadable"
    range: float | None = None  # m, in a bag that has depth
    image: Array | None = None  # in the order of `channels`; None if it is unreadable


class _Arrays(Footage):
    name = "the pictures"

    def __init__(self, images: Iterable[Array], channels: Channels, rate: float) -> None:
        if isinstance(images, np.ndarray) and images.ndim == 3 and images.shape[2] in (3, 4):
            raise InputError("this is one picture; give a list of them")
        if not rate > 0:
            raise InputError(f"rate is {rate:g}; it must be above 0")
        self._images, self._channels, self.rate = images, channels, rate

    def read(self, start: int) -> Iterator[Frame]:
        for index, image in islice(enumerate(self._images), start, None):
            pixels = swapped(image, self._channels)
            # Always a copy, since the tracker keeps frames and a caller may use its buffer again.
            kind = cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else cv2.COLOR_BGRA2BGR
            yield Frame(index / self.rate, cv2.cvtColor(pixels, kind))


def track(
    source: str | os.PathLike[str] | int | Iterable[Array],
    *,
    box: Sequence[float] | None = None,
    person: int | None = None,
    start: int = 0,
    end: int | None = None,
    channels: Channels = "rgb",
    rate: float = USUAL_RATE,
    tracker: str | os.PathLike[str] | None = None,
    detector: str | os.PathLike[str] | None = None,
    embedder: str | os.PathLike[str] | None = None,
    short_term: bool = False,
    threads: int = 1,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    profile: str | None = None,
    colour_topic: str | None = None,
    depth_topic: str | None = None,
    settings: Mapping[str, str | float | bool] | None = None,
) -> Iterator[Result]:
    """Follow one person or thing, and give a `Result` for each frame as soon as it is known.

    `source` is a video, a folder of frames, a bag, a webcam's number, a stream's URL, or uint8
    arrays (h, w, 3) that come at `rate` frames a second. Arrays are RGB, both ways; for OpenCV's,
    pass `channels="bgr"`. `box` is x, y, w and h in the frame `start`. Without it or `person`, the
    target is the large, central person. `settings` is the command's `--set`, and the rest are its
    options. Bad input raises `InputError`, a `ValueError`.
    """
    if box is not None and person is not None:
        raise InputError("give only one of box and person")
    if start < 0 or (end is not None and end < start):
        raise InputError(f"start is {start} and end is {end}; they must rise from 0")
    add_tracker_options(parser := ArgumentParser())
    args = parser.parse_args([])
    for name, part in {"tracker": tracker, "detector": detector, "embedder": embedder}.items():
        setattr(args, name, os.fspath(part or getattr(args, name)))
    given = {"threads": threads, **(settings or {})}
    args.set = [(name, v if isinstance(v, str) else json.dumps(v)) for name, v in given.items()]
    args.short_term, args.device = short_term, device
    if isinstance(source, str | os.PathLike | int):
        name = str(source) if isinstance(source, int) else os.fspath(source)
        footage = open_source(name, colour_topic, depth_topic, profile)
    else:
        footage = _Arrays(source, channels, rate)
    chosen = None if box is None else Box.parse(",".join(map(str, box)))
    frames = selected(footage, start, None if end is None else end - start + 1, chosen)
    pipeline = Pipeline(tracking_settings(args))
    target = Target(pipeline, chosen, person, everyone=False)

    def results() -> Iterator[Result]:
        with closing(pipeline):
            for number, frame in enumerate(frames, start):
                if isinstance(frame, Unreadable):
                    yield Result(number, None, 0.0, "unreadable")
                    continue
                found, _ = target.update(frame)
                image = swapped(frame.image.copy(), channels)  # the caller may draw on it
                metres = range_of(frame, found)
                yield Result(number, found.box, found.score, found.status.word, metres, image)
        if footage.warning:
            warnings.warn(footage.warning, stacklevel=2)

    return results()
