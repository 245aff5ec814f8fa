"""Choosing a target among the people found in a frame."""

import math

from tracking_models.errors import InputError
from turtlebot_tracking.tracking.frames import Frame, Person

SURE = 0.4  # a detection's score


def nearest(frame: Frame, people: list[Person]) -> Person:
    """By range where there is depth; otherwise the most prominent."""

    def remoteness(person: Person) -> tuple[float, float]:
        ranged = (
            frame.surroundings and person.fix and frame.surroundings.pose.polar(person.fix.place)
        )
        return ranged[0] if ranged else math.inf, -person.score * math.sqrt(person.box.area)

    if sure := [person for person in people if person.score >= SURE]:
        return min(sure, key=remoteness)
    raise InputError("no person is in view; select by box instead")


def at_pixel(people: list[Person], x: float, y: float) -> Person | None:
    """Where boxes overlap, the one whose middle is nearest."""
    under = [person for person in people if person.box.contains(x, y)]
    return min(under, key=lambda person: abs(person.box.centre[0] - x) / person.box.w, default=None)
