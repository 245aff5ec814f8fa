"""What a tracker says about a frame."""

from dataclasses import dataclass
from enum import IntEnum

from tracking_util.arrays import Array
from tracking_util.boxes import Box


class Status(IntEnum):
    """As in the Target message."""

    NO_TARGET = 0
    TRACKING = 1
    OCCLUDED = 2
    SEARCHING = 3
    LOST = 4

    @property
    def word(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Estimate:
    status: Status
    box: Box | None = None  # only while tracking
    score: float = 0.0
    place: Array | None = None  # in the odometry frame, when there is depth
    velocity: Array | None = None
