"""Choosing a target among the people found in a frame."""

import math

import numpy as np

from tracking_util.errors import InputError
from turtlebot_tracking.sensing.ranging import BODY_DEPTH, Surroundings
from turtlebot_tracking.tracking.frames import Frame, Person

AHEAD = 1 / 6  # of the image's width, either side of its middle, where a user stands
PROBES = 15


def _prominence(person: Person, width: int) -> float:
    """Whoever is filmed on purpose is large and central; a passer-by is at the edge."""
    off_centre = 2 * person.box.centre[0] / width - 1
    return person.score * math.sqrt(person.box.area) * math.exp(-2 * off_centre**2)


def _upright_ahead(around: Surroundings) -> float:
    """The range of the nearest thing ahead that stands free, and rises as a person would."""
    height, width = around.shape[:2]
    columns = width * np.linspace(0.5 - AHEAD, 0.5 + AHEAD, PROBES)
    things = {around.thing_at(x, height / 6) for x in columns.tolist()}
    fixes = (fix for box in things if box for fix in around.candidates(box)[:1])
    return min((around.pose.polar(fix.place)[0] for fix in fixes), default=math.inf)


def nearest(frame: Frame, people: list[Person]) -> Person:
    """By range where there is depth; otherwise the most prominent.

    The detector may miss the user and find somebody behind them, so depth must agree.
    """
    around = frame.surroundings

    def remoteness(person: Person) -> tuple[float, float]:
        reach = around.pose.polar(person.fixes[0].place)[0] if around and person.fixes else math.inf
        return reach, -_prominence(person, frame.image.shape[1])

    if not people:
        raise InputError("no person is in view; select by box instead")
    chosen = min(people, key=remoteness)
    if around and (ahead := _upright_ahead(around)) < remoteness(chosen)[0] - BODY_DEPTH:
        raise InputError(
            f"something that may be a person stands {ahead:.1f} m ahead, nearer than anybody who "
            "was recognised; ask again, or select by pixel or by box"
        )
    return chosen


def at_pixel(people: list[Person], x: float, y: float) -> Person | None:
    """Where boxes overlap, the one whose middle is nearest."""
    under = [person for person in people if person.box.contains(x, y)]
    return min(under, key=lambda person: abs(person.box.centre[0] - x) / person.box.w, default=None)
