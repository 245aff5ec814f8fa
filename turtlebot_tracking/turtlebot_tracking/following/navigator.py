"""What the robot knows of its surroundings, and its current route through them."""

import math
from collections.abc import Sequence

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.building_map import BuildingMap, Trail
from turtlebot_tracking.following.bystanders import Bystanders, is_standing
from turtlebot_tracking.following.controller import ControllerContext, Person, Target
from turtlebot_tracking.following.planner import Planner, Route, Scene
from turtlebot_tracking.following.recovery import VIEWING_DISTANCE
from turtlebot_tracking.following.steering import MARGIN, clear_aim

PLAN_PERIOD, WHOLE_MAP_PERIOD = 0.15, 0.55  # s
COMPANY = 0.9  # m
HORIZON = 8.0  # m; a farther goal is approached in stages
STEP = 0.7  # m
DETOUR = 1.6  # m round the robot and its goal in which a way is looked for first


class Navigator:
    def __init__(self, context: ControllerContext, personal_space: float) -> None:
        self._half_width, self._personal_space = context.robot.half_width, personal_space
        self._map: BuildingMap | None = None
        self._bystanders, self._trail, self.own_trail = Bystanders(context), Trail(12.0), Trail(4.0)
        self._pose = Pose()
        self.waited = 0.0  # s for the way to open
        self.forget_route()

    def forget_route(self) -> Route:
        self._route, self._plan_in = Route(np.zeros(2), 0.0, direct=True), 0.0
        return self._route

    def update(
        self, pose: Pose, costmap: Grid, target: Target, people: Sequence[Person], elapsed: float
    ) -> None:
        self._map = self._map or BuildingMap(costmap, pose.place)
        self._map.update(costmap, pose.place)
        driven = math.dist(pose.place, self._pose.place)
        self._route = self._route._replace(free=self._route.free - driven)
        self._pose, self._elapsed, self.building = pose, elapsed, self._map.grid
        self._plan_in -= elapsed
        self._bystanders.update(people, pose, elapsed)
        if target.in_view:
            self._bystanders.forget_at(target.place)
        self._trail.add(target.place)
        self.own_trail.add(pose.place)

    def planner(self, bounds: Array, target: Array | None = None) -> Planner:
        """`target` is where the target is, if that is known."""
        here, people = self._pose.place, self._bystanders.people
        walkers = [person.place for person in people if person.is_seen and not is_standing(person)]
        walkers += [] if target is None else [target]
        lanes, space = self._bystanders.lanes(here), self._personal_space
        if target is not None:  # it stops short of those beside the target
            lanes = [lane for lane in lanes if np.hypot(*(lane - target).T).max() > COMPANY]
        scene = Scene(here, self._pose.yaw, self._trail.places, walkers, lanes, space, self.waited)
        return Planner(self.building.window(*bounds), scene, self._width)

    @property
    def _width(self) -> float:
        return self._half_width + MARGIN + self.building.resolution / 2

    def route(self, goal: Array, target: Array | None = None) -> Route:
        """Near the straight line, and on the whole map if there is no way there."""
        assert self._map
        offset = goal - self._pose.place
        goal = self._pose.place + offset * HORIZON / max(np.hypot(*offset), HORIZON)
        if self._plan_in <= 0:
            ends, self._plan_in = np.array([self._pose.place, goal]), PLAN_PERIOD
            near = np.array([ends.min(0) - DETOUR, ends.max(0) + DETOUR])
            self._route = self.planner(near, target).route(goal)
            if self._route.is_shut:
                ends, self._plan_in = np.vstack([near, self._map.bounds()]), WHOLE_MAP_PERIOD
                whole = self.planner(np.array([ends.min(0), ends.max(0)]), target).route(goal)
                self._route = self._route if whole.is_shut else whole
        route = self._route
        if route.direct:
            route = route._replace(aim=goal, length=math.dist(self._pose.place, goal))
        return route._replace(aim=clear_aim(self._pose, route.aim, self.building, self._width))

    def speed_limit(self, wanted: float) -> float:
        """Called once for each update, since it also counts the time spent waiting."""
        allowed = self._bystanders.speed_limit(self._pose, wanted, self._personal_space)
        is_waiting = math.isfinite(self._route.free) and allowed < 0.05
        self.waited = max(self.waited + self._elapsed * (1 if is_waiting else -0.5), 0.0)
        return allowed

    @property
    def is_too_near_to_see(self) -> bool:
        """Whether what closes the way lies in the camera's blind zone."""
        return self._route.free < 0.7 * VIEWING_DISTANCE

    def onwards(self, place: Array, velocity: Array) -> Array:
        """A step further from where somebody vanished, unless something is in the way."""
        planner = self.planner(np.array([place - DETOUR, place + DETOUR]), place)
        line = np.linspace(place, place + STEP * velocity / np.hypot(*velocity), 10)
        columns, rows = planner.cell(line).T
        has_room = planner.room[rows, columns] > planner.width
        return line[max(np.logical_and.accumulate(has_room).sum() - 1, 0)]

    def place_behind(self) -> Array:
        """The nearest known floor from which the camera could see what is ahead now."""
        here = self._pose.place
        planner = self.planner(np.array([here - DETOUR, here + DETOUR]))
        is_behind = self._pose.to_local(planner.coarse_places())[..., 0] < -VIEWING_DISTANCE
        return planner.best_stop(np.where(is_behind, 0.0, np.inf))

    def way_back(self, distance: float) -> Array:
        """The latest place on its own trail that is at least that far away; here if none is."""
        places, here = self.own_trail.places, self._pose.place
        return np.vstack([here, places[np.hypot(*(places - here).T) > distance]])[-1]
