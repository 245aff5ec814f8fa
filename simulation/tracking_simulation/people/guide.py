"""The followed person of a live run, who comes back to the robot as a real user would."""

import math
from itertools import product

import numpy as np

from tracking_simulation.people.pedestrians import ACCELERATION, Pedestrian
from tracking_simulation.worlds.floor_plan import NARROWEST
from tracking_util.arrays import Array
from tracking_util.pose import Pose

RANGES, BEARINGS = (2.0, 2.5, 1.5, 1.1), np.radians([0, 15, -15])  # m, best first
THERE = 0.2  # m
PACE = 0.7  # m/s


class Guide(Pedestrian):
    _meeting: Array | None = None

    def summon(self, robot: Pose | None) -> None:
        """To stand in front of a robot at that pose; with None, to go on with the route."""
        meeting = robot and self._in_front_of(robot)
        if meeting is None or self._meeting is None:
            if meeting is not self._meeting:
                self._meeting, self._path = meeting, None
        elif math.dist(meeting, self._meeting) > 2 * THERE:
            self._meeting, self._path = meeting, None

    def _in_front_of(self, robot: Pose) -> Array:
        """They stay where they are if that will do, or if no place there is free."""
        reach, bearing = robot.polar(self.place)
        is_placed = min(RANGES) <= reach <= max(RANGES) and abs(bearing) <= max(BEARINGS)
        places = [self.place] * bool(is_placed) + [
            robot.to_world(metres * np.array([math.cos(angle), math.sin(angle)]))
            for metres, angle in product(RANGES, BEARINGS)
        ]
        plan = self._plan
        free = (p for p in places if plan.clearance(p) > NARROWEST and plan.sees(robot.place, p))
        return next(free, self.place)

    def wish(self, target_reached: int, robot: Array | None, others: list[Array]) -> Array:
        if self._meeting is None or robot is None:
            return super().wish(target_reached, robot, others)
        self._wish = np.zeros(2)
        if (left := math.dist(self.place, self._meeting)) > THERE:
            speed = min(PACE, math.sqrt(ACCELERATION * left))
            self._note_progress(speed)
            self._wish = self._towards(self._meeting, speed, others)
        else:
            self._turn_towards(math.atan2(*(robot - self.place)[::-1]))
        return self._wish
