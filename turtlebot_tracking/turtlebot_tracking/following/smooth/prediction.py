"""Where people are and will be. The camera loses them just as the robot comes alongside."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import BODY, LEGS, Person, Target
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.visibility import View, is_in_view

TARGET = -1  # in place of a track's id
X, Y, EAST, NORTH, UNSEEN = range(5)  # the columns of `Predictions.table`
TARGET_WALKS = 0.5  # of `standing_speed`; the robot should set off as soon as they do
SAME_PLACE = 1.5 * BODY  # m within which there is no room for two people
MEMORY_GAIN = 3.0  # s for which somebody is remembered, for each that they have stood


@dataclass
class Neighbour:
    place: Array
    velocity: Array
    anchor: Array  # somebody who cannot get on steps to and fro round it
    stood: float = 0.0  # s for which they have been seen there
    unseen: float = 0.0
    missed: float = 0.0  # s of that in which the camera would have shown them


class Predictions:
    def __init__(self) -> None:
        self.known: dict[int, Neighbour] = {}

    def update(
        self,
        tracks: Sequence[Person],
        target: Target,
        pose: Pose,
        view: View,
        s: Settings,
        dt: float,
    ) -> None:
        seen = {track.id: (track.place, track.velocity) for track in tracks if track.is_detected}
        seen |= {TARGET: (target.place, target.velocity)} if target.in_view else {}
        for number, (place, velocity) in seen.items():
            one = self.known[number] = self.known.get(number) or self._newcomer(place, seen)
            one.stood, one.unseen, one.missed = one.stood + dt, 0.0, 0.0
            if math.dist(place, one.anchor) > LEGS:
                one.anchor, one.stood = place, 0.0
            least = s.standing_speed * (TARGET_WALKS if number == TARGET else 1)
            one.place, one.velocity = place, velocity * (math.hypot(*velocity) > least)
        for number, one in list(self.known.items()):
            if number not in seen:
                # The edge of the image cuts off somebody who stands, and they seem to move.
                one.velocity = one.velocity * (one.stood < s.settling)
                one.place, one.unseen = one.place + one.velocity * dt, one.unseen + dt
                x, y = one.place
                one.missed += dt * is_in_view(pose, view, x, y, view.near + BODY / 2, view.far)
                is_replaced = any(math.dist(one.place, at) < SAME_PLACE for at, _ in seen.values())
                remembered = min(s.settling + MEMORY_GAIN * one.stood, s.memory)
                if is_replaced or one.missed > 2 * s.detection_time or one.unseen > remembered:
                    del self.known[number]

    def _newcomer(self, place: Array, seen: Container[int]) -> Neighbour:
        """From close by, each leg may get a track. It must not wipe out the person's memory."""
        lost = (one for number, one in self.known.items() if number not in seen)
        there = (replace(one, anchor=place) for one in lost if math.dist(one.place, place) < LEGS)
        return next(there, Neighbour(place, np.zeros(2), place))

    def places(
        self, *, without: int | None = None, within: float = math.inf, stood: float = -math.inf
    ) -> Array:
        """Of those who were seen `within` seconds, and have stood for over `stood` seconds."""
        others = (one for number, one in self.known.items() if number != without)
        chosen = (one.place for one in others if one.unseen <= within and one.stood > stood)
        return np.array(list(chosen), float).reshape(-1, 2)

    def table(self) -> Array:
        rows = [(*one.place, *one.velocity, one.unseen) for one in self.known.values()]
        return np.array(rows, float).reshape(-1, 5)

    def split(self, settling: float) -> tuple[Array, Array]:
        """The places of those who stand, and of everybody else.

        A target who sets off walks at once, or they would close the robot's way to themselves.
        """
        stands = np.array(
            [
                one.stood > settling and not (i == TARGET and one.velocity.any())
                for i, one in self.known.items()
            ],
            bool,
        )
        places = self.places()
        return places[stands], places[~stands]
