"""What a tracker is scored on: one target's labels, and the frames that they belong to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tracking_models.pictures import pictures_in, read_frame
from tracking_training.datasets.discovery import LAYOUTS, tracks_under
from tracking_training.datasets.sequences import OUT_OF_VIEW
from tracking_training.datasets.tracks import Sighting, Track
from tracking_training.evaluation.tables import Row, columns_of, read_rows
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.media.video import SUFFIXES, USUAL_RATE
from turtlebot_tracking.io.footage import Video
from turtlebot_tracking.tracking.frames import Frame

LONGEST = 10**6  # frames in one sequence


class Visibility(Enum):
    VISIBLE = "visible"
    HIDDEN = "hidden"
    LEAVING = "leaving"  # not scored, like a frame that has no label
    ABSENT = "absent"


class Label(NamedTuple):
    frame: int  # as `track` numbers them
    box: Box
    visibility: Visibility
    corners: tuple[float, ...] = ()  # x and y in turn, where the label is a polygon


@dataclass(frozen=True)
class Sequence:
    name: str
    labels: list[Label]
    frames: Callable[[], Iterator[Frame]]  # one for each label
    scores_start: bool = True  # OTB counts the frame whose box the tracker is given
    origin: int = 0  # the number of the first pixel in its labels' file

    @property
    def is_usable(self) -> bool:
        return sum(label.visibility is Visibility.VISIBLE for label in self.labels) > 1


def _pictures(sightings: list[Sighting]) -> Iterator[Frame]:
    return (Frame(index / USUAL_RATE, read_frame(s.image)) for index, s in enumerate(sightings))


@cache
def _frame_numbers(folder: Path) -> dict[Path, int]:
    return {path: number for number, path in enumerate(pictures_in(folder))}


def of_track(track: Track) -> Sequence:
    labels = [
        Label(
            _frame_numbers(s.image.parent)[s.image],
            s.box,
            Visibility.VISIBLE if s.box.area else Visibility.ABSENT,
            s.corners,
        )
        for s in track.sightings
    ]
    return Sequence(track.name, labels, partial(_pictures, track.sightings), origin=track.origin)


def _label(row: Row) -> Label:
    word = row.cells["visibility"].lower()
    if word not in (words := [one.value for one in Visibility]):
        raise InputError(f"{row.place}: visibility must be {', '.join(words)}, not {word[:40]!r}")
    if row.frame is None or row.frame > LONGEST:
        raise InputError(f"{row.place}: a label needs a frame, from 0 to {LONGEST}")
    if word == Visibility.VISIBLE.value and not row.box:
        raise InputError(f"{row.place}: a visible target needs a box")
    box = row.box if row.box and word != Visibility.ABSENT.value else OUT_OF_VIEW
    return Label(row.frame, box, Visibility(word))


def _video_frames(video: Path, numbers: range) -> Iterator[Frame]:
    count = 0
    for frame in islice(Video(video).frames(numbers[0]), len(numbers)):
        count += 1
        yield frame
    if count < len(numbers):
        raise InputError(f"{video} has labels up to frame {numbers[-1]}, but it ends before that")


def _of_table(path: Path, root: Path) -> Sequence:
    """`NAME.TARGET.csv` or `NAME.csv`, beside the video `NAME.mp4`."""
    stems = (path.stem, Path(path.stem).stem)
    videos = (v for stem in stems for v in sorted(path.parent.iterdir()) if v.stem == stem)
    video = next((v for v in videos if v.suffix.lower() in (*SUFFIXES, ".webm")), None)
    if video is None:
        raise InputError(f"{path} has no video beside it, such as {stems[1]}.mp4")
    given = {label.frame: label for label in map(_label, read_rows(path))}
    numbers = range(min(given, default=0), max(given, default=-1) + 1)
    labels = [given.get(n, Label(n, OUT_OF_VIEW, Visibility.LEAVING)) for n in numbers]
    name = path.relative_to(root).with_suffix("").as_posix()
    return Sequence(name, labels, partial(_video_frames, video, numbers), scores_start=False)


def find_sequences(data: Path) -> list[Sequence]:
    if data.is_file():
        if "visibility" not in columns_of(data):
            raise InputError(f"{data} needs the header frame,x,y,w,h,visibility")
        found = [_of_table(data, data.parent)]
    else:
        found = [of_track(track) for track in tracks_under(data) if len(track.sightings) > 1]
        tables = sorted(data.rglob("[!.]*.[cC][sS][vV]"))
        found += [_of_table(path, data) for path in tables if "visibility" in columns_of(path)]
    if not (usable := [sequence for sequence in found if sequence.is_usable]):
        raise InputError(
            f"{data} has no target that is labelled in two frames or more: expected a video with "
            f"a CSV of frame,x,y,w,h,visibility, {LAYOUTS}"
        )
    return usable
