"""Every number that decides who is who. Odds and likelihoods are natural logarithms."""

from dataclasses import dataclass
from typing import ClassVar, TypeVar

from tracking_util.settings import setting

T = TypeVar("T")


def _live(default: T, description: str, unit: str, limits: tuple[float, float]) -> T:
    return setting(default, description, unit, limits, live=True)


@dataclass
class PeopleSettings:
    """Not frozen: the parts of a pipeline share one, so that a change reaches them all."""

    RETIRED: ClassVar[tuple[str, ...]] = (
        "returning_person",
        "continuity",
        "certainty",
        "support_timeout",
    )

    period: float = _live(0.09, "Least time between two runs of the detector", "s", (0, 1))
    least_score: float = setting(
        0.2, "Score from which a detection may continue a track", "", (0.05, 0.9)
    )
    sure_score: float = _live(
        0.4, "Score from which a detection starts a track and is learnt from", "", (0.1, 0.95)
    )
    most_detections: int = _live(8, "How many detections of a frame are embedded", "", (1, 100))
    least_size: float = _live(
        40.0,
        "The detector zooms in on a target whose box would be smaller than this square",
        "px",
        (0, 100),
    )
    position_noise: float = _live(0.1, "Error of a detection's place", "m", (0.02, 1))
    agility: float = setting(0.3, "How readily people change their velocity", "m²/s³", (0.01, 10))
    height_noise: float = _live(0.09, "Relative error of a detection's height", "", (0.02, 1))
    elbow_room: float = _live(0.5, "Least distance between two people's centres", "m", (0.2, 1))
    track_timeout: float = _live(2.0, "How long a track lasts unseen", "s", (0.2, 10))
    same_person: float = _live(
        0.54, "Similarity from which a view more likely continues a track than not", "", (0, 1)
    )
    largest_change: float = _live(
        0.25, "How far below their usual similarity a view of somebody may be", "", (0.05, 1)
    )
    similarity_unit: float = _live(
        0.09, "Difference in similarity that changes the odds by one", "", (0.01, 0.5)
    )
    gallery_size: int = setting(30, "Views that are kept of the target", "", (3, 200))
    track_views: int = setting(8, "Views that are kept of anybody else", "", (1, 50))
    overlap: float = _live(0.3, "Share of a box from which it also shows another", "", (0.05, 1))
    slip: float = _live(
        0.001, "Probability that a track changes its person in a clear match", "", (1e-5, 0.1)
    )
    drift: float = _live(0.02, "The same, where only GOTURN holds the person", "", (1e-4, 0.5))
    hiding: float = _live(
        0.2, "Probability that somebody who is missed stays unseen for long", "", (0.01, 1)
    )
    arrival: float = _live(
        0.25, "Odds that a new track is the missing target, before its looks", "", (0.001, 1)
    )
    view_weight: float = _live(0.4, "Share of one view in a track's evidence", "", (0.05, 1))
    likeness: float = _live(
        4.0, "Log odds that a look-alike may reach; only stronger evidence adds up", "", (0.5, 20)
    )
    evidence_gain: float = _live(1.4, "How much more a long look says than one view", "", (1, 3))
    goturn_weight: float = _live(
        2.75, "Log odds for a view of which GOTURN is sure, against one at even odds", "", (0, 5)
    )
    doubt: float = _live(1.5, "Log odds below which a match or a view is not clear", "", (0, 10))
    adoption: float = _live(
        3.0, "Log odds from which a track becomes the target, and is learnt from", "", (1, 50)
    )
    video_adoption: float = _live(
        1.6, "The same without depth, where no robot can go and look", "", (0, 50)
    )
    correction: float = _live(0.4, "Share of a detection in the corrected box", "", (0.05, 1))
    hold_score: float = _live(
        0.25, "GOTURN's confidence below which it has lost its box", "", (0, 1)
    )
    learn_score: float = _live(0.8, "GOTURN's confidence from which it trusts its box", "", (0, 1))

    @property
    def likely_score(self) -> float:
        """GOTURN's confidence from which its box is more likely right than wrong."""
        return (self.hold_score + self.learn_score) / 2

    @property
    def gate(self) -> float:
        """The distance within which two places may be one person's."""
        return 3 * self.position_noise

    def goturn_odds(self, confidence: float, even: float) -> float:
        """Log odds from GOTURN's confidence, which are 0 at `even`."""
        return 2 * self.goturn_weight * (confidence - even)
