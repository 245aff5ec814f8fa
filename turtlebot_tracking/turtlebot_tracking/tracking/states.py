"""What a tracker says about a frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from tracking_util.arrays import Array
from tracking_util.boxes import Box

LATELY = 0.3  # s since a detection, within which a person counts as visible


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
    box: Box | None = None  # only while tracking, unless the laser alone holds them
    score: float = 0.0
    place: Array | None = None  # in the odometry frame, when there is depth
    velocity: Array | None = None
    track: int | None = None  # the target's id among everyone's tracks, if that is known
    candidates: Mapping[int, float] = field(default_factory=dict)  # other ids' probabilities


@dataclass(frozen=True)
class TrackedPerson:
    """As in the Person message."""

    id: int
    box: Box  # where they are expected; empty if that is out of view
    score: float
    unseen: float  # s since they were last detected
    is_target: bool = False
    place: Array | None = None  # in the odometry frame, when there is depth
    velocity: Array | None = None
    covariance: Array | None = None  # (4, 4), of x, y, vx and vy
    target_probability: float = 0.0

    @property
    def is_visible(self) -> bool:
        return self.unseen <= LATELY and self.box.area > 0
