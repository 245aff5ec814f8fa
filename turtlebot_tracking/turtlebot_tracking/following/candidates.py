"""People who could be the lost target. The tracker needs a steady look to recognise somebody."""

from collections import defaultdict
from collections.abc import Sequence

from turtlebot_tracking.following.controller import Person

LIKELY, PROBABLE = 0.3, 0.75
LOOK_FOR = 8.0  # s at each track, times its probability


class Candidates:
    def __init__(self) -> None:
        self._looked: dict[int, float] = defaultdict(float)
        self.current: Person | None = None  # to be looked at
        self.lead: Person | None = None  # the latest sighting that was probably of the target

    def update(self, people: Sequence[Person], elapsed: float) -> None:
        if self.current:
            self._looked[self.current.id] += elapsed
        seen = sorted((p for p in people if p.is_seen), key=lambda p: -p.target_probability)
        likely = [person for person in seen if person.target_probability >= LIKELY]
        fresh = (p for p in likely if self._looked[p.id] < LOOK_FOR * p.target_probability)
        self.current = next(fresh, None)
        if likely and likely[0].target_probability >= PROBABLE:
            self.lead = likely[0]
        elif self.lead and any(person.id == self.lead.id for person in seen):
            self.lead = next((person for person in likely if person.id == self.lead.id), None)
