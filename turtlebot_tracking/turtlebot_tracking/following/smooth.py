"""The default controller. It follows, searches, and makes room, one phase at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped
from tracking_util.settings import setting
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following import making_room
from turtlebot_tracking.following.belief import STROLL, Belief
from turtlebot_tracking.following.bystanders import STANDING
from turtlebot_tracking.following.candidates import Candidates
from turtlebot_tracking.following.controller import ControllerContext, Person, Target
from turtlebot_tracking.following.navigator import Navigator
from turtlebot_tracking.following.recovery import VIEWING_DISTANCE, Stall
from turtlebot_tracking.following.search import Search
from turtlebot_tracking.following.side import Lane
from turtlebot_tracking.following.sightings import Sightings
from turtlebot_tracking.following.steering import face, pursue

RETHINK_PERIOD = 0.55  # s between two choices of a place to go to
ARRIVED = 0.25  # m
COMING_WITHIN = 2.6  # m at which a target who walks at the robot is given room
INSPECT_FROM = 2.0  # m
LONGEST_MANOEUVRE = 7.0  # s
TRAIL_LASTS = 15.0  # s
TURNS_AWAY = math.radians(75)
STILL = np.zeros(2)


class Phase(Enum):
    FOLLOWING = auto()  # the target is in view, or was a moment ago
    TURNING = auto()  # after a target who has walked past the robot
    TRAILING = auto()  # to where the target was last seen
    SEARCHING = auto()
    INSPECTING = auto()  # somebody whom the tracker may yet recognise
    MAKING_ROOM = auto()
    BACKING_UP = auto()
    RETREATING = auto()  # forwards, where it may not reverse


MANOEUVRES = (Phase.MAKING_ROOM, Phase.BACKING_UP, Phase.RETREATING)


class SmoothController:
    @dataclass(frozen=True)
    class Settings:
        personal_space: float = setting(
            0.4, "Gap to other people within which it slows down", "m", (0.15, 1.5), live=True
        )
        coast: float = setting(
            1.0, "How long a hidden walker is followed before the search", "s", (0, 5), live=True
        )
        wait: float = setting(
            2.5,
            "How long it waits for a hidden target that stood, or before turning away",
            "s",
            (0, 30),
            live=True,
        )

    def __init__(self, settings: Settings, context: ControllerContext) -> None:
        self._settings, self._context, self._robot = settings, context, context.robot
        self.reset()

    def reset(self) -> None:
        self._navigator = Navigator(self._context, self._settings.personal_space)
        self._sightings = Sightings(self._context.camera.half_view)
        self._lane, self._stall = Lane(), Stall()
        self._search: Search | None = None
        self._candidates = Candidates()
        self._done: set[Phase] = set()  # since the target was last in view
        self._time, self._hesitated, self._is_held_up = 0.0, 0.0, False
        self._let_pass: tuple[float, Array] | None = None  # when, and towards where
        self._enter(Phase.FOLLOWING, STILL)

    def _enter(self, phase: Phase, place: Array) -> None:
        """`place` is where the phase ends, or where it began when backing up."""
        self.phase, self._place, self._entered, self._chosen = phase, place, self._time, -math.inf
        self._navigator.forget_route()

    def compute(
        self, target: Target, people: Sequence[Person], pose: Pose, costmap: Grid, dt: float
    ) -> Velocity:
        self._time, self._pose, self._target, self._elapsed = self._time + dt, pose, target, dt
        self._navigator.update(pose, costmap, target, people, dt)
        self._note_sighting(people)
        if change := self._next_phase():
            self._enter(*change)
        linear, angular = self._act()
        linear = self._navigator.speed_limit(linear)
        wants_to_drive = linear > 0.05 or self._navigator.is_too_near_to_see
        wants_to_drive |= self.phase is Phase.BACKING_UP
        self._is_held_up = self._stall.is_held_up(pose, wants_to_drive, dt)
        return Velocity(linear, angular)

    def _note_sighting(self, people: Sequence[Person]) -> None:
        target, sightings, building = self._target, self._sightings, self._navigator.building
        if target.in_view or not sightings:
            sightings.add(self._time - target.unseen, target, self._pose)
        if target.in_view:
            self._search, self._done = None, set()
            self._candidates.dismiss(people, target.place)
            return
        self._candidates.update(people, self._pose.place, self._elapsed)
        if self._search is None:
            place, velocity = sightings.place, sightings.velocity
            if (direction := self._passing()) is not None:
                place, velocity = sightings.seen_from.place, STROLL * direction
            self._search = Search(Belief(place, velocity, building, self._context.camera.half_view))
        self._search.belief.look(building, self._pose, people, self._elapsed)

    def _next_phase(self) -> tuple[Phase, Array] | None:
        here, phase = self._pose.place, self.phase
        has_backed = math.dist(here, self._place) > ARRIVED
        if phase is Phase.BACKING_UP and self._is_held_up and not has_backed:
            return Phase.RETREATING, self._navigator.place_behind()
        if self._is_over():
            self._done.add(phase)
        elif phase in MANOEUVRES:
            return None
        if self._is_held_up and phase not in MANOEUVRES:
            return Phase.BACKING_UP, here
        if phase is Phase.FOLLOWING and (place := self._passing_place()) is not None:
            self._let_pass = self._time, self._navigator.way_back(making_room.REACH / 2)
            return Phase.MAKING_ROOM, place
        wanted = self._way_to_find_target()
        return None if wanted[0] is phase else wanted

    def _is_over(self) -> bool:
        reach, bearing = self._pose.polar(self._place)
        is_late = self._time - self._entered > LONGEST_MANOEUVRE
        match self.phase:
            case Phase.TURNING:
                return abs(bearing) < self._context.camera.half_view / 2 or is_late
            case Phase.TRAILING:
                is_barred = self._navigator.waited > LONGEST_MANOEUVRE / 2
                return reach < 2 * ARRIVED or is_barred or self._target.unseen > TRAIL_LASTS
            case Phase.BACKING_UP:
                return reach > VIEWING_DISTANCE or self._is_held_up or is_late
            case Phase.MAKING_ROOM | Phase.RETREATING:
                return reach < ARRIVED / 2 or self._is_held_up or is_late
        return False

    def _way_to_find_target(self) -> tuple[Phase, Array]:
        target, sightings, settings = self._target, self._sightings, self._settings
        if target.in_view:
            return Phase.FOLLOWING, target.place
        walked, direction = sightings.velocity.any(), self._passing()
        is_waiting = direction is None and not walked and target.unseen <= settings.wait
        if (candidate := self._candidates.current) and not is_waiting:
            return Phase.INSPECTING, candidate.place
        if direction is not None:
            phase = Phase.SEARCHING if Phase.TURNING in self._done else Phase.TURNING
            return phase, sightings.seen_from.place + 2 * direction
        if is_waiting or target.unseen <= settings.coast:
            return Phase.FOLLOWING, target.place
        trails = walked and Phase.TRAILING not in self._done
        if trails and self.phase is not Phase.TRAILING:
            return Phase.TRAILING, self._navigator.onwards(target.place, sightings.velocity)
        return Phase.TRAILING if trails else Phase.SEARCHING, target.place

    def _passing(self) -> Array | None:
        """The direction of a target who vanished while walking past the robot."""
        seen_at = self._time - self._target.unseen
        if self._let_pass and seen_at - self._let_pass[0] < LONGEST_MANOEUVRE / 3:
            way = self._let_pass[1] - self._sightings.seen_from.place
            if np.hypot(*way) > ARRIVED:
                return way / np.hypot(*way)
        return self._sightings.passing

    def _passing_place(self) -> Array | None:
        """Where to go, if the target comes back and cannot get past."""
        target, here = self._target, self._pose.place
        towards = here - target.place
        gap = np.hypot(*towards)
        is_coming = gap < COMING_WITHIN and self._sightings.velocity @ towards > STANDING * gap
        is_stuck = self._sightings.stays_near
        if not (target.in_view and (is_coming or is_stuck) and self._is_due(RETHINK_PERIOD / 2)):
            return None
        bounds = np.array([here - making_room.REACH, here + making_room.REACH])
        planner = self._navigator.planner(bounds, target.place)
        ways = planner, here, target.place, self._navigator.own_trail.places
        place = (
            making_room.passing_place(*ways)
            if is_stuck or making_room.is_in_the_way(*ways)
            else here
        )
        return place if math.dist(place, here) > ARRIVED else None

    def _is_due(self, period: float) -> bool:
        if is_due := self._time - self._chosen >= period:
            self._chosen = self._time
        return is_due

    def _act(self) -> Velocity:
        match self.phase:
            case Phase.FOLLOWING:
                return self._follow()
            case Phase.TURNING:
                return self._turn_after_target()
            case Phase.SEARCHING:
                return self._look_for_target()
            case Phase.INSPECTING:
                return self._inspect()
            case Phase.BACKING_UP:
                return Velocity(-self._robot.max_reverse, 0.0)
        return self._drive_to(self._place)

    def _follow(self) -> Velocity:
        pose, target, navigator = self._pose, self._target, self._navigator
        last = target if target.in_view else self._sightings
        walking = last.velocity
        place = last.place + walking * min(target.unseen, self._settings.coast)
        reach = math.dist(pose.place, place)
        self._lane.update(target, navigator.building, pose.place, self._robot, self._elapsed)
        goal = place + self._lane.offset
        # Near enough to a target that is not going away, it is only a matter of facing it.
        if reach + walking @ (place - pose.place) / max(reach, 0.1) > target.distance + 0.2:
            route = navigator.route(goal, place)
        else:
            route = navigator.forget_route()._replace(aim=goal)
        # Turning its back loses them, so first it waits to see whether the way opens.
        turns_away = abs(wrapped(pose.polar(route.aim)[1] - pose.polar(place)[1])) > TURNS_AWAY
        self._hesitated = (self._hesitated + self._elapsed) * turns_away
        if turns_away and self._hesitated < self._settings.wait:
            return face(pose.polar(place)[1], self._robot)
        return pursue(pose, route._replace(length=reach), walking, target.distance, self._robot)

    def _turn_after_target(self) -> Velocity:
        """Round the side on which they passed, so that they come back into view."""
        bearing = self._pose.polar(self._place)[1]
        left = self._sightings.seen_from.polar(self._target.place)[1]
        if abs(bearing) > math.pi / 2 and Phase.MAKING_ROOM not in self._done:
            bearing = math.copysign(bearing, left)
        return face(bearing, self._robot)

    def _inspect(self) -> Velocity:
        """It comes nearer only as far as it can keep them in view."""
        pose, person = self._pose, self._candidates.current
        assert person
        reach, bearing = pose.polar(person.place)
        route = self._navigator.route(person.place, person.place)
        aside = abs(wrapped(pose.polar(route.aim)[1] - bearing))
        if reach > INSPECT_FROM and aside < self._context.camera.half_view / 2:
            return pursue(pose, route._replace(length=reach), STILL, INSPECT_FROM, self._robot)
        self._navigator.forget_route()
        return face(bearing, self._robot)

    def _drive_to(self, place: Array) -> Velocity:
        pace = -ARRIVED if self.phase in MANOEUVRES else -2 * ARRIVED
        return pursue(self._pose, self._navigator.route(place), STILL, pace, self._robot)

    def _look_for_target(self) -> Velocity:
        search, pose = self._search, self._pose
        assert search
        if self._is_due(RETHINK_PERIOD):
            search.choose(self._navigator.planner(search.belief.bounds), pose, self._target.unseen)
        assert search.viewpoint
        if not search.has_arrived(pose):
            return self._drive_to(search.viewpoint.place)
        self._navigator.forget_route()
        return face(wrapped(search.viewpoint.heading - pose.yaw), self._robot)
