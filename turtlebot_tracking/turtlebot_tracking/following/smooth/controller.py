"""The default controller's phases, and the goal of each."""

import math
from collections.abc import Sequence
from enum import StrEnum, auto
from functools import cache
from typing import TypeAlias

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.controller import BODY, ControllerContext, Person, Sketch, Target
from turtlebot_tracking.following.side import Lane
from turtlebot_tracking.following.smooth.goal_selection import STILL, Goal, passage, passing_place
from turtlebot_tracking.following.smooth.navigator import Navigator
from turtlebot_tracking.following.smooth.prediction import TARGET
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.target_state import SAMPLES, TargetState
from turtlebot_tracking.following.smooth.viewpoint import Search, viewpoint
from turtlebot_tracking.following.smooth.visibility import is_bottleneck
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety import clearance
from turtlebot_tracking.sensing.camera import CameraSettings

SETS_OFF, HALTS = 0.8, 0.4  # of `standing_speed`; the gap keeps noise from changing the goal
LEAST_MOVE = 0.7 * BODY  # m that make any room
# Multiples of `yield_after`, for which it stands beside a stranger before it makes room.
IN_THE_WAY, IN_THE_WAY_WITH_TARGET, WITH_ROOM_TO_PASS = 1.75, 3.5, 5.0
STUCK_YIELDING = 1.25  # the same, for which it tries a way aside that is blocked


class Phase(StrEnum):
    FOLLOW = auto()  # the target, or somebody whom the tracker may yet recognise
    SEARCH = auto()
    YIELD = auto()  # to somebody who cannot pass, or to get a view of what holds the robot
    WAIT = auto()  # out of the way, where the target was lost


class SmoothController:
    Settings: TypeAlias = Settings

    def __init__(
        self, settings: Settings, context: ControllerContext, *, warm: bool = True
    ) -> None:
        self._tuning = settings, context
        if warm:
            warm_up()
        self.reset()

    def retune(self, settings: Settings, context: ControllerContext) -> None:
        self._tuning = settings, context
        self._navigator.retune(settings, context)

    def reset(self) -> None:
        self._navigator, self._lane = Navigator(*self._tuning), Lane()
        self._target = TargetState(self._navigator)
        self._phase, self._in_phase, self._goal = Phase.FOLLOW, 0.0, Goal(STILL, 0.0, STILL)

    def sketch(self) -> Sketch:
        navigator, belief, nothing = self._navigator, self._target.belief, np.zeros((0, 2))
        route = navigator.route.path if navigator.route and not navigator.is_resting else nothing
        people = navigator.people.table()
        predictions = np.stack([people[:, :2], people[:, :2] + people[:, 2:4]], 1)
        samples = belief.samples(SAMPLES) if belief else nothing
        return Sketch(self._phase, route, predictions, samples)

    def compute(
        self, target: Target, people: Sequence[Person], pose: Pose, costmap: Grid, dt: float
    ) -> Velocity:
        navigator, state = self._navigator, self._target
        target = state.inspect(target, people, dt)
        strangers = [one for one in people if not (target.in_view and one is state.candidate)]
        navigator.update(Pose(*map(float, pose)), costmap, target, strangers, dt)
        state.update(target, dt)
        self._lane.update(target, costmap, pose.place, navigator.robot, dt)
        self._in_phase += dt
        if self._phase is not Phase.YIELD or self._has_yielded(target):
            phase, self._goal = self._next(target)
            if phase is not self._phase:
                self._phase, self._in_phase = phase, 0.0
                navigator.start(afresh=phase is Phase.YIELD)
        return navigator.drive(self._goal)

    def _next(self, target: Target) -> tuple[Phase, Goal]:
        navigator, state = self._navigator, self._target
        if not (self._phase is Phase.YIELD or navigator.is_backing) and (
            room := self._room_to_make(target)
        ):
            return Phase.YIELD, room
        if not target.in_view and (person := state.candidate):
            distance = max(target.distance, 2 * navigator.view.floor_from)
            return Phase.FOLLOW, self._behind(person.place, person.velocity, distance, STILL)
        if target.in_view or (self._phase is Phase.FOLLOW and state.is_expected()):
            distance = self._lane.behind(target.distance)
            return Phase.FOLLOW, self._behind(*state.expected(), distance, self._lane.offset)
        if self._phase in (Phase.SEARCH, Phase.WAIT) and not state.is_fresh:
            return self._phase, self._goal
        if state.unseen < navigator.settings.search_time:
            return Phase.SEARCH, self._viewpoint(navigator.settings.search_reach)
        return Phase.WAIT, self._parking(target.distance)

    def _behind(self, place: Array, velocity: Array, distance: float, offset: Array) -> Goal:
        least = self._navigator.settings.standing_speed * (SETS_OFF if self._goal.stands else HALTS)
        place, velocity = place.astype(float), velocity * float(math.hypot(*velocity) > least)
        return Goal(
            place + offset,
            float(distance),
            place + offset * velocity.any(),
            velocity.astype(float),
            1.0,
        )

    def _viewpoint(self, reach: float) -> Goal:
        navigator, belief = self._navigator, self._target.belief
        if belief is None:
            return self._goal
        terrain, samples = navigator.terrain, belief.samples(SAMPLES)
        strangers = navigator.people.places(without=TARGET)
        search = Search(terrain.building, terrain.coarser(), samples, strangers, navigator.standing)
        robot = navigator.pose, navigator.speed, navigator.view
        place, focus = viewpoint(search, *robot, self._goal, reach, navigator.settings)
        return Goal(place, 0.0, focus, STILL, navigator.settings.search_attention)

    def _parking(self, distance: float) -> Goal:
        """Back to within sight of where they vanished, then aside, and then it only looks round."""
        if self._phase is not Phase.WAIT:
            return Goal(self._target.place, float(distance), self._target.place)
        if not self._navigator.is_resting:
            return self._goal
        if self._goal.distance:
            return self._aside(self._goal.place, distance, clears_way=True)
        return self._viewpoint(0.0)

    def _aside(self, thing: Array, gap: float, *, clears_way: bool) -> Goal:
        navigator, s, thing = self._navigator, self._navigator.settings, thing.astype(float)
        room = float(gap), (navigator.width + BODY + s.least_gap) * clears_way, navigator.width
        place = passing_place(navigator.terrain, navigator.pose, thing, *room, s)
        return Goal(place, 0.0, thing)

    def _room_to_make(self, target: Target) -> Goal | None:
        navigator, s, state = self._navigator, self._navigator.settings, self._target
        here, progress = navigator.pose.place, navigator.progress
        gap = math.dist(state.place, here)
        is_with_target = state.unseen < s.wait and gap < target.distance + 2 * s.tolerance
        # Turning its back on them is worth it only if they are too near to be seen to their feet.
        nearest_gap = min(target.distance - s.tolerance, navigator.view.floor_from) - s.slack
        is_pressed = target.in_view and gap < nearest_gap
        if is_with_target and self._holds_target() and self._is_in_the_way():
            goal = self._aside(state.place, navigator.closeness, clears_way=True)
        elif navigator.close and self._holds_stranger(is_with_target):
            nearest = min(navigator.close, key=lambda place: math.dist(place, here))
            goal = self._aside(nearest, navigator.closeness, clears_way=True)
        elif is_pressed and min(state.has_stood, progress.standing) > s.yield_after:
            goal = self._aside(state.place, target.distance, clears_way=False)
        elif progress.stalled > 2 * s.yield_after and not (is_with_target or navigator.is_shut_in):
            reach = navigator.view.floor_from + navigator.width
            goal = self._aside(navigator.blockage(), reach, clears_way=False)
        else:
            return None
        return goal if math.dist(goal.place, here) > LEAST_MOVE else None

    def _holds_target(self) -> bool:
        """Whether they have stopped before the robot on their way, or stay that close to it."""
        navigator, s, state = self._navigator, self._navigator.settings, self._target
        here = navigator.pose.place
        return (
            math.dist(here, state.place) < navigator.closeness
            and state.has_stood + state.unseen > s.settling
            and (state.was_heading_for(here) or state.has_stood > 2 * s.yield_after)
            and navigator.progress.standing > s.settling / 2
        )

    def _holds_stranger(self, is_with_target: bool) -> bool:
        """It is slower to leave its person. In the end it moves even where there seems room."""
        waited = self._navigator.progress.crowded / self._navigator.settings.yield_after
        enough = IN_THE_WAY_WITH_TARGET if is_with_target else IN_THE_WAY
        return waited > WITH_ROOM_TO_PASS or (waited > enough and self._is_in_the_way())

    def _is_in_the_way(self) -> bool:
        navigator = self._navigator
        return is_bottleneck(
            navigator.terrain.building, *navigator.pose[:2], passage(navigator.width)
        )

    def _has_yielded(self, target: Target) -> bool:
        navigator, s, state = self._navigator, self._navigator.settings, self._target
        if state.unseen < s.coast and math.dist(state.place, self._goal.focus) < 2 * BODY:
            self._goal = self._goal._replace(focus=state.place)
        away = state.place - navigator.pose.place
        if target.in_view and target.velocity @ away > s.standing_speed * math.hypot(*away):
            return math.hypot(*away) > target.distance - s.tolerance
        is_stuck = navigator.progress.stalled > STUCK_YIELDING * s.yield_after
        if is_stuck or self._in_phase > s.yield_for:
            navigator.progress.restart()
            return True
        is_facing = abs(navigator.pose.polar(self._goal.focus)[1]) < navigator.view.half_angle
        return navigator.is_resting and (is_facing or target.in_view)


@cache
def warm_up() -> None:
    """A few frames of each phase, so that no call during a goal waits for the compiler."""
    clearance.warm_up()
    context = ControllerContext(RobotModel(), CameraSettings())
    controller = SmoothController(Settings(search_time=1.5), context, warm=False)
    floor, place = Grid(np.zeros((100, 100), np.int8), np.full(2, -2.0)), np.array([1.5, 0.0])
    for unseen in np.arange(0, 2, 0.25).tolist():
        target = Target(place, STILL, unseen, not unseen, 0.5, 1.0)
        controller.compute(target, [], Pose(), floor, 0.25)
    controller._aside(place, 1.0, clears_way=True)
    controller._is_in_the_way()
    controller._navigator.speed_straight_on()
