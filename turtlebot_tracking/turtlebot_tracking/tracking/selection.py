"""Choosing a target among the people found in a frame."""

import math

from tracking_util.errors import InputError
from turtlebot_tracking.tracking.frames import Frame, Person


def _prominence(person: Person, width: int) -> float:
    """Whoever is filmed on purpose is large and central; a passer-by is at the edge."""
    off_centre = 2 * person.box.centre[0] / width - 1
    return person.score * math.sqrt(person.box.area) * math.exp(-2 * off_centre**2)


def nearest(frame: Frame, people: list[Person]) -> Person:
    """By range where there is depth; otherwise the most prominent."""

    def remoteness(person: Person) -> tuple[float, float]:
        around = frame.surroundings
        reach = around.pose.polar(person.fixes[0].place)[0] if around and person.fixes else math.inf
        return reach, -_prominence(person, frame.image.shape[1])

    if not people:
        raise InputError("no person is in view; select by box instead")
    return min(people, key=remoteness)


def at_pixel(people: list[Person], x: float, y: float) -> Person | None:
    """Where boxes overlap, the one whose middle is nearest."""
    under = [person for person in people if person.box.contains(x, y)]
    return min(under, key=lambda person: abs(person.box.centre[0] - x) / person.box.w, default=None)
