"""People who could be the lost target. The tracker needs a steady look to recognise somebody."""

from collections import defaultdict
from collections.abc import Sequence

from turtlebot_tracking.following.controller import Person

LIKELY = 0.3
LOOK_FOR = 3.0  # s at each track


class Candidates:
    def __init__(self) -> None:
        self._looked: dict[int, float] = defaultdict(float)
        self.current: Person | None = None

    def update(self, people: Sequence[Person], elapsed: float) -> None:
        if self.current:
            self._looked[self.current.id] += elapsed
        likely = (p for p in people if p.is_seen and p.target_probability >= LIKELY)
        fresh = (person for person in likely if self._looked[person.id] < LOOK_FOR)
        self.current = max(fresh, key=lambda person: person.target_probability, default=None)
