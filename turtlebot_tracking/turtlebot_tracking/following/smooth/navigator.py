"""From a goal to a velocity: the map, the route, and whether to drive at all."""

import math
from collections.abc import Sequence

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.controller import BODY, ControllerContext, Person, Target
from turtlebot_tracking.following.smooth import goal_selection, optimizer, planner
from turtlebot_tracking.following.smooth.blind_spot import BlindSpot, glance
from turtlebot_tracking.following.smooth.critics import speed_among
from turtlebot_tracking.following.smooth.goal_selection import HEADING_CELLS, Goal
from turtlebot_tracking.following.smooth.optimizer import Limits, Pace, Situation
from turtlebot_tracking.following.smooth.planner import Route, Terrain
from turtlebot_tracking.following.smooth.prediction import TARGET, Predictions
from turtlebot_tracking.following.smooth.progress_checker import ProgressChecker
from turtlebot_tracking.following.smooth.settings import Settings, changed, numbers
from turtlebot_tracking.following.smooth.static_map import (
    CELL,
    OCCUPIED,
    StaticMap,
    with_presumed_walls,
)
from turtlebot_tracking.following.smooth.turning import TURN_STEP, TurningRoom
from turtlebot_tracking.following.smooth.visibility import View, cell_at
from turtlebot_tracking.robot_model import CREEP
from turtlebot_tracking.safety.clearance import stoppable

ARRIVED = 2 * CELL
NEGLIGIBLE = 0.03  # m/s
ROUTE_SHARE = 0.9  # of a route's length that counts as the distance to a walker
VIEW_GIVEN_UP = 2.5  # half views between the route and the focus, from which the focus is let go
CROWD_RELUCTANCE = 4.0  # to move for a better place beside a stranger; resting gives 1
CARELESS = 0.3  # the care below which it no longer presumes walls


class Navigator:
    def __init__(self, settings: Settings, context: ControllerContext) -> None:
        self.retune(settings, context)
        self.static_map, self.people, self.progress = StaticMap(), Predictions(), ProgressChecker()
        self.pose, self._moving, self._heading = Pose(), Velocity(), 0.0
        self.route: Route | None = None
        self._blind_spot = BlindSpot()
        self._terrain: Terrain | None = None
        self._closed_at, self._overdue = math.inf, 0.0
        self._planned, self._is_new = 0.0, True  # s ago
        self.is_resting, self._is_glancing, self._last_path = True, False, np.zeros((0, 2))

    def retune(self, settings: Settings, context: ControllerContext) -> None:
        self.settings = numbers(settings)
        self.robot, self._has_laser = context.robot, context.scan.enabled
        self.view = View.of(context.camera)
        self._limits = Limits.of(context.robot)
        self.width = context.robot.half_width + settings.margin
        self.closeness = self.width + BODY + settings.personal_space

    def update(
        self, pose: Pose, costmap: Grid, target: Target, tracks: Sequence[Person], dt: float
    ) -> None:
        s, people = self.settings, self.people
        if dt and not self._is_new:
            moved = self.pose.to_local(pose.place)[0], wrapped(pose.yaw - self.pose.yaw)
            self._moving = Velocity(*(float(part / dt) for part in moved))
        self.pose, self.costmap, self._is_new = pose, costmap, False
        self._sight = np.array([pose.place, target.place] * target.in_view)
        self._blind_spot.update(pose, s, dt)
        people.update(tracks, target, pose, self.view, s, dt)
        known, gain = (people.places(), people.places(within=0)), OCCUPIED * dt / s.mapping_time
        self.static_map.update(costmap, pose, self.view, *known, gain)
        strangers = people.places(without=TARGET)
        self.close = [at for at in strangers if math.dist(at, pose[:2]) < self.closeness]
        state = {"has_way": not self.is_resting, "is_crowded": bool(self.close)}
        nose = pose.to_world(np.array([self.robot.swing, 0.0]))  # corners turn at a creep
        self.progress.update(nose, dt, self._moving.angular, **state)
        self._planned += dt
        if self._planned >= s.plan_period:
            self._terrain, self.route, self._planned = None, None, 0.0

    def start(self, *, afresh: bool) -> None:
        """For a new goal. If `afresh`, it sets out even for a short way, and forgets its stall."""
        self.route = None
        if afresh:
            self.is_resting = False
            self.progress.restart()
            self.progress.stalled = 0.0

    @property
    def terrain(self) -> Terrain:
        if self._terrain is None:
            around = self.static_map.around(self.pose.place)
            people = self.people.split(self.settings.settling)
            robot = self.robot, self.view, self.settings, self.progress.delayed
            self._terrain = planner.terrain_of(around, self.costmap, self.pose, people, *robot)
        return self._terrain

    @property
    def speed(self) -> float:
        return max(self._moving.linear, 0.0)

    @property
    def is_backing(self) -> bool:
        return self._moving.linear < -NEGLIGIBLE / 3

    @property
    def is_shut_in(self) -> bool:
        """Whether it waits where it can see what closes the route."""
        return self.settings.viewing_distance / 2 < self._closed_at < math.inf

    @property
    def standing(self) -> Array:
        """The places of the strangers who stand."""
        return self.people.places(without=TARGET, stood=self.settings.settling)

    def _plan(self, goal: Goal) -> Route:
        """A walker is chased. For somebody who stands there are many places to stop."""
        s, terrain = self.settings, self.terrain
        goal = goal if goal.stands else goal._replace(distance=0.0)
        if self.is_resting:  # somebody half hidden may be waiting for a robot that they cannot see
            self._overdue = max(self.progress.standing - 2 * s.yield_after, 0.0)
        self._overdue = min(self._overdue, s.yield_after) * goal.stands
        s = changed(s, hidden_cost=s.hidden_cost * (1 + self._overdue))
        standing = self.standing
        endings = goal_selection.endings(terrain, goal, standing, self.width, s)
        route = planner.route_to(
            terrain, endings, self.pose, self.width, self._last_path, self._sight, s
        )
        self._last_path, self._closed_at = route.path, route.closed_at
        if goal.distance and self._had_better_stay(goal, route, standing, s):
            return route._replace(path=route.path[:1], length=0.0)
        return route

    def _had_better_stay(self, goal: Goal, route: Route, standing: Array, s: Settings) -> bool:
        """Near somebody who stands, a better place must be worth the turn and the new start."""
        here, terrain = self.pose[:2], self.terrain
        beyond = math.dist(goal.place, here) - goal.distance
        if beyond >= s.tolerance:
            return False
        if beyond < -s.tolerance and self._sight.size:
            return True  # it backs away or yields, in place of turning its back on them
        staying = goal_selection.standing_cost(terrain, goal, standing, *here, self.width, s)
        turn = abs(self.pose.polar(route.at(HEADING_CELLS * CELL))[1]) * (route.length > CELL)
        turning = 4 * s.heading_weight * turn  # away, and back again
        going = route.times[cell_at(terrain.building, *here)] + turning
        crowded = CROWD_RELUCTANCE * bool(self.close)
        reluctance = self.is_resting + 2 * self.progress.delayed + crowded
        return staying < going + s.distance_cost * s.slack * reluctance

    def _pace(self, goal: Goal, route: Route) -> Pace:
        s, offset = self.settings, goal.place - self.pose.place
        reach, most = math.hypot(*offset), self.robot.max_speed
        if route.closed_at < math.inf:
            room = route.closed_at - s.viewing_distance
            most = min(most, stoppable(room, self.robot.braking / 2))
        if goal.stands:
            left = route.length + s.slack * (route.length > 0)
            # A place that is nearly reached is not worth a struggle, or a new start.
            is_spent = self.is_resting or self.progress.stalled > s.impatience
            is_there = not goal.distance and reach < (s.tolerance if is_spent else ARRIVED)
            return Pace(0.0, left * (not is_there), most, route.length)
        left = max(reach, ROUTE_SHARE * route.length) - goal.distance
        away = float(goal.velocity @ offset) / max(reach, CELL)
        return Pace(away, left - min(max(left, -s.slack), s.slack), most, route.length)

    def drive(self, goal: Goal) -> Velocity:
        speed, angle = self._steer(goal)
        if self.robot.swing and speed < CREEP / 2:
            costmap = self._with_walls(self.settings.wall_reach)
            angle, drives = TurningRoom(self.robot, costmap, self.pose).towards(angle)
            if drives:
                self.is_resting = False
                speed = self.speed_straight_on() * (abs(angle) < TURN_STEP)
        return Velocity(speed, self._turn_by(angle) + self._panning(goal) * self.is_resting)

    def _with_walls(self, reach: float) -> Grid:
        return with_presumed_walls(self.costmap, self.terrain.building, self.pose, self.view, reach)

    def speed_straight_on(self) -> float:
        """From rest, and among the people whom it knows of."""
        robot, people = self.robot, self.people.table()
        body = robot.outer_radius, robot.half_width
        return min(robot.scanned_speed, speed_among(people, *self.pose, 0.0, *body, self.settings))

    def _steer(self, goal: Goal) -> tuple[float, float]:
        """The speed, and the angle to turn by."""
        s, pose = self.settings, self.pose
        route = self.route = self.route or self._plan(goal)
        pace = self._pace(goal, route)
        # The gap between the two keeps noise from rocking a robot at rest.
        least = CREEP if self.is_resting else NEGLIGIBLE
        self.is_resting = pace.away + s.closing * pace.left < least
        if self.is_resting:
            return self._attend(goal)
        if pace.most < min(3 * NEGLIGIBLE, self.robot.max_speed):
            return 0.0, pose.polar(self.blockage())[1]
        now = self._situation(goal, route, pace)
        way = optimizer.way_at(now.around.times, pose.x, pose.y)
        speed, self._heading = optimizer.choose(now, way, self._heading, s)
        if not self._has_laser:
            known = self._moving, self.terrain.building, self.robot, self.view, s
            if turn := self._blind_spot.turn_to_check(way, *known):
                return 0.0, turn
        angle = wrapped(self._heading - pose.yaw)
        is_held = speed < NEGLIGIBLE and (self._is_glancing or abs(angle) < s.first_turn)
        turn = glance(self.costmap, pose, self._heading, self.width, self.view) if is_held else 0.0
        self._is_glancing = bool(turn)
        return speed, turn or angle

    def _situation(self, goal: Goal, route: Route, pace: Pace) -> Situation:
        s, pose, view = self.settings, self.pose, self.view
        care = math.exp(-max(self.progress.stalled - s.impatience, 0) / s.impatience)
        costmap = self._with_walls(s.wall_reach * (care > CARELESS))
        people = self.people.table()
        around = optimizer.surroundings(route, costmap, pose, people, self.robot, view, s)
        if route.length > 0:  # it is no use clinging to a view that the route gives up
            onwards, focus = pose.polar(route.at(view.floor_from))[1], pose.polar(goal.focus)[1]
            apart = abs(wrapped(onwards - focus)) / view.half_angle
            kept = min(max(VIEW_GIVEN_UP - apart, 0.0), 1.0)
            goal = goal._replace(attention=goal.attention * kept)
        return Situation(pose, self._moving, goal, pace, around, self._limits, view, care)

    def _attend(self, goal: Goal) -> tuple[float, float]:
        """It faces the focus, and backs away from somebody too near if the guard lets it."""
        s, (reach, bearing) = self.settings, self.pose.polar(goal.focus)
        is_pressed = reach < goal.distance - 2 * s.slack
        is_aside = abs(bearing) > s.slack / max(reach, 1.0)
        return -self.robot.max_reverse * is_pressed, bearing * (is_aside or is_pressed)

    def _panning(self, goal: Goal) -> float:
        """The turn rate that keeps up with a focus that moves."""
        reach, bearing = self.pose.polar(goal.focus)
        across = Pose(yaw=self.pose.yaw + bearing).to_local(goal.velocity)[1]
        return float(across / max(reach, self.view.floor_from))

    def _turn_by(self, angle: float) -> float:
        """A rate from which the base can still stop at that angle."""
        most = stoppable(abs(angle), self.robot.turn_acceleration)
        return math.copysign(min(self.settings.turning * abs(angle), most), angle)

    def blockage(self) -> Array:
        """Where the route is closed, or else just ahead on it."""
        if self.route is None:
            return self.pose.to_world(np.array([self.width, 0.0]))
        closed_at = self.route.closed_at
        return self.route.at(closed_at + self.width / 2 if closed_at < math.inf else self.width)
