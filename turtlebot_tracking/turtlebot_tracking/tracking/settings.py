"""Every number that decides who is who. Odds and likelihoods are natural logarithms."""

from dataclasses import dataclass
from typing import TypeVar

from tracking_util.settings import setting

T = TypeVar("T")


def _live(default: T, description: str, unit: str, limits: tuple[float, float]) -> T:
    return setting(default, description, unit, limits, live=True)


@dataclass
class PeopleSettings:
    """Not frozen: the parts of a pipeline share one, so that a change reaches them all."""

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
    track_timeout: float = _live(2.0, "How long a track lasts unseen", "s", (0.2, 10))
    same_person: float = _live(
        0.54, "Similarity from which a view more likely continues a track than not", "", (0, 1)
    )
    returning_person: float = _live(
        0.62, "Similarity from which a view is more likely the target, after a gap", "", (0, 1)
    )
    largest_change: float = _live(
        0.24, "How far below their usual similarity a view of somebody may be", "", (0.05, 1)
    )
    similarity_unit: float = _live(
        0.09, "Difference in similarity that changes the odds by one", "", (0.01, 0.5)
    )
    gallery_size: int = setting(30, "Views that are kept of the target", "", (3, 200))
    continuity: float = _live(
        0.7,
        "Odds added for each sighting on the target's own track, and taken from others",
        "",
        (0, 5),
    )
    goturn_weight: float = _live(
        1.0, "Odds added where GOTURN is sure of a sighting, and taken where it is not", "", (0, 5)
    )
    certainty: float = _live(
        10.0, "The highest odds that a track is, or is not, the target", "", (2, 50)
    )
    doubt: float = _live(
        1.5, "Odds below which two explanations are too close to report a target", "", (0, 10)
    )
    adoption: float = _live(
        5.0, "Odds by which a track must lead all others to become the target", "", (1, 50)
    )
    support_timeout: float = _live(
        0.8, "How long GOTURN may carry a person whom no detection supports", "s", (0, 5)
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
