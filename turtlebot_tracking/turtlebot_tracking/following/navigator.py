"""What the robot knows of its surroundings, and how it gets through them to a goal."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped
from turtlebot_tracking.costmap.grid import CLEAR, GLIMPSED, MOVING, Grid
from turtlebot_tracking.following.building_map import (
    BLIND_ZONE,
    IDLE_DRIFT,
    SHOES,
    STAYING,
    BuildingMap,
    Company,
    Trail,
    is_fixed,
)
from turtlebot_tracking.following.bystanders import Bystanders
from turtlebot_tracking.following.controller import BODY, LEGS, ControllerContext, Person, Target
from turtlebot_tracking.following.crowd import Crowd, passing_speed
from turtlebot_tracking.following.planner import NEAR, STRIDE, Planner, Route, Scene
from turtlebot_tracking.following.recovery import VIEWING_DISTANCE
from turtlebot_tracking.following.shapes import distances, drawn
from turtlebot_tracking.following.steering import MARGIN, Goal, turn_to
from turtlebot_tracking.following.trajectories import (
    TIMES,
    Choice,
    Surroundings,
    TrajectorySampler,
)
from turtlebot_tracking.safety.clearance import stoppable

CHOICE_PERIOD, PLAN_PERIOD, WHOLE_MAP_PERIOD = 0.09, 0.19, 0.55  # s
HORIZON = 8.0  # m; a farther goal is approached in stages
DETOUR = 2.0  # m round the robot and its goal in which a way is looked for first
LONGEST_DETOUR = 25.0  # m of cost, before it has waited; the target itself has not walked so far
DETOUR_GROWTH = 2.0  # m more for each second of waiting
YIELDS_WITHIN = 2.0  # m of a walker
ARRIVING = 0.12  # m
SLOW = 0.1  # m/s
LONGEST_STALL = 3.0  # s that are counted


class Navigator:
    def __init__(self, context: ControllerContext, personal_space: float) -> None:
        self._robot, self._personal_space = context.robot, personal_space
        self._half_view = context.camera.half_view
        self._map, self.bystanders = BuildingMap(self._half_view), Bystanders(self._half_view)
        self._checked: deque[Array] = deque(maxlen=6)
        self._sampler, self._choice = TrajectorySampler(context), Choice(0.0, 0.0)
        self.own_trail, self.moving = Trail(4.0), Velocity()
        self._mapped_from: Pose | None = None
        self._unmapped = 0.0  # s
        self._waited = self._stalled = 0.0  # s for the way to open, and for any reason
        self.forget_route()

    @property
    def building(self) -> Grid:
        return self._map.grid

    def forget_route(self) -> None:
        self._route: Route | None = None
        self._plan_in = self._choose_in = 0.0

    def update(
        self, pose: Pose, costmap: Grid, target: Target, people: Sequence[Person], elapsed: float
    ) -> None:
        self._pose, self._costmap, self._target, self._elapsed = pose, costmap, target, elapsed
        self._plan_in, self._choose_in = self._plan_in - elapsed, self._choose_in - elapsed
        self.bystanders.update(people, target, pose, elapsed)
        self._unmapped += elapsed
        if (last := self._mapped_from) and self._unmapped < CHOICE_PERIOD:
            return
        if last:
            moved = last.to_local(pose.place)[0], wrapped(pose.yaw - last.yaw)
            self.moving = Velocity(*np.divide(moved, self._unmapped).tolist())
        own = [target.place] * target.in_view
        seen = [person.place for person in people if person.is_detected]
        company = Company(seen + own, self.bystanders.walkers() + own)
        driven = (abs(self.moving.linear) + IDLE_DRIFT) * self._unmapped
        self._map.update(costmap, pose, company, driven)
        self.own_trail.add(pose.place)
        self._mapped_from, self._unmapped = pose, 0.0

    def _walking(self) -> list[Array]:
        return [*self.bystanders.places(settled=False), self._target.place]

    def planner(
        self, bounds: Array, stride: int = STRIDE, *, also: Sequence[Array] = ()
    ) -> Planner:
        """`also` are places of people who are taken to stand."""
        here, standing = self._pose.place, [*self.bystanders.places(settled=True), *also]
        # Whoever has stood for long is as unlikely to move on as if it had waited for them.
        waited = max(self._waited, self.bystanders.longest_stand(here, NEAR))
        scene = Scene(here, self._walking(), standing, self._personal_space, waited)
        part = self._map.with_walls(self.building.window(*bounds), here)
        return Planner(part, scene, self._robot.half_width + MARGIN + part.resolution / 2, stride)

    def _plan(self, goal: Array) -> Route:
        """Near the straight line first, and farther afield if that way is shut or dear."""
        here = self._pose.place
        goal = here + (goal - here) * HORIZON / max(math.dist(goal, here), HORIZON)
        low, high = np.minimum(here, goal), np.maximum(here, goal)
        route = self.planner(np.array([low - DETOUR, high + DETOUR])).route(goal)
        self._plan_in = PLAN_PERIOD
        if route.is_shut or route.cost > 2 * (math.dist(here, goal) + DETOUR):
            # A way round that is cheaper cannot stray farther than this.
            stray, (least, most) = route.cost / 2, self._map.bounds()
            ends = np.maximum(low - stray, least), np.minimum(high + stray, most)
            wide = np.array([np.minimum(ends[0], low - DETOUR), np.maximum(ends[1], high + DETOUR)])
            other, self._plan_in = self.planner(wide).route(goal), WHOLE_MAP_PERIOD
            is_worth_it = other.cost < LONGEST_DETOUR + self._waited * DETOUR_GROWTH
            route = other if is_worth_it and not other.is_shut else route
        return route

    def _surroundings(self, route: Route) -> Surroundings:
        here, reach = self._pose.place, self._robot.max_speed * (TIMES[-1] + 1) + BLIND_ZONE / 2
        near = self._map.with_walls(self._costmap.window(here - reach, here + reach), here)
        legs = drawn(near, self._walking(), LEGS) & ~drawn(near, [here], BLIND_ZONE)
        masks = (near.cells >= GLIMPSED) & ~legs, (near.cells != CLEAR) & (near.cells < GLIMPSED)
        room = Grid(np.dstack([distances(near, m) for m in masks]), near.corner, near.resolution)
        crowd = Crowd(self.bystanders.people, self._robot.half_width, self._personal_space)
        return Surroundings(route.field, room, crowd, self._stalled)

    def drive(self, goal: Goal, *, waits: bool = True) -> Velocity:
        """Once for each update. If it `waits`, it does so where it sees what is in the way."""
        pose, robot = self._pose, self._robot
        # With a quick camera, a plan waits for a frame without a choice, so that none takes long.
        can_wait = self._choose_in <= 0 and self._elapsed < CHOICE_PERIOD / 2
        if self._route is None or (self._plan_in <= 0 and not can_wait):
            self._route = self._plan(goal.place)
        if self._choose_in <= 0:
            around, self._choose_in = self._surroundings(self._route), CHOICE_PERIOD
            self._choice = self._sampler.choose(pose, self.moving, goal, around)
        speed, bearing, is_waiting = self._choice.speed, self._choice.heading - pose.yaw, False
        speed = min(speed, passing_speed(self._gap_beside(), self._personal_space))
        if waits and self._route.obstacle is not None:
            reach, towards = pose.polar(self._route.obstacle)
            spare = reach - robot.half_width - VIEWING_DISTANCE
            speed = min(speed, stoppable(spare, robot.braking / 2))
            if is_waiting := spare < ARRIVING:
                speed, bearing = 0.0, towards
        is_stalled = self.moving.linear < SLOW
        self._stalled = min(self._counted(self._stalled, is_stalled), LONGEST_STALL)
        self._waited = self._counted(self._waited, is_waiting)
        return Velocity(speed, turn_to(wrapped(bearing), robot))

    def _blind_zone(self) -> Grid:
        return self.building.window(self._pose.place - BLIND_ZONE, self._pose.place + BLIND_ZONE)

    def _gap_beside(self) -> float:
        """To the marks of somebody who is alongside, and who may since have moved unseen."""
        near = self._blind_zone()
        local = self._pose.to_local(near.places_of(np.isin(near.cells, (MOVING, STAYING))))
        gaps = np.hypot(*local[local[:, 0] > 0].T) - self._robot.half_width
        return float(gaps.min(initial=math.inf))

    def _counted(self, seconds: float, lasts: bool) -> float:
        """It runs down slowly, or the robot would give up a detour as soon as it had begun it."""
        return max(seconds + self._elapsed * (1 if lasts else -0.5), 0.0)

    @property
    def is_yielding(self) -> bool:
        here, walking = self._pose.place, self.bystanders.places(settled=False)
        return any(math.dist(place, here) < YIELDS_WITHIN for place in walking)

    def room_ahead(self) -> float:
        """From the base's rim to the nearest mark before it."""
        here, radius = self._pose.place, self._robot.half_width
        near = self._map.with_walls(self._costmap.window(here - DETOUR, here + DETOUR), here)
        ahead, left = self._pose.to_local(near.places_of(near.cells >= GLIMPSED)).T
        before = (ahead > 0) & (np.abs(left) < radius + 1.5 * MARGIN)
        return float(ahead[before].min(initial=math.inf)) - radius

    def unchecked_mark(self) -> Array | None:
        """The nearest mark beside the view that may be of somebody who has gone. Each only once."""
        near = self._blind_zone()
        checked = drawn(near, self._checked, BODY)
        marks = near.places_of((near.cells >= GLIMPSED) & ~is_fixed(near.cells) & ~checked)
        local = self._pose.to_local(marks) @ (1, 1j)
        aside = np.abs(np.angle(local))
        is_beside = (aside > self._half_view / 2) & (aside < math.pi / 2)
        gaps = np.where(is_beside, np.abs(local) - self._robot.half_width, np.inf)
        if not (gaps < 4 * MARGIN).any():
            return None
        self._checked.append(marks[gaps.argmin()])
        return self._checked[-1]

    def is_half_hidden(self, place: Array) -> bool:
        """Whether the line to that place grazes something that will stay."""
        ends = np.array([self._pose.place, place])
        near = self.building.window(ends.min(0) - BODY, ends.max(0) + BODY)
        others = is_fixed(near.cells) & ~drawn(near, [place], SHOES)
        return bool((others & drawn(near, [ends], 0.8 * BODY)).any())

    def place_behind(self) -> Array:
        """The nearest known floor from which the camera could see what is ahead now."""
        here = self._pose.place
        planner = self.planner(np.array([here - DETOUR, here + DETOUR]))
        is_behind = self._pose.to_local(planner.places)[..., 0] < -VIEWING_DISTANCE
        return planner.best_stop(np.where(is_behind, 0.0, np.inf))
