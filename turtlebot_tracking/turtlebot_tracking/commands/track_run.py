"""One run of `track`: frames in, rows and an annotated video out."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

from tqdm import tqdm

from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.media.video import writing_video
from turtlebot_tracking.commands.track_target import Target
from turtlebot_tracking.io.footage import Footage, Unreadable
from turtlebot_tracking.io.people_picture import numbered
from turtlebot_tracking.io.tables import MotTable, TargetTable, range_of
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.overlay import annotated
from turtlebot_tracking.tracking.states import Estimate, TrackedPerson

MOST_WARNINGS = 5
NOBODY = "found no person in any frame; give the target with --box x,y,w,h"


class Outputs(NamedTuple):
    table: Path | TextIO
    video: Path | None
    mot: Path | None


class _Writers:
    """The files appear when `stack` closes without an error."""

    def __init__(self, stack: ExitStack, outputs: Outputs, footage: Footage) -> None:
        def opened(path: Path) -> TextIO:
            return stack.enter_context(stack.enter_context(replacing(path)).open("w"))

        table, video, mot = outputs
        copy = video and writing_video(video, footage.rate, pixel_aspect=footage.pixel_aspect)
        self._video = stack.enter_context(copy) if copy else None
        self._mot = MotTable(opened(mot)) if mot else None
        table = opened(table) if isinstance(table, Path) else table
        self._table = TargetTable(table, ranged=footage.has_depth)
        self.held = self.frames = self.unreadable = 0

    def add(
        self, number: int, frame: Frame, estimate: Estimate, people: list[TrackedPerson], ms: float
    ) -> None:
        self._table.add(number, frame, estimate, ms)
        if self._mot:
            self._mot.add(number, people)
        if self._video:
            metres = range_of(frame, estimate)
            note = f"{estimate.score:.2f}" + ("" if metres is None else f"  {metres:.2f} m")
            image = numbered(frame.image, people) if people else frame.image
            self._video(annotated(image, estimate.status, estimate.box, note), frame.time)
        self.held += estimate.box is not None
        self.frames += 1

    def skip(self, number: int, reason: str) -> None:
        self._table.add_unreadable(number)
        self.frames += 1
        self.unreadable += 1
        if self.unreadable <= MOST_WARNINGS:
            tqdm.write(f"warning: frame {number} is skipped: {reason}", sys.stderr)

    def summary(self) -> str:
        skipped = f"; {self.unreadable} could not be read" if self.unreadable else ""
        return f"held the target in {self.held} of {self.frames} frames{skipped}"


def _of_one_size(frames: Iterator[Frame | Unreadable]) -> Iterator[Frame | Unreadable]:
    """A box means nothing in a frame of another size."""
    first = None
    for frame in frames:
        if isinstance(frame, Frame):
            size = "{1}x{0}".format(*frame.image.shape)
            if size != (first := first or size):
                frame = Unreadable(f"it is {size}, and the first frame is {first}")
        yield frame


def selected(
    footage: Footage, start: int, wanted: int | None, box: Box | None
) -> Iterator[Frame | Unreadable]:
    """What is wrong with the first frame is said before anything is written."""
    frames = _of_one_size(islice(footage.read(start), wanted))
    if (first := next(frames, None)) is None:
        raise InputError(f"--start {start} is past the last frame of {footage.name}")
    if box and isinstance(first, Unreadable):
        raise InputError(f"--box is for frame {start}, which is unreadable: {first.reason}")
    if box and isinstance(first, Frame):
        box.checked(first.image.shape)
    return chain([first], frames)


def _track(
    frames: Iterator[Frame | Unreadable], start: int, total: int, target: Target, writers: _Writers
) -> None:
    with tqdm(frames, total=total or None, unit="frame", leave=False, delay=0.5) as progress:
        for number, frame in enumerate(progress, start):
            if isinstance(frame, Unreadable):
                writers.skip(number, frame.reason)
                continue
            began = time.perf_counter()
            estimate, people = target.update(frame)
            writers.add(number, frame, estimate, people, 1000 * (time.perf_counter() - began))


def run(footage: Footage, start: int, end: int | None, target: Target, outputs: Outputs) -> None:
    wanted = None if end is None else end - start + 1
    frames = selected(footage, start, wanted, target.box)
    total = min(filter(None, (wanted, max(footage.length - start, 0))), default=0)
    failure = None
    if footage.is_live:
        print(f"tracking in {footage.name}; press Ctrl-C to finish", file=sys.stderr)
    with ExitStack() as stack:
        writers = _Writers(stack, outputs, footage)
        try:
            _track(frames, start, total, target, writers)
        except (KeyboardInterrupt, InputError) as ending:
            if not (footage.is_live and writers.frames):  # what was live cannot be tracked again
                raise
            failure = ending if isinstance(ending, InputError) else None
        if 2 * writers.unreadable > writers.frames and not footage.is_live:
            raise InputError(f"{writers.unreadable} of {writers.frames} frames could not be read")
        if not (target.is_chosen or footage.is_live or target.wants_everyone):
            raise InputError(NOBODY)
    with suppress(OSError):  # after a hang-up there is no terminal
        print(writers.summary(), file=sys.stderr)
        if target.others:
            advice = "--people FILE.jpg shows them, and --person N chooses"
            print(f"the target was one of {target.others + 1} people; {advice}", file=sys.stderr)
        if footage.warning:
            print(f"warning: {footage.warning}", file=sys.stderr)
    if failure:
        raise failure
