"""One goal of following: keeping up, searching, and knowing when to give up."""

import math
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from tracking_models.arrays import Array
from tracking_util.settings import setting
from turtlebot_tracking.following.courtesy import courteous_speed
from turtlebot_tracking.following.route import Route, plan
from turtlebot_tracking.following.steering import pursue, ramped, turn_to
from turtlebot_tracking.following.zones import zone_velocity
from turtlebot_tracking.ranging.pose import Pose, Velocity, wrapped
from turtlebot_tracking.safety.free_space import BaseSettings, FreeSpace

DISTANCES = (0.8, 3.0)  # m; nearer, legs enter the Kinect's blind zone
MARGIN = 0.08  # m; more than the guard's, so that it seldom has to step in
GENTLE_BRAKING = 0.6  # m/s²
COAST = 1.2  # s for which a hidden target is followed as if it kept going
LATELY = 1.2  # s
YIELD_FOR = 0.8  # s of waiting for a walker to pass; going round them would lose the target
WARY_WITHIN = 0.4  # m from where it was held up, in which it steers round everything
ARRIVED = 0.5  # m from where the target was last seen
LOOKS = (0.0, 0.9, -0.9, 2.0, -2.0)  # rad from the way that the target went


@dataclass(frozen=True)
class FollowerSettings:
    controller: str = setting("smooth", "zones is the paper's", choices=("smooth", "zones"))
    distance: float = setting(1.2, "Distance to keep when the goal gives none", "m", DISTANCES)
    timeout: float = setting(0.22, "Silence of any input that stops the robot", "s", (0.05, 0.5))
    patience: float = setting(
        15.0,
        "How long it searches, stays blocked or waits for input before giving up",
        "s",
        (0, 120),
    )
    base: BaseSettings = field(default_factory=BaseSettings)


class Ending(Enum):
    """Named as in the follow action's result."""

    NONE = auto()
    TARGET_LOST = auto()
    BLOCKED = auto()
    NO_INPUT = auto()


class Observation(NamedTuple):
    time: float
    place: Array
    velocity: Array
    across: float  # the box's centre as a share of the image's width


class Follower:
    def __init__(
        self, settings: FollowerSettings, now: float, distance: float, limit: float
    ) -> None:
        self._settings, self._distance, self._limit = settings, distance, limit
        self._trail: deque[Array] = deque(maxlen=100)
        self._recent: deque[Observation] = deque(maxlen=40)
        self._looks: list[float] | None = None
        self._stepped = self._progressed = self._informed = self.began = now
        self._anchor = np.zeros(2)
        self._held_up_at = np.full(2, math.inf)
        self._yielding_until = -math.inf
        self.velocity = Velocity()
        self.state = "waiting"
        self.range = math.nan

    def observe(self, observation: Observation) -> None:
        if not self._trail or math.dist(observation.place, self._trail[-1]) > 0.15:
            self._trail.append(observation.place)
        self._recent.append(observation)
        self._looks = None

    @property
    def _last(self) -> Observation | None:
        return self._recent[-1] if self._recent else None

    def wait(self, now: float) -> None:
        """Stop at once, because an input is missing."""
        self.velocity, self.state, self.range, self._stepped = Velocity(), "waiting", math.nan, now

    def step(self, now: float, pose: Pose, space: FreeSpace) -> None:
        elapsed = min(max(now - self._stepped, 0), self._settings.timeout)
        self._stepped = self._informed = now
        courteous = math.inf
        if self._last:
            own = [seen.place for seen in self._sightings_before(self._last)]
            courteous = courteous_speed(space, pose, np.array(own))
        if courteous < 0.3:
            self._yielding_until = now + YIELD_FOR
        base, wanted = self._settings.base, self._wanted(now, pose, space)
        if math.dist(pose.place, self._anchor) > 0.15 or not self.range > self._distance + 0.4:
            self._anchor, self._progressed = pose.place, now
        elif now - self._progressed > 2:
            self.state = "blocked"
        if wanted.linear:
            limit = space.allowance(pose, wanted, base.radius, MARGIN, GENTLE_BRAKING).speed
            if wanted.linear > 0.25 and limit < 0.05:
                self._held_up_at = pose.place
            wanted = Velocity(min(max(wanted.linear, -limit), limit, courteous), wanted.angular)
        self.velocity = ramped(self.velocity, wanted, elapsed, base)

    def ending(self, now: float) -> tuple[Ending, str] | None:
        patience = max(self._settings.patience, 2 * self._settings.timeout)
        if 0 < self._limit <= now - self.began:
            return Ending.NONE, f"followed for {self._limit:g} s"
        if now - self._informed > patience:
            return Ending.NO_INPUT, f"had no fresh input for {patience:g} s"
        if self.state == "waiting":
            return None
        if now - (self._last.time if self._last else self.began) > patience:
            return Ending.TARGET_LOST, f"lost the target, and did not find it in {patience:g} s"
        if now - self._progressed > patience:
            return Ending.BLOCKED, f"found no safe way to the target in {patience:g} s"
        return None

    def _wanted(self, now: float, pose: Pose, space: FreeSpace) -> Velocity:
        last = self._last
        unseen = now - last.time if last else math.inf
        in_view = last and unseen <= self._settings.timeout
        self.state = "following" if in_view else "searching"
        self.range = pose.polar(last.place)[0] if last and in_view else math.nan
        if last is None:
            return Velocity()
        if self._settings.controller == "zones":
            return (
                zone_velocity(last.across, self.range - self._distance) if in_view else Velocity()
            )
        if unseen > 0.05:
            last = self._steadied(last)
        expected = last.place + last.velocity * min(unseen, COAST)
        if unseen <= COAST:
            return self._towards(expected, last.velocity, self._distance, pose, space)
        return self._search(last, expected, pose, space)

    def _sightings_before(self, last: Observation) -> list[Observation]:
        return [seen for seen in self._recent if last.time - seen.time < LATELY]

    def _steadied(self, last: Observation) -> Observation:
        """Whoever steps in front of a standing target spoils the last few sightings of it."""
        recent = self._sightings_before(last)
        if np.hypot(*np.median([seen.velocity for seen in recent], 0)) > 0.15:
            return last
        place = np.median([seen.place for seen in recent], 0)
        return last._replace(place=place, velocity=np.zeros(2))

    def _towards(
        self, goal: Array, walking: Array, gap: float, pose: Pose, space: FreeSpace
    ) -> Velocity:
        base = self._settings.base
        route = Route(goal, math.dist(pose.place, goal), direct=True)
        # Near enough to a target that is going nowhere, it is only a matter of facing it.
        under_way = route.length > gap + 0.2 or np.hypot(*walking) > 0.15
        if under_way and self._stepped >= self._yielding_until:
            trail = np.array(self._trail)
            wary = math.dist(pose.place, self._held_up_at) < WARY_WITHIN
            route = plan(space, pose.place, goal, trail, base.radius + MARGIN, wary=wary)
        return pursue(pose, route, walking, gap, base)

    def _search(self, last: Observation, expected: Array, pose: Pose, space: FreeSpace) -> Velocity:
        """Go to where the target was last seen, look the way it went, then look round."""
        speed = np.hypot(*last.velocity)
        came_at_us = last.velocity @ (last.place - pose.place) < -0.1
        stuck = self._stepped - last.time > COAST + 2 and abs(self.velocity.linear) < 0.02
        stuck &= abs(self.velocity.angular) < 0.1
        if self._looks is None:
            # Someone who was standing is probably still there, behind whatever hides them.
            if speed < 0.12 and self._stepped - last.time < 4:
                return Velocity()
            if (
                speed >= 0.12
                and not (came_at_us or stuck)
                and math.dist(pose.place, expected) > ARRIVED
            ):
                return self._towards(expected, np.zeros(2), 0.0, pose, space)
            beyond = last.place + (2.0 * last.velocity / speed if speed >= 0.12 else 0)
            heading = pose.yaw + pose.polar(beyond)[1]
            side = math.copysign(1, wrapped(heading - pose.yaw))
            self._looks = [heading + side * look for look in LOOKS] + [heading]
        off = wrapped(self._looks[0] - pose.yaw)
        if abs(off) < 0.08 and len(self._looks) > 1:
            self._looks.pop(0)
        rate = turn_to(off, self._settings.base) if abs(off) > 0.04 else 0.0
        return Velocity(0.0, min(max(rate, -1.0), 1.0))
