"""How long the costmap trusts what it has seen."""

from dataclasses import dataclass

from tracking_util.settings import setting


@dataclass(frozen=True)
class CostmapSettings:
    clear_timeout: float = setting(
        10.0,
        "How long floor that was seen counts as empty; longer if the blind zone is long",
        "s",
        (3, 30),
    )
    # Long enough to creep through the camera's least range, or one creep would cause the next.
    scanned_timeout: float = setting(
        3.5, "How long floor that a sensor looked over counts as free of legs", "s", (0.3, 5)
    )
    transient_timeout: float = setting(
        1.0, "How long something that moved stays an obstacle once it is unseen", "s", (0.5, 600)
    )
    floor_memory: float = setting(
        40.0,
        "How long after floor was seen empty an upright thing on it is taken to be passing",
        "s",
        (0, 120),
    )
    drop_margin: float = setting(
        0.12, "Gap to keep from a drop, on top of `margin`", "m", (0.12, 0.5)
    )
