"""How the followed person treats the robot."""

import math
from dataclasses import dataclass, replace

import numpy as np

PERSONS = ("waits", "returns", "strolls")


@dataclass(frozen=True)
class Habits:
    """They stop for a robot that is far behind or out of sight, until it has caught up."""

    far_behind: float = 4.0  # m
    unseen_for: float = 3.0  # s
    caught_up: float = 2.5  # m
    returns_after: float = math.inf  # s of waiting, after which they go back for the robot
    pace: float | None = None  # m/s, in place of the scenario's speeds
    pauses: float = 1.0  # times the scenario's


def habits_of(person: str, seed: int) -> Habits:
    """Only `waits` is the same in every run."""
    if person == "waits":
        return Habits()
    random = np.random.default_rng([seed, 6])
    far, unseen, near, pauses = random.uniform((3, 1.5, 1.6, 0.5), (5.5, 6, 2.8, 2)).tolist()
    drawn = Habits(far, unseen, near, pauses=pauses)
    if person == "returns":
        return replace(drawn, returns_after=random.uniform(10, 20))
    return replace(drawn, far_behind=math.inf, unseen_for=math.inf, pace=random.uniform(0.4, 0.65))
