"""The other people: who walks, who stands, and who is still there though out of view."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, wrapped
from turtlebot_tracking.following.controller import BODY, LEGS, Person, Target

STANDING = 0.3  # m/s; a track's velocity is no surer than this
SETTLED = 1.0  # s of standing, from which somebody has not merely paused
SHUFFLING = 0.45  # m within which somebody who cannot get on steps to and fro
RANGED_IN = 0.35  # s; a new track's first places may be far off
MEMORY, LONGEST_MEMORY = 3.0, 8.0  # times as long as they stood, and s
PLAIN_SIGHT = (0.65, 3.0)  # m between which somebody in view is sure to have a track


@dataclass
class _Bystander:
    person: Person
    origin: Array
    anchor: Array
    stood: float = 0.0  # s for which they have been seen near the anchor
    seen: float = 0.0  # s

    def detect(self, person: Person, elapsed: float) -> None:
        """Somebody who stands seems to move as the image's edge cuts them off."""
        self.seen += elapsed
        if self.seen < RANGED_IN:
            self.origin = person.place
        self.stood += elapsed
        is_slow = np.hypot(*person.velocity) < STANDING
        if math.dist(person.place, self.anchor) > SHUFFLING:
            self.anchor, self.stood = person.place, self.stood * is_slow
        if is_slow:
            self.person = person._replace(velocity=np.zeros(2))
        elif self.stood > SETTLED:
            self.person = person._replace(place=self.person.place, velocity=np.zeros(2))
        else:
            self.person = person

    def coast(self, elapsed: float) -> None:
        _, place, velocity, unseen, _ = self.person
        self.person = self.person._replace(
            place=place + velocity * elapsed, unseen=unseen + elapsed
        )


class Bystanders:
    """The camera loses people just as the robot comes alongside them, so they are remembered."""

    def __init__(self, half_view: float) -> None:
        self._half_view = half_view
        self._known: dict[int, _Bystander] = {}

    @property
    def people(self) -> list[Person]:
        return [one.person for one in self._known.values()]

    def places(self, *, settled: bool) -> list[Array]:
        return [
            one.person.place for one in self._known.values() if (one.stood > SETTLED) == settled
        ]

    def longest_stand(self, place: Array, reach: float) -> float:
        """The seconds for which anybody near that place has stood."""
        near = (one for one in self._known.values() if math.dist(one.person.place, place) < reach)
        return max((one.stood for one in near), default=0.0)

    def walkers(self) -> list[Array]:
        """Where those are who have come some way. A picture on a wall can pass for a person."""
        known = (one for one in self._known.values() if one.person.is_detected)
        return [
            one.person.place for one in known if math.dist(one.origin, one.person.place) > 3 * BODY
        ]

    def screens(self, place: Array, pose: Pose) -> bool:
        """Whether somebody is between the robot and that place."""
        reach, bearing = pose.polar(place)
        people = (pose.polar(person.place) for person in self.people)
        return any(near < reach and near * abs(wrapped(at - bearing)) < LEGS for near, at in people)

    def update(self, tracked: Sequence[Person], target: Target, pose: Pose, elapsed: float) -> None:
        detected = {person.id: person for person in tracked if person.is_detected}
        # Until the target is recognised, its track is among the others.
        taken = [person.place for person in detected.values()] + [target.place] * target.in_view
        for number, person in detected.items():
            if number not in self._known:
                self._known[number] = self._newcomer(person, detected)
            self._known[number].detect(person, elapsed)
        for number, one in list(self._known.items()):
            if number not in detected:
                one.coast(elapsed)
                was_target = target.in_view and one.person.target_probability > 0.5
                if was_target or one.seen < RANGED_IN or self._has_gone(one, pose, taken):
                    del self._known[number]

    def _newcomer(self, person: Person, detected: Container[int]) -> _Bystander:
        """From close by, each leg may get a track. It must not wipe out the person's memory."""
        for number, one in self._known.items():
            is_there = math.dist(one.person.place, person.place) < LEGS
            if is_there and one.stood > SETTLED and number not in detected:
                return replace(one, anchor=person.place)
        return _Bystander(person, person.place, person.place)

    def _has_gone(self, one: _Bystander, pose: Pose, taken: list[Array]) -> bool:
        person, (reach, bearing) = one.person, pose.polar(one.person.place)
        would_show = PLAIN_SIGHT[0] < reach < PLAIN_SIGHT[1]
        would_show &= abs(bearing) < 0.7 * self._half_view
        return (
            person.unseen > min(SETTLED + MEMORY * one.stood, LONGEST_MEMORY)
            or (would_show and person.unseen > SETTLED)
            or any(math.dist(person.place, place) < 1.5 * BODY for place in taken)
        )
