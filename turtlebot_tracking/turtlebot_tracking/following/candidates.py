"""People who could be the lost target. The tracker needs a steady look to recognise somebody."""

import math
from collections.abc import Sequence

from tracking_util.arrays import Array
from turtlebot_tracking.following.bystanders import is_standing
from turtlebot_tracking.following.controller import BODY, Person

SETTLED = 0.35  # s after which a new track's velocity means something
LOOK_FOR = 2.5  # s
MOST_DISMISSED = 8
REACH = (0.9, 6.5)  # m from the robot


class Candidates:
    """Somebody who has lost their robot stands and waits, so walkers are not looked at."""

    def __init__(self) -> None:
        self._watched: dict[int, float] = {}  # s for which each track has been seen
        self._dismissed: dict[int, Array] = {}
        self._looked = 0.0
        self.current: Person | None = None

    def dismiss(self, people: Sequence[Person], target: Array) -> None:
        """Start afresh. Those who stand apart from the target now are strangers."""
        apart = {
            p.id: p.place
            for p in filter(is_standing, people)
            if math.dist(p.place, target) > 3 * BODY
        }
        self._dismissed = dict([*(self._dismissed | apart).items()][-MOST_DISMISSED:])
        self._watched, self.current = {}, None

    def update(self, people: Sequence[Person], robot: Array, elapsed: float) -> None:
        seen = {person.id: person for person in people if person.is_seen}
        self._watched = {number: self._watched.get(number, 0) + elapsed for number in seen}
        if self.current:
            self._looked += elapsed
            if self._looked > LOOK_FOR:
                self._dismissed[self.current.id] = self.current.place
            self.current = seen.get(self.current.id) if self._looked <= LOOK_FOR else None
        else:
            waiting = (person for person in seen.values() if self._is_candidate(person, robot))
            self.current, self._looked = next(waiting, None), 0.0

    def _is_candidate(self, person: Person, robot: Array) -> bool:
        is_known = person.id in self._dismissed or any(
            math.dist(person.place, place) < 2 * BODY for place in self._dismissed.values()
        )
        is_in_reach = REACH[0] < math.dist(person.place, robot) < REACH[1]
        return (
            self._watched[person.id] > SETTLED
            and is_standing(person)
            and is_in_reach
            and not is_known
        )
