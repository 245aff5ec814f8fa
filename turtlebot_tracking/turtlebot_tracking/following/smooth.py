"""The default controller. It follows, searches, and makes room, one phase at a time."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped
from tracking_util.settings import setting
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following import making_room
from turtlebot_tracking.following.building_map import BuildingMap, Trail
from turtlebot_tracking.following.bystanders import STANDING, Bystanders, is_standing
from turtlebot_tracking.following.controller import ControllerContext, Person, Target
from turtlebot_tracking.following.planner import Planner, Route, Scene
from turtlebot_tracking.following.recovery import VIEWING_DISTANCE, Stall
from turtlebot_tracking.following.search import Search
from turtlebot_tracking.following.side import Lane
from turtlebot_tracking.following.steering import MARGIN, face, pursue

PLAN_PERIOD, SEARCH_PERIOD = 0.15, 0.55  # s
DETOUR = 1.6  # m round the robot and its goal in which a way is looked for first
STEADYING = 0.7  # s of sightings from which the velocity at a loss is taken
ARRIVED = 0.25  # m
COMING_WITHIN = 2.6  # m at which a target who walks at the robot is given room
LONGEST_MANOEUVRE = 7.0  # s
STILL = np.zeros(2)


class Phase(Enum):
    FOLLOWING = auto()  # the target is in view, or was a moment ago
    SEARCHING = auto()
    MAKING_ROOM = auto()
    BACKING_UP = auto()


class SmoothController:
    @dataclass(frozen=True)
    class Settings:
        personal_space: float = setting(
            0.4, "Gap to other people within which it slows down", "m", (0.15, 1.5), live=True
        )
        coast: float = setting(
            0.8, "How long a hidden walker is followed before the search", "s", (0, 5), live=True
        )
        wait: float = setting(
            2.5, "The same for a target that was standing", "s", (0, 30), live=True
        )

    def __init__(self, settings: Settings, context: ControllerContext) -> None:
        self._settings, self._context, self._robot = settings, context, context.robot
        self.reset()

    def reset(self) -> None:
        self._map: BuildingMap | None = None
        self._trail, self._own_trail = Trail(12.0), Trail(4.0)
        self._bystanders, self._lane, self._stall = Bystanders(self._context), Lane(), Stall()
        self._sightings: deque[tuple[float, Array]] = deque(maxlen=30)
        self._search: Search | None = None
        self._time = 0.0
        self._enter(Phase.FOLLOWING, STILL)

    def _enter(self, phase: Phase, place: Array) -> None:
        """`place` is where a manoeuvre ends, or where it began when backing up."""
        self.phase, self._place, self._entered = phase, place, self._time
        self._planned = self._chosen = -math.inf
        self._route = Route(place, 0.0, direct=True)

    def compute(
        self, target: Target, people: Sequence[Person], pose: Pose, costmap: Grid, dt: float
    ) -> Velocity:
        self._time, self._pose, self._target, self._elapsed = self._time + dt, pose, target, dt
        self._remember(people, costmap)
        if change := self._next_phase():
            self._enter(*change)
        actions: dict[Phase, Callable[[], Velocity]] = {
            Phase.FOLLOWING: self._follow,
            Phase.SEARCHING: self._look_for_target,
            Phase.MAKING_ROOM: lambda: self._drive_to(self._place),
            Phase.BACKING_UP: lambda: Velocity(-self._robot.max_reverse, 0.0),
        }
        linear, angular = actions[self.phase]()
        linear = self._bystanders.speed_limit(pose, linear, self._settings.personal_space)
        self._is_held_up = self._stall.is_held_up(pose, Velocity(linear), dt)
        return Velocity(linear, angular)

    def _remember(self, people: Sequence[Person], costmap: Grid) -> None:
        target, pose = self._target, self._pose
        if self._map is None:
            self._map, self._is_held_up = BuildingMap(costmap, pose.place), False
        self._map.update(costmap, pose.place)
        self._building = self._map
        self._own_trail.add(pose.place)
        self._bystanders.update(people, pose, self._elapsed)
        if target.in_view or not self._sightings:
            self._trail.add(target.place)
            self._sightings.append((self._time, target.velocity))
            self._search = None
        if not target.in_view:
            half_view = self._context.camera.half_view
            self._search = self._search or Search(
                target.place, self._steady_velocity(), self._map.grid, half_view
            )
            self._search.look(self._map.grid, pose, people, self._elapsed)

    def _steady_velocity(self) -> Array:
        """Whatever hides a target also spoils the last sighting or two."""
        since = self._sightings[-1][0] - STEADYING
        return np.median([velocity for time, velocity in self._sightings if time >= since], 0)

    def _next_phase(self) -> tuple[Phase, Array] | None:
        here, phase = self._pose.place, self.phase
        if phase in (Phase.MAKING_ROOM, Phase.BACKING_UP):
            gap = math.dist(here, self._place)
            is_done = gap < ARRIVED / 2 if phase is Phase.MAKING_ROOM else gap > VIEWING_DISTANCE
            if not (is_done or self._is_held_up or self._time - self._entered > LONGEST_MANOEUVRE):
                return None
        elif self._is_held_up:
            return Phase.BACKING_UP, here
        elif phase is Phase.FOLLOWING and (place := self._passing_place()) is not None:
            return Phase.MAKING_ROOM, place
        stood = np.hypot(*self._steady_velocity()) < STANDING
        is_lost = self._target.unseen > (self._settings.wait if stood else self._settings.coast)
        wanted = Phase.SEARCHING if is_lost and self._search else Phase.FOLLOWING
        return None if wanted is phase else (wanted, here)

    def _passing_place(self) -> Array | None:
        """Where to go, if the target comes back and cannot get past."""
        target, here = self._target, self._pose.place
        towards = here - target.place
        gap = np.hypot(*towards)
        is_coming = gap < COMING_WITHIN and self._steady_velocity() @ towards > STANDING * gap
        if not (target.in_view and is_coming and self._is_due(self._chosen, SEARCH_PERIOD / 2)):
            return None
        self._chosen = self._time
        planner = self._planner(np.array([here - making_room.REACH, here + making_room.REACH]))
        ways = planner, here, target.place, self._own_trail.places
        place = making_room.passing_place(*ways) if making_room.is_in_the_way(*ways) else here
        return place if math.dist(place, here) > ARRIVED else None

    def _is_due(self, last: float, period: float) -> bool:
        return self._time - last >= period

    def _planner(self, bounds: Array) -> Planner:
        here, target = self._pose.place, self._target
        walkers = [p.place for p in self._bystanders.people if not (is_standing(p) or p.unseen)]
        walkers += [self._expected()] * (self.phase is Phase.FOLLOWING)
        lanes = self._bystanders.lanes(here)
        scene = Scene(
            here,
            np.vstack([self._trail.places, target.place]),
            walkers,
            lanes,
            self._settings.personal_space,
        )
        part = self._building.grid.window(*bounds)
        return Planner(part, scene, self._robot.half_width + MARGIN + part.resolution / 2)

    def _plan(self, goal: Array) -> Route:
        """Near the straight line, and on the whole map if there is no way there."""
        if self._is_due(self._planned, PLAN_PERIOD):
            self._planned, ends = self._time, np.array([self._pose.place, goal])
            planner = self._planner(np.array([ends.min(0) - DETOUR, ends.max(0) + DETOUR]))
            self._lane.choose(self._target, planner, self._pose.place)
            self._route = planner.route(goal)
            if math.isfinite(self._route.free):
                ends = np.vstack([ends, self._building.bounds()])
                whole = self._planner(np.array([ends.min(0), ends.max(0)])).route(goal)
                self._route = self._route if math.isfinite(whole.free) else whole
                self._planned += SEARCH_PERIOD - PLAN_PERIOD  # which takes too long to do as often
        if self._route.direct:
            return self._route._replace(aim=goal, length=math.dist(self._pose.place, goal))
        return self._route

    def _expected(self) -> Array:
        target = self._target
        return target.place + self._walking() * min(target.unseen, self._settings.coast)

    def _walking(self) -> Array:
        if self._target.in_view:
            return self._target.velocity
        velocity = self._steady_velocity()
        return velocity * (np.hypot(*velocity) >= STANDING)

    def _follow(self) -> Velocity:
        pose, place, walking = self._pose, self._expected(), self._walking()
        self._lane.shift(self._elapsed)
        goal, reach = place + self._lane.offset, math.dist(pose.place, place)
        route = Route(goal, reach, direct=True)
        # Near enough to a target that is not going away, it is only a matter of facing it.
        if reach + walking @ (place - pose.place) / max(reach, 0.1) > self._target.distance + 0.2:
            route = self._plan(goal)
        return pursue(
            pose, route._replace(length=reach), walking, self._target.distance, self._robot
        )

    def _drive_to(self, place: Array) -> Velocity:
        return pursue(self._pose, self._plan(place), STILL, -ARRIVED, self._robot)

    def _look_for_target(self) -> Velocity:
        search, pose = self._search, self._pose
        assert search
        if self._is_due(self._chosen, SEARCH_PERIOD):
            self._chosen, self._planned = self._time, -math.inf
            search.choose(self._planner(search.bounds), pose, self._target.unseen)
        assert search.viewpoint
        if math.dist(pose.place, search.viewpoint.place) > ARRIVED:
            return self._drive_to(search.viewpoint.place)
        return face(wrapped(search.viewpoint.heading - pose.yaw), self._robot)
