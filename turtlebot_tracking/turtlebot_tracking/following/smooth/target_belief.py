"""Where a target who has vanished could be: particles, which lose weight where it has looked.

Each walks to a destination of its own, by the easiest way on the map as that is now known. So a
wall that is found late still counts.
"""

import math

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.smooth.planner import FAR, descend, times_from
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.static_map import Building, StaticMap
from turtlebot_tracking.following.smooth.visibility import SQUEEZE, View, cell_at, chances_of_seeing

DESTINATIONS = np.mgrid[-7.5:7.6:0.5, -7.5:7.6:0.5].reshape(2, -1).T  # m from the last sighting
AROUND = np.exp(1j * np.linspace(0, math.tau, 24, endpoint=False))[:, None].view(float)
SETTING_OUT = 0.8  # m of a path that show its direction
MOST_EVIDENCE = 7.0  # detections that should have been, beyond which nothing is learnt
FAVOURITES = 20  # destinations; the likeliest is at most as many times likelier than the last
LEAST_WALKING, MOST_WALKING = 0.2, 0.9  # shares who walk on, of people who stood and who hurried
LEADS = (0.75, 1.25)  # times `lead`, as people differ
RETURN_TIME = 4.0  # times `reaction`, in which somebody may have come to a place that it looked at
BY_WALL, BY_UNSEEN_WALL, THROUGH_WALL = 2, 20, 300  # m of walking that one metre there feels like


class TargetBelief:
    def __init__(self, place: Array, velocity: Array, course: Array, s: Settings) -> None:
        """`course` is where they were heading, with a length for how surely."""
        self.origin, self._course, count = place, s.persistence * course, len(DESTINATIONS)
        self._random = random = np.random.default_rng(0)
        speed, usual = math.hypot(*velocity), random.uniform(s.slowest_walk, s.fastest_walk, count)
        walking = min(LEAST_WALKING + speed / s.standing_speed / 3, MOST_WALKING)
        self._walks = random.random(count) < walking
        self._paces = np.where(speed > s.standing_speed, (usual + speed) / 2, usual)
        # How far they let the robot lag. Some never wait.
        self._leads = s.lead * random.uniform(LEADS[0], LEADS[1], count)
        self._leads[random.random(count) > s.heeding] = math.inf
        self._walked = np.zeros(count)  # m
        self._evidence = np.zeros(count)  # against each walk: the detections that should have been
        self._lately = np.zeros(count)  # the chance that the last few looks would have shown them
        self._unwatched = np.zeros(len(AROUND))  # the chance that somebody has come there
        self._age = 0.0  # s; the longer they are gone, the likelier they come back for the robot
        self._building: Building | None = None
        self.places, self._soon, self.weights = place[None], place[None], np.ones(1)

    def advance(
        self, static_map: StaticMap, pose: Pose, view: View, s: Settings, dt: float
    ) -> None:
        """Lets them walk, and weighs them afresh."""
        self._building = static_map.around(self.origin)
        self._walked += self._paces * self._walks * dt
        coarse = self._building.coarser()
        times = times_from(coarse, _effort(coarse), self.origin[0], self.origin[1], FAR)
        soon = self._walked + self._paces * self._walks * s.foresight
        walks = self.origin + DESTINATIONS, np.column_stack([self._walked, soon]), self._course
        both, prior = _walk(coarse, times, *walks, s)
        # A false wall round the origin must not make one place so likely that no look rules it out.
        places, prior = both[0], np.minimum(prior, FAVOURITES * np.sort(prior)[-FAVOURITES])
        self.places = np.vstack([places, pose.place + AROUND * s.lead / 2])
        self._soon = np.vstack([both[1], self.places[len(places) :]])
        opens = chances_of_seeing(self._building, pose, view, self.places, np.zeros((0, 2)))[0]
        self._change_minds(opens[: len(places)], np.hypot(*(places - pose.place).T), s, dt)
        self._weigh(prior, opens[len(places) :], s, dt)

    def _weigh(self, prior: Array, opens_nearby: Array, s: Settings, dt: float) -> None:
        """The walks, by what the looks have shown, and the chance that they are back beside it."""
        self._evidence = np.minimum(self._evidence, MOST_EVIDENCE) * math.exp(-dt / s.forgetting)
        self._lately *= math.exp(-dt / s.reaction / 2)
        self._unwatched += (1 - self._unwatched) * min(dt / (RETURN_TIME * s.reaction), 1)
        weights = prior / prior.sum() * np.exp(-self._evidence)
        weights *= (1 - self._lately) / weights.sum()
        self._age += dt
        searched = self._age / max(s.search_time + dt, s.search_period)
        returned = s.surprise * (1 + (2 * searched) ** 2)
        nearby = min(returned, 1.0) / len(AROUND) * self._unwatched * opens_nearby
        self.weights = np.append(weights, nearby) + 1e-12
        self.weights /= self.weights.sum()

    def _change_minds(self, opens: Array, gaps: Array, s: Settings, dt: float) -> None:
        chance, luck = self._random.random((2, len(gaps)))
        waits = np.isfinite(self._leads) & (luck > np.sqrt(opens))
        self._walks ^= chance < dt / s.reaction * np.where(self._walks == waits, 1, s.exceptions)
        self._walks &= gaps < self._leads

    def look(self, pose: Pose, view: View, people: Array, s: Settings, dt: float) -> None:
        """What may hide a place goes on hiding it, so no stare rules out more than is clear."""
        if self._building:
            _, clear, rates = chances_of_seeing(self._building, pose, view, self.places, people)
            detected, count = -np.expm1(-rates * dt / s.detection_time), len(DESTINATIONS)
            news = np.maximum(clear[:count] - self._lately, 0) * detected[:count]
            self._evidence -= np.log1p(-news / (1 + 1e-9 - self._lately))
            self._lately += news
            self._unwatched *= 1 - (clear * detected)[count:]

    def samples(self, count: int) -> Array:
        """Equally likely places, a moment from now."""
        return self._soon[np.searchsorted(self.weights.cumsum(), (np.arange(count) + 0.5) / count)]


def _effort(building: Building) -> Array:
    """For a metre. People keep away from walls, which may go on unseen."""
    closeness = np.maximum(1 - building.clearance / (2 * BODY), 0)
    in_wall = building.clearance < SQUEEZE
    by_wall = closeness * (BY_WALL + BY_UNSEEN_WALL * building.unknown)
    return (1 + by_wall + THROUGH_WALL * in_wall).astype(np.float32)


@compiled
def _walk(
    building: Building, times: Array, ends: Array, walked: Array, course: Array, s: Settings
) -> tuple[Array, Array]:
    """Where each one is after two distances, and how likely their path is."""
    places, prior = np.empty((2, len(ends), 2)), np.empty(len(ends))
    for i in range(len(ends)):
        back = descend(building, times, ends[i, 0], ends[i, 1])
        length, last = back[-1, 2], len(back) - 1
        for when in range(2):
            here = min(np.searchsorted(back[:, 2], length - walked[i, when]), last)
            places[when, i, 0], places[when, i, 1] = back[here, 0], back[here, 1]
        first = np.searchsorted(back[:, 2], length - SETTING_OUT)
        east, north = back[first, 0] - back[last, 0], back[first, 1] - back[last, 1]
        onwards = (east * course[0] + north * course[1]) / (math.hypot(east, north) + 1e-6)
        effort = times[cell_at(building, ends[i, 0], ends[i, 1])]
        extra = max(effort - length, 0.0)
        prior[i] = math.exp(onwards - effort / s.errand) / (2 + length) / (2 + extra) + 1e-30
    return places, prior
