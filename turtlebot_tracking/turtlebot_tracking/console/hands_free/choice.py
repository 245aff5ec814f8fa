"""Who stands alone in front of the robot. Imports no ROS."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tracking_util.errors import InputError

WIDEST_BEARING = math.radians(25)  # either way
RANGE_LEAD = 1.0  # m by which anybody else must be farther away
MOST_SPEED = 0.5  # m/s
RECENT = 1.0  # s for which somebody who was seen may still be there


class Candidate(NamedTuple):
    id: int
    range: float  # m; NaN if there is none, as for somebody who is too near
    bearing: float  # rad
    speed: float  # m/s
    unseen: float  # s


def alone_in_front(people: Sequence[Candidate], reach: float) -> int:
    """Their id. In doubt it takes nobody, and the error says why."""
    there = [person for person in people if person.unseen < RECENT]
    if any(math.isnan(person.range) for person in there):
        raise InputError("somebody was too near to be measured")
    nearest = min(there, key=lambda person: person.range, default=None)
    if nearest is None or nearest.range > reach:
        raise InputError(f"nobody stood within {reach:g} m")
    if sum(person.range <= max(reach, nearest.range + RANGE_LEAD) for person in there) > 1:
        raise InputError("more than one person was near")
    if abs(nearest.bearing) > WIDEST_BEARING or nearest.speed > MOST_SPEED:
        raise InputError("nobody stood still straight ahead")
    return nearest.id
