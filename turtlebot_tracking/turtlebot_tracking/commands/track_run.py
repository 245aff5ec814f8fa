"""One run of `track`: frames in, rows and an annotated video out."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

from tqdm import tqdm

from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.video import writing_video
from turtlebot_tracking.commands.tracker_options import TrackerChoice
from turtlebot_tracking.io.footage import Footage, Unreadable
from turtlebot_tracking.io.tables import TargetTable, range_of
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.overlay import annotated
from turtlebot_tracking.tracking.states import Estimate, Status

MOST_WARNINGS = 5


class Target:
    """With no box, frames pass until a person appears."""

    def __init__(self, choice: TrackerChoice, box: Box | None) -> None:
        self._choice, self.box = choice, box
        self._update: Callable[[Frame], Estimate] | None = None

    @property
    def is_chosen(self) -> bool:
        return self._update is not None

    def update(self, frame: Frame) -> Estimate:
        if self._update:
            return self._update(frame)
        box = self.box
        if chosen := box.checked(frame.image.shape) if box else self._choice.most_prominent(frame):
            self._update = self._choice.start(frame, chosen, is_person=box is None)
            return Estimate(Status.TRACKING, chosen, 1.0)
        return Estimate(Status.NO_TARGET)


class Outputs(NamedTuple):
    table: Path | TextIO
    video: Path | None


class _Writers:
    """The files appear when `stack` closes without an error."""

    def __init__(self, stack: ExitStack, outputs: Outputs, footage: Footage) -> None:
        video, table = outputs.video, outputs.table
        self._video = stack.enter_context(writing_video(video, footage.rate)) if video else None
        if isinstance(table, Path):
            table = stack.enter_context(stack.enter_context(replacing(table)).open("w"))
        self._table = TargetTable(table, ranged=footage.has_depth)
        self.held = self.frames = self.unreadable = 0

    def add(self, number: int, frame: Frame, estimate: Estimate, ms: float) -> None:
        self._table.add(number, frame, estimate, ms)
        if self._video:
            metres = range_of(frame, estimate)
            note = f"{estimate.score:.2f}" + ("" if metres is None else f"  {metres:.2f} m")
            self._video(annotated(frame.image, estimate.status, estimate.box, note), frame.time)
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


def _selected(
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
            estimate = target.update(frame)
            writers.add(number, frame, estimate, 1000 * (time.perf_counter() - began))


def run(footage: Footage, start: int, end: int | None, target: Target, outputs: Outputs) -> None:
    wanted = None if end is None else end - start + 1
    frames = _selected(footage, start, wanted, target.box)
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
        if not (target.is_chosen or footage.is_live):
            raise InputError("found no person in any frame; give the target with --box x,y,w,h")
    with suppress(OSError):  # after a hang-up there is no terminal
        print(writers.summary(), file=sys.stderr)
        if footage.warning:
            print(f"warning: {footage.warning}", file=sys.stderr)
    if failure:
        raise failure
