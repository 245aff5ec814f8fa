"""The parts of tracking that a user may replace, and what each is given."""

from dataclasses import dataclass
from typing import Protocol

from tracking_models.session import Compute
from tracking_util.boxes import Box
from tracking_util.plugins import Seam
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.goturn.short_term import ShortTermTracker
from turtlebot_tracking.tracking.people.tracker import PeopleTracker
from turtlebot_tracking.tracking.states import Estimate

_NETWORKS = "turtlebot_tracking.tracking.networks"
DETECTORS = Seam(
    "detector",
    ("detect",),
    {"fast": f"{_NETWORKS}:OurDetector", "detr": f"{_NETWORKS}:Detr"},
    f"{_NETWORKS}:DetectorFile",
)
EMBEDDERS = Seam(
    "embedder",
    ("embed", "similarity"),
    {"parts": f"{_NETWORKS}:OurEmbedder"},
    f"{_NETWORKS}:EmbedderFile",
)
TRACKERS = Seam(
    "tracker",
    ("start", "update"),
    {
        "full": "turtlebot_tracking.tracking.long_term:LongTerm",
        "goturn": "turtlebot_tracking.tracking.goturn.standalone:StandaloneGoturn",
    },
)


@dataclass(frozen=True)
class ModelContext:
    """A detector or an embedder is made as `Class(settings, context)`."""

    name: str  # as the user gave it
    compute: Compute
    least_score: float  # weaker detections are of no use


@dataclass
class TrackerContext:
    """A tracker is made as `Class(settings, context)`."""

    people: PeopleTracker
    goturn: ShortTermTracker
    compute: Compute
    selected: int | None = None  # at `start`: the chosen person's id, or None for a drawn box


class Tracker(Protocol):
    def start(self, frame: Frame, box: Box) -> None:
        """Forget the last target, and take this one."""

    def update(self, frame: Frame) -> Estimate:
        """A box is enough: the pipeline ranges it for a tracker that gives no places."""
