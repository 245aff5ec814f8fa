"""The default controller. It follows, searches, and makes room, one phase at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from tracking_util.settings import setting
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following import making_room
from turtlebot_tracking.following.absence import Absence
from turtlebot_tracking.following.belief import Belief
from turtlebot_tracking.following.bystanders import STANDING
from turtlebot_tracking.following.controller import DISTANCES, ControllerContext, Person, Target
from turtlebot_tracking.following.navigator import Navigator
from turtlebot_tracking.following.recovery import VIEWING_DISTANCE, Stall
from turtlebot_tracking.following.side import Lane
from turtlebot_tracking.following.sightings import Sightings
from turtlebot_tracking.following.steering import Goal, attend, turn_to
from turtlebot_tracking.robot_model import CREEP
from turtlebot_tracking.safety.clearance import stoppable, warm_up

RETHINK_PERIOD = 0.35  # s between two choices of a place to go to
RESPITE = 1.4  # s after making room, in which it sees what that has achieved
DETECTION = 0.2  # s from coming into view to being noticed
NEGLIGIBLE, WORTH_STARTING = 0.03, 0.2  # m/s; the gap keeps noise from rocking a robot at rest
ARRIVED = 0.13  # m
COMING = (1.1, 3.0)  # m between which a target who walks at the robot is given way to
INSPECT_FROM = 1.6  # m
SHOWS_AFTER, STEP_OUT = 4.0, 0.35  # s, and m
LONGEST_MANOEUVRE = 6.0  # s
SEARCH_STRIDE = 3  # cells of the map to one of those on which the search is planned
LAST_STEP, ATTENTION = (0.3, 0.55), (4.0, 0.5)  # m still to go, and a goal's attention there
STILL = np.zeros(2)


class Phase(Enum):
    FOLLOWING = auto()  # the target is in view, or was a moment ago
    SEARCHING = auto()
    INSPECTING = auto()  # somebody whom the tracker may yet recognise
    GIVING_WAY = auto()  # early, to a target who comes back
    MAKING_ROOM = auto()  # for somebody who is stuck
    CHECKING = auto()  # whether what holds the robot up, from beside its view, is still there
    BACKING_UP = auto()
    RETREATING = auto()  # forwards, where it may not reverse


MANOEUVRES = set(Phase) - {Phase.FOLLOWING, Phase.SEARCHING, Phase.INSPECTING}


def _watched(place: Array, velocity: Array, distance: float, robot: Array) -> Goal:
    """Somebody who stands is easily found again, but not worth turning from for the last step."""
    standing = np.interp(math.dist(place, robot) - distance, LAST_STEP, ATTENTION)
    return Goal(place, velocity, distance, 1.0 if velocity.any() else float(standing))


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
            "How long it waits for a standing target whom somebody hides",
            "s",
            (0, 30),
            live=True,
        )

    def __init__(self, settings: Settings, context: ControllerContext) -> None:
        self._settings, self._context, self._robot = settings, context, context.robot
        warm_up()
        self.reset()

    def reset(self) -> None:
        self._navigator = Navigator(self._context, self._settings.personal_space)
        self._sightings = Sightings()
        self._lane, self._stall, self._face_off = Lane(), Stall(), making_room.FaceOff()
        self._absence: Absence | None = None
        self._time, self._rethought, self._made_room = 0.0, -math.inf, -math.inf
        self._is_held_up, self._hidden_for = False, 0.0
        self._enter(Phase.FOLLOWING, STILL)

    def _enter(self, phase: Phase, place: Array) -> None:
        """`place` is where a manoeuvre ends, or where it began when backing up."""
        self.phase, self._place, self._entered = phase, place, self._time
        self._sought: Goal | None = None
        self._is_resting = False
        self._navigator.forget_route()

    def compute(
        self, target: Target, people: Sequence[Person], pose: Pose, costmap: Grid, dt: float
    ) -> Velocity:
        self._time, self._pose, self._target, self._elapsed = self._time + dt, pose, target, dt
        self._is_due = self._time - self._rethought >= RETHINK_PERIOD
        self._rethought = self._time if self._is_due else self._rethought
        navigator = self._navigator
        navigator.update(pose, costmap, target, people, dt)
        self._face_off.update(navigator.bystanders.people, pose.place, navigator.moving.linear, dt)
        self._note_sighting(people)
        if change := self._next_phase():
            self._enter(*change)
        velocity, wants_to_drive = self._act()
        self._is_held_up = self._stall.is_held_up(pose, wants_to_drive, dt)
        return velocity

    def _note_sighting(self, people: Sequence[Person]) -> None:
        target, sightings, pose = self._target, self._sightings, self._pose
        if target.in_view or not sightings:
            sightings.add(self._time - target.unseen, target, pose)
        if target.in_view:
            self._absence = None
            return
        if self._absence is None:
            is_let_past = self.phase is Phase.MAKING_ROOM
            course = sightings.course(self._navigator.own_trail.places, is_let_past=is_let_past)
            self._absence = Absence(
                Belief(sightings.place, *course, self._context.camera.half_view)
            )
        self._absence.update(people, pose.yaw, self._elapsed)
        if self._is_due or not self._absence.search.belief.looks:
            self._absence.conclude_look(self._navigator.building, pose, people)

    @property
    def _candidate(self) -> Person | None:
        return self._absence.candidates.current if self._absence else None

    def _next_phase(self) -> tuple[Phase, Array] | None:
        here, phase = self._pose.place, self.phase
        has_backed = math.dist(here, self._place) > ARRIVED
        if phase is Phase.BACKING_UP and self._is_held_up and not has_backed:
            return Phase.RETREATING, self._navigator.place_behind()
        if phase in MANOEUVRES and not self._is_over():
            return None
        if self._is_held_up and phase not in MANOEUVRES:
            mark = self._navigator.unchecked_mark()
            return (Phase.BACKING_UP, here) if mark is None else (Phase.CHECKING, mark)
        if phase in (Phase.GIVING_WAY, Phase.MAKING_ROOM):
            self._made_room = self._time
        if self._is_due and self._time - self._made_room > RESPITE and (room := self._make_room()):
            return room
        wanted = self._way_to_find_target()
        return None if wanted is phase else (wanted, here)

    def _is_over(self) -> bool:
        if self._is_held_up or self._time - self._entered > LONGEST_MANOEUVRE:
            return True
        if self.phase is Phase.CHECKING:
            return abs(self._pose.polar(self._place)[1]) < self._context.camera.half_view / 2
        is_near = math.dist(self._pose.place, self._place) < ARRIVED
        if self.phase is Phase.BACKING_UP:
            return not is_near and self._navigator.room_ahead() > VIEWING_DISTANCE
        return is_near or (self.phase is Phase.GIVING_WAY and not self._is_coming())

    def _way_to_find_target(self) -> Phase:
        target, settings = self._target, self._settings
        if target.in_view:
            return Phase.FOLLOWING
        if self._candidate:
            return Phase.INSPECTING
        is_awaited = (
            self.phase is Phase.FOLLOWING
            and not self._sightings.velocity.any()
            and self._navigator.bystanders.screens(target.place, self._pose)
        )
        is_recent = target.unseen <= (settings.wait if is_awaited else settings.coast)
        return Phase.FOLLOWING if is_recent else Phase.SEARCHING

    def _is_coming(self) -> bool:
        """Whether the target walks at the robot, and there is still time to move."""
        velocity = self._sightings.velocity
        towards = self._pose.place - self._sightings.place - velocity * self._target.unseen
        gap = np.hypot(*towards)
        return bool(
            COMING[0] < gap < COMING[1] and velocity @ towards > 0.75 * gap * np.hypot(*velocity)
        )

    def _make_room(self) -> tuple[Phase, Array] | None:
        """For the target if they come back or stay too near, and for anybody who is stuck."""
        target, navigator, here = self._target, self._navigator, self._pose.place
        is_pressed = target.in_view and self._sightings.stays_near
        stuck = target.place if is_pressed else self._face_off.opponent
        if stuck is None and self._absence and target.unseen > making_room.STUCK_AFTER:
            stuck = self._absence.search.beside
        if stuck is None and not (target.in_view and self._is_coming()):
            return None
        person, came_by = target.place if stuck is None else stuck, navigator.own_trail.places
        bounds = np.array([here - making_room.REACH, here + making_room.REACH])
        planner = navigator.planner(bounds, also=[person])
        if not (is_pressed or making_room.is_in_the_way(planner, here, person, came_by)):
            return None
        place = making_room.passing_place(planner, self._pose, person, came_by)
        phase = Phase.GIVING_WAY if stuck is None else Phase.MAKING_ROOM
        return (phase, place) if math.dist(place, here) > ARRIVED else None

    def _act(self) -> tuple[Velocity, bool]:
        """Also whether the robot should be getting somewhere."""
        if self.phase is Phase.BACKING_UP:
            return Velocity(-self._robot.max_reverse, 0.0), True
        if self.phase is Phase.CHECKING:
            return Velocity(0.0, turn_to(self._pose.polar(self._place)[1], self._robot)), True
        goal, pose, navigator = self._goal(), self._pose, self._navigator
        speed = float(goal.speed(np.array(complex(*pose.place)), complex(*goal.place)))
        self._is_resting = speed < (WORTH_STARTING if self._is_resting else NEGLIGIBLE)
        if self._is_resting:
            navigator.forget_route()
            return self._scanning(attend(pose, goal, speed, self._robot)), False
        velocity = self._scanning(navigator.drive(goal, waits=self.phase not in MANOEUVRES))
        if velocity.linear > NEGLIGIBLE:
            return velocity, True
        is_urgent = speed > CREEP and not navigator.is_yielding
        return velocity, is_urgent and navigator.room_ahead() < 0.9 * VIEWING_DISTANCE

    def _scanning(self, velocity: Velocity) -> Velocity:
        """In a search it turns no faster than lets it stop with whoever it finds still in view."""
        if self.phase is not Phase.SEARCHING:
            return velocity
        view = 1.6 * self._context.camera.half_view
        most = stoppable(view, self._robot.turn_acceleration, self._robot.latency + DETECTION)
        return velocity._replace(angular=min(max(velocity.angular, -most), most))

    def _goal(self) -> Goal:
        match self.phase:
            case Phase.FOLLOWING:
                return self._behind_target()
            case Phase.INSPECTING if person := self._candidate:
                distance = max(INSPECT_FROM, self._target.distance)
                return _watched(person.place, person.velocity, distance, self._pose.place)
            case Phase.SEARCHING if self._absence:
                search = self._absence.search
                if self._sought is None or self._is_due:
                    planner = self._navigator.planner(search.belief.bounds, SEARCH_STRIDE)
                    self._sought = search.goal(planner, self._pose, self._navigator.building)
                return self._sought
        return Goal(self._place, STILL, -ARRIVED)

    def _must_show_itself(self, place: Array) -> bool:
        """Somebody who waits half behind a corner may not see the robot."""
        if self._sightings.velocity.any():
            self._hidden_for = 0.0
        elif self._is_due and self._navigator.is_half_hidden(place):
            self._hidden_for += RETHINK_PERIOD
        return self._hidden_for > SHOWS_AFTER

    def _behind_target(self) -> Goal:
        here, target = self._pose.place, self._target
        last = target if target.in_view else self._sightings
        velocity = last.velocity * (np.hypot(*last.velocity) > STANDING / 3)
        place = last.place + velocity * min(target.unseen, self._settings.coast)
        self._lane.update(target, self._navigator.building, here, self._robot, self._elapsed)
        if self._must_show_itself(place):
            distance = self._lane.behind(max(target.distance - STEP_OUT, DISTANCES[0]))
            return Goal(place + self._lane.offset, velocity, distance, min(ATTENTION))
        distance = self._lane.behind(target.distance)
        return _watched(place + self._lane.offset, velocity, distance, here)
