"""One goal of following: keeping up, searching, and knowing when to give up."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped
from tracking_util.settings import setting
from tracking_util.stamps import ClockSettings
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.recovery import VIEWING_DISTANCE, Recovery
from turtlebot_tracking.following.route import Route, plan
from turtlebot_tracking.following.steering import pursue, ramped, turn_to
from turtlebot_tracking.following.yielding import is_screened, yielding_speed
from turtlebot_tracking.following.zones import zone_velocity
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.clearance import Allowance, Clearance
from turtlebot_tracking.safety.motion import Underway

DISTANCES = (0.8, 3.0)  # m; nearer, legs enter the Kinect's blind zone
MARGIN = 0.08  # m; more than the guard's, so that it seldom has to step in
GENTLE_BRAKING = 0.75  # of the base's
REACTION = 0.1  # s, on top of the base's latency
COAST = 1.2  # s for which a hidden target is followed as if it kept going
LONGEST_COAST = 8.0  # s, while somebody who walks in between could be hiding them
LATELY = 1.2  # s
YIELD_FOR = 0.8  # s of waiting for a walker to pass; going round them would lose the target
WARY_WITHIN = 0.4  # m from where it was held up, in which it steers round everything
ARRIVED = 0.5  # m from where the target was last seen
LOOKS = (0.0, 0.9, -0.9, 2.0, -2.0)  # rad from the way that the target went


@dataclass(frozen=True)
class FollowerSettings:
    controller: str = setting(
        "smooth", "zones is the tracking paper's controller", choices=("smooth", "zones")
    )
    distance: float = setting(1.2, "Distance to keep when the goal gives none", "m", DISTANCES)
    timeout: float = setting(0.22, "Silence of any input that stops the robot", "s", (0.05, 0.5))
    patience: float = setting(
        15.0,
        "How long it searches, stays blocked or waits for input before giving up",
        "s",
        (0, 120),
    )
    base: RobotModel = field(default_factory=RobotModel)
    clock: ClockSettings = field(default_factory=ClockSettings)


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
        self._anchor: Array | None = None
        self._has_followed, self._coast = False, COAST
        self._recovery = Recovery(settings.base)
        # Whether unknown floor may be entered is for the guard to say.
        gentle = GENTLE_BRAKING * settings.base.braking
        self._gentle = replace(settings.base, braking=gentle, cliff_sensors=True)
        self._held_up_at = np.full(2, math.inf)
        self._yielding_until = -math.inf
        self.velocity = Velocity()
        self.state = "waiting"
        self.range = math.nan
        self.hindrance = ""  # what in the costmap holds it back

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

    def step(self, now: float, pose: Pose, grid: Grid) -> None:
        elapsed = min(max(now - self._stepped, 0), self._settings.timeout)
        self._stepped = self._informed = now
        yielding = math.inf
        if self._last:
            own = [seen.place for seen in self._sightings_before(self._last)]
            yielding = yielding_speed(grid, pose, np.array(own), self._settings.base)
        if yielding < 0.3:
            self._yielding_until = now + YIELD_FOR
        base, wanted = self._settings.base, self._wanted(now, pose, grid)
        self._note_progress(now, pose)

        if self._settings.controller != "zones":
            wanted = (
                self._recovery.velocity(now, pose, wanted, partial(self._can_drive, grid)) or wanted
            )
        allowed, self.hindrance = self._allowance(grid, pose, wanted)
        if wanted.linear > 0.25 and allowed.linear < 0.05:
            self._held_up_at = pose.place
        allowed = Velocity(min(allowed.linear, yielding), allowed.angular)
        self.velocity = ramped(self.velocity, allowed, elapsed, base)

    def _allowance(self, grid: Grid, pose: Pose, wanted: Velocity) -> Allowance:
        hold = self._gentle.latency + REACTION
        clearance = Clearance(self._gentle, grid, pose, Underway(), MARGIN, hold)
        return clearance.allowance(self._gentle.bounded(wanted))

    def _can_drive(self, grid: Grid, pose: Pose, velocity: Velocity) -> bool:
        return abs(self._allowance(grid, pose, velocity).velocity.linear) > 0.05

    def _note_progress(self, now: float, pose: Pose) -> None:
        """Backing away to look again, and coming back, is no progress."""
        self._anchor = pose.place if self._anchor is None else self._anchor
        ahead = pose.to_local(self._anchor)[0]
        moved = math.dist(pose.place, self._anchor) > (0.15 if ahead < 0 else 2 * VIEWING_DISTANCE)
        self._has_followed |= moved or self.range <= self._distance + 0.4
        if moved or not self.range > self._distance + 0.4:
            self._anchor, self._progressed = pose.place, now
        elif now - self._progressed > 2:
            self.state = "blocked"

    def ending(self, now: float) -> tuple[Ending, str] | None:
        patience = max(self._settings.patience, 2 * self._settings.timeout)
        if 0 < self._limit <= now - self.began:
            return self._at_time_limit()
        if now - self._informed > patience:
            return Ending.NO_INPUT, f"had no usable input for {patience:g} s"
        if self.state == "waiting":
            return None
        if now - (self._last.time if self._last else self.began) > patience:
            return Ending.TARGET_LOST, f"lost the target, and did not find it in {patience:g} s"
        if now - self._progressed > patience:
            return Ending.BLOCKED, f"found no safe way to the target in {patience:g} s"
        return None

    def _at_time_limit(self) -> tuple[Ending, str]:
        limit = f"{self._limit:g} s"
        if self._has_followed:
            at_end = f", and was {self.state} at the end" * (self.state != "following")
            return Ending.NONE, f"followed for {limit}{at_end}"
        if self.state == "waiting":
            return Ending.NO_INPUT, f"did not move in {limit}, for lack of usable input"
        if self.state == "searching":
            return Ending.TARGET_LOST, f"did not find the target in {limit}"
        return Ending.BLOCKED, f"did not get under way in {limit}"

    def _wanted(self, now: float, pose: Pose, grid: Grid) -> Velocity:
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
        if in_view:
            self._coast = COAST
        elif unseen <= self._coast and is_screened(grid, pose, last.place + last.velocity * unseen):
            self._coast = min(unseen + COAST, LONGEST_COAST)
        expected = last.place + last.velocity * min(unseen, self._coast)
        if unseen <= self._coast:
            return self._towards(expected, last.velocity, self._distance, pose, grid)
        return self._search(last, expected, pose, grid)

    def _sightings_before(self, last: Observation) -> list[Observation]:
        return [seen for seen in self._recent if last.time - seen.time < LATELY]

    def _steadied(self, last: Observation) -> Observation:
        """Whoever steps in front of a standing target spoils the last few sightings of it."""
        recent = self._sightings_before(last)
        if np.hypot(*np.median([seen.velocity for seen in recent], 0)) > 0.15:
            return last
        place = np.median([seen.place for seen in recent], 0)
        return last._replace(place=place, velocity=np.zeros(2))

    def _towards(self, goal: Array, walking: Array, gap: float, pose: Pose, grid: Grid) -> Velocity:
        base = self._settings.base
        route = Route(goal, math.dist(pose.place, goal), direct=True)
        # Near enough to a target that is going nowhere, it is only a matter of facing it.
        under_way = route.length > gap + 0.2 or np.hypot(*walking) > 0.15
        if under_way and self._stepped >= self._yielding_until:
            trail = np.array(self._trail)
            wary = math.dist(pose.place, self._held_up_at) < WARY_WITHIN
            planned = plan(grid, pose.place, goal, trail, base.half_width + MARGIN, wary=wary)
            # Turning its back on the target loses them, so first it looks whether it has to.
            turns_back = (planned.aim - pose.place) @ (goal - pose.place) < 0
            unsure = turns_back and not self._recovery.has_looked(pose)
            if not unsure or self._can_drive(grid, pose, Velocity(base.max_speed)):
                route = planned
        return pursue(pose, route, walking, gap, base)

    def _search(self, last: Observation, expected: Array, pose: Pose, grid: Grid) -> Velocity:
        """Go to where the target was last seen, look the way it went, then look round."""
        speed = np.hypot(*last.velocity)
        came_at_us = last.velocity @ (last.place - pose.place) < -0.1
        stuck = self._stepped - last.time > self._coast + 2 and abs(self.velocity.linear) < 0.02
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
                return self._towards(expected, np.zeros(2), 0.0, pose, grid)
            beyond = last.place + (2.0 * last.velocity / speed if speed >= 0.12 else 0)
            heading = pose.yaw + pose.polar(beyond)[1]
            left_by_side = abs(last.across - 0.5) > 0.25
            side = math.copysign(
                1, 0.5 - last.across if left_by_side else wrapped(heading - pose.yaw)
            )
            self._looks = [heading + side * look for look in LOOKS] + [heading]
        off = wrapped(self._looks[0] - pose.yaw)
        if abs(off) < 0.08 and len(self._looks) > 1:
            self._looks.pop(0)
        rate = turn_to(off, self._settings.base) if abs(off) > 0.04 else 0.0
        return Velocity(0.0, min(max(rate, -1.0), 1.0))
