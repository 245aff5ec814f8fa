"""Who is in a generated building, what they wear and where they go."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from tracking_simulation.people.appearance import PATTERNS
from tracking_simulation.worlds.floor_plan import FloorPlan, length_of
from tracking_simulation.worlds.generator.layouts import Room
from tracking_util.arrays import Array

Record = dict[str, Any]

PACES = (0.6, 1.3)  # m/s
ROBOT_PACE = 0.5  # m/s that a follower is expected to average; it sets only a route's length
WALKING_TIMES = (36.0, 64.0)  # s, to which the start and the end add about ten
PASSABLE = 0.35  # m of clearance by which places must be connected
STANDING_ROOM = 0.65  # m
START_GAP = 1.8  # m from the robot to the target
DARK_SHARE = 0.7
DARK = [(0.02, 0.02, 0.025), (0.02, 0.03, 0.09), (0.05, 0.05, 0.055), (0.06, 0.04, 0.025)]
LIGHT = [(0.5, 0.4, 0.25), (0.15, 0.25, 0.45), (0.3, 0.3, 0.32), (0.3, 0.05, 0.05), (0.1, 0.2, 0.1)]
SHOES = [(0.02, 0.02, 0.02), (0.85, 0.85, 0.85), (0.2, 0.09, 0.03), (0.25, 0.25, 0.27)]


class NoPlaceError(Exception):
    """This building has no room for the route, so another is drawn."""


def _rounded(values: Any, digits: int = 2) -> Any:
    return np.round(values, digits).tolist()


def appearance(random: Generator) -> Record:
    palette = DARK if random.random() < DARK_SHARE else LIGHT
    shoes = random.choice(SHOES) if random.random() < 0.75 else random.random(3) ** 2
    return {
        "height": _rounded(random.uniform(1.55, 1.95)),
        "build": _rounded(random.random()),
        "top": _rounded(random.uniform(0.1, 0.9, 3) ** 2, 3),
        "top_pattern": str(random.choice(PATTERNS)),
        "trousers": _rounded(random.choice(palette) * random.uniform(0.7, 1.4), 3),
        "trousers_pattern": str(random.choice(PATTERNS)) if random.random() < 0.3 else "plain",
        "shoes": _rounded(shoes, 3),
        "skin": _rounded(np.array([0.8, 0.55, 0.39]) * random.uniform(0.2, 1.0), 3),
    }


class Itinerary:
    """The target's route first, and then strangers who keep meeting it."""

    def __init__(
        self, random: Generator, plan: FloorPlan, rooms: list[Room], space: float = 1
    ) -> None:
        """With less `space`, people stand nearer to things and take shorter ways."""
        self._random, self._plan, self._space = random, plan, space
        _, parts = cv2.connectedComponents((plan.clearances >= PASSABLE).view(np.uint8))
        first = np.linspace(rooms[0].low, rooms[0].high, 50)
        labels = parts[plan.cells(first)]
        reachable = parts == np.bincount(labels[labels > 0], minlength=1).argmax()
        self._places = plan.places(
            np.argwhere(reachable & (plan.clearances >= space * STANDING_ROOM))
        )
        self._rooms = [room for room in rooms if room.use != "stairs" and len(self._within(room))]
        if not (self._rooms and labels.any()):
            raise NoPlaceError
        self._route = np.zeros((0, 2))
        self._standing: list[Array] = []
        self.robot, self._start = self._beginning()

    def _within(self, room: Room) -> Array:
        return self._places[((self._places > room.low) & (self._places < room.high)).all(1)]

    def _beginning(self) -> tuple[Record, Array]:
        for _ in range(200):
            at, heading = self._random.choice(self._places), self._random.uniform(-180, 180)
            ahead = np.array([math.cos(math.radians(heading)), math.sin(math.radians(heading))])
            if self._plan.clearance(at, at + (START_GAP + 0.3) * ahead) > 0.55 * self._space:
                return {"at": _rounded(at), "heading": round(heading)}, at + START_GAP * ahead
        raise NoPlaceError

    def _anywhere(self) -> Array:
        """Large rooms are likelier, though not in proportion, so that lifts get visits too."""
        choices = [self._within(room) for room in self._rooms]
        weights = np.array([len(places) for places in choices]) ** 0.35
        chosen = self._random.choice(len(choices), p=weights / weights.sum())
        return self._random.choice(choices[chosen])

    def _next_leg(self, at: Array, longest: float) -> Array:
        """Mostly to somewhere new, and at times back the way that they came."""
        for _ in range(100):
            turns_back = len(self._route) > 60 and self._random.random() < 0.05
            goal = self._route[-self._random.integers(35, 60)] if turns_back else self._anywhere()
            is_taken = any(math.dist(goal, other) < 1.2 for other in self._standing)
            if 3 * self._space < math.dist(at, goal) < longest and not is_taken:
                path = self._plan.path(at, goal)
                if (
                    length_of(path) < longest
                    and self._plan.clearance(goal) >= self._space * STANDING_ROOM
                ):
                    return path
        raise NoPlaceError

    def target(self, most_standing: int) -> Record:
        random, at = self._random, self._start
        pace, left = random.uniform(*PACES), random.uniform(*WALKING_TIMES)
        stops = [{"at": _rounded(at), "wait": 3}]
        while left > 0:
            path = self._next_leg(at, max(ROBOT_PACE * left + 2, 7))
            at, wait = path[-1], random.uniform(1, 4) * (random.random() < 0.6)
            if not self._standing and random.random() < 0.6:
                self._standing = self._group_round(at)[:most_standing]
                wait = random.uniform(3, 6) if self._standing else wait
            self._route = np.vstack([self._route, path])
            speed = np.clip(pace * random.uniform(0.85, 1.15), *PACES)
            stops.append({"at": _rounded(at), "speed": _rounded(speed), "wait": _rounded(wait, 1)})
            left -= length_of(path) / ROBOT_PACE + wait
        return {**appearance(random), "waits": True, "path": stops}

    def _group_round(self, at: Array) -> list[Array]:
        """Up to three people at talking distance, who leave a way past them."""
        angles = self._random.uniform(0, math.tau) + np.array([0, 1.2, -1.2])
        places = at + self._random.uniform(0.8, 1.1) * np.column_stack(
            [np.cos(angles), np.sin(angles)]
        )
        return [
            place
            for place in places[: self._random.integers(2, 4)]
            if self._plan.clearance(place) > 1.15 and self._is_clear_of_start(place)
        ]

    def _is_clear_of_start(self, place: Array) -> bool:
        """So that the nearest person, whom the user selects, is the target."""
        return math.dist(place, self.robot["at"]) > START_GAP + 1.7

    def strangers(self, count: int) -> list[Record]:
        random, starts = self._random, list(self._standing)
        people = [{**appearance(random), "path": [_rounded(at)]} for at in starts]
        near_route = self._route[
            self._plan.clearances[self._plan.cells(self._route)] > 0.6 * self._space
        ]
        for _ in range(100 * count * bool(len(near_route))):
            start = self._anywhere()
            if len(people) >= count:
                break
            if self._is_clear_of_start(start) and all(math.dist(start, s) > 1 for s in starts):
                starts.append(start)
                goals = [
                    random.choice(near_route) if i % 2 else self._anywhere() for i in range(15)
                ]
                stops = [
                    {"at": _rounded(at), "wait": _rounded(random.uniform(0, 8) * (i % 2 == 0), 1)}
                    for i, at in enumerate(goals)
                ]
                speed = _rounded(random.uniform(*PACES))
                path = [_rounded(start), *stops]
                people.append({**appearance(random), "speed": speed, "path": path})
        return people
