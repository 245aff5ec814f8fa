"""People who find their own way, and avoid each other and the robot by ORCA (van den Berg 2011)."""

import math
from collections.abc import Sequence

import numpy as np
import pyrvo
import shapely

from tracking_simulation.people.habits import Habits
from tracking_simulation.people.walkers import BODY, RobotState, Walker
from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.floor_plan import FloorPlan
from tracking_simulation.worlds.furniture import Block
from tracking_simulation.worlds.maps import RAGGED
from tracking_simulation.worlds.scenario import Route, Scenario
from tracking_util.arrays import Array
from tracking_util.compiled import compiled

ACCELERATION = 1.5  # m/s²
LOOK_AHEAD = 0.5  # m along the path
STALLED = 0.15  # m/s
RETHINK_AFTER, TURN_BACK_AFTER = 0.6, 3.0  # s of being held up
GREETING = 2.0  # s for which somebody who has come back for the robot stands before it
ORCA = {"neighbours_within": 4.0, "neighbours": 10, "horizon": 1.5, "obstacle_horizon": 0.4}
FASTEST = 2.0  # m/s
MOST_OUTLINES = 1000


@compiled
def _progress(path: Array, place: Array) -> tuple[int, int]:
    """The indices of the nearest of the next places on a path, and of the one to walk towards."""
    gaps = np.hypot(path[:15, 0] - place[0], path[:15, 1] - place[1])
    nearest = int(gaps.argmin())
    for index in range(nearest, len(gaps)):
        if gaps[index] > LOOK_AHEAD:
            return nearest, index
    return nearest, min(nearest + 14, len(path) - 1)


class Pedestrian(Walker):
    def __init__(self, route: Route, plan: FloorPlan, *, is_target: bool) -> None:
        super().__init__(route)
        self._plan, self._is_target = plan, is_target
        self._path: Array | None = None
        self._held_up = self._robot_unseen = 0.0
        self._waited: float | None = None  # s for the robot
        self._turned_back, self._wish = False, np.zeros(2)

    def wish(self, target_reached: int, robot: Array | None, others: list[Array]) -> Array:
        """The velocity that they would walk at if nobody were in the way."""
        habits, wanted = self._route.habits, np.zeros(2)
        if habits and robot is not None:
            self._watch(robot, habits)
        if self._wait > 0:
            self._wait -= FRAME_PERIOD
        elif self._waited is not None:
            if habits and robot is not None and self._waited > habits.returns_after:
                wanted = self._back_to(robot, others)
        elif not (self.finished or target_reached < self._route.starts_at_waypoint):
            wanted = self._along_route(others)
        change, most = wanted - self._wish, ACCELERATION * FRAME_PERIOD
        self._wish = self._wish + change * most / max(math.hypot(*change), most)
        return self._wish

    def _watch(self, robot: Array, habits: Habits) -> None:
        gap, in_sight = math.dist(robot, self.place), self._plan.sees(robot, self.place)
        self._robot_unseen = 0.0 if in_sight else self._robot_unseen + FRAME_PERIOD
        if gap > habits.far_behind or self._robot_unseen > habits.unseen_for:
            self._waited = self._waited or 0.0
        elif in_sight and gap < habits.caught_up and self._waited is not None:
            if self._waited > habits.returns_after:
                self._path, self._wait = None, GREETING
            self._waited = None
        if self._waited is not None:
            self._waited += FRAME_PERIOD
            if not self.velocity.any():
                self._turn_towards(math.atan2(*(robot - self.place)[::-1]))

    def _back_to(self, robot: Array, others: list[Array]) -> Array:
        if self._path is not None and math.dist(self._path[-1], robot) > 1:
            self._path = None
        speed = self._route.waypoints[min(self.reached + 1, len(self._route.waypoints) - 1)].speed
        self._note_progress(speed)
        return self._towards(robot, speed, others)

    def _note_progress(self, speed: float) -> None:
        is_slow = math.hypot(*self.velocity) < min(STALLED, speed / 2)
        self._held_up = self._held_up + FRAME_PERIOD if is_slow else 0.0

    def _along_route(self, others: list[Array]) -> Array:
        goal = self._route.waypoints[self.reached + 1]
        self._note_progress(goal.speed)
        if self._held_up > TURN_BACK_AFTER and not self._is_target:
            self._turned_back, self._held_up, self._path = not self._turned_back, 0.0, None
        end = self._route.waypoints[self.reached].at if self._turned_back else goal.at
        left = math.dist(self.place, end)
        if left < 0.12 or (self._held_up > RETHINK_AFTER and left < 0.8):
            if not self._turned_back:
                self.reached, self._wait = self.reached + 1, goal.wait
            self._path, self._turned_back, self._held_up = None, False, 0.0
            return np.zeros(2)
        return self._towards(end, min(goal.speed, math.sqrt(ACCELERATION * left)), others)

    def _towards(self, end: Array, speed: float, others: list[Array]) -> Array:
        rethinks = self._held_up > RETHINK_AFTER and round(self._held_up / FRAME_PERIOD) % 10 == 7
        if self._path is None or rethinks or self._plan.clearance(self.place, self._path[0]) < 0.1:
            self._path = self._plan.path(self.place, end, others if rethinks else ())
        nearest, ahead = _progress(self._path, self.place)
        self._path, aim = self._path[nearest:], self._path[ahead] - self.place
        return speed * aim / max(math.hypot(*aim), 1e-6)

    def move(self, velocity: Array) -> None:
        self.velocity, self.place = velocity, self.place + velocity * FRAME_PERIOD
        self._walked += math.hypot(*velocity) * FRAME_PERIOD
        if math.hypot(*velocity) > STALLED:
            self._turn_towards(math.atan2(*velocity[::-1]))


def _outlines(blocks: Sequence[Block]) -> list[Array]:
    """Very many are merged, since ORCA's set-up takes the square of their number.

    Walls that cross then enclose many holes in which nobody can stand.
    """
    outlines = [block.outline() for block in blocks]
    if len(outlines) <= MOST_OUTLINES:
        return outlines
    merged = shapely.union_all(shapely.polygons(outlines)).simplify(RAGGED)
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(merged)))
    is_tiny_hole = ~shapely.is_ccw(rings) & (shapely.area(shapely.polygons(rings)) < 4 * BODY**2)
    return [shapely.get_coordinates(ring)[:-1] for ring in rings[~is_tiny_hole]]


class AvoidingCrowd:
    """Someone who stands does not step aside, so the robot gets no help from them."""

    def __init__(self, scenario: Scenario) -> None:
        plan = FloorPlan(scenario.room, scenario.obstacles)
        self.walkers = [
            Pedestrian(route, plan, is_target=not index)
            for index, route in enumerate(scenario.routes)
        ]
        self._orca = orca = pyrvo.RVOSimulator()
        orca.set_time_step(FRAME_PERIOD)
        for walker in self.walkers:
            orca.add_agent(walker.place.tolist(), *ORCA.values(), BODY + 0.03, FASTEST)
        radius = scenario.hardware.base.outer_radius + 0.12
        self._robot = orca.add_agent((1e3, 1e3), *ORCA.values(), radius, FASTEST)
        for outline in _outlines(scenario.obstacles):
            orca.add_obstacle(outline.tolist())
        orca.process_obstacles()

    def step(self, robot: RobotState | None) -> None:
        orca, walkers = self._orca, self.walkers
        if robot:
            orca.set_agent_position(self._robot, robot.pose.place.tolist())
            orca.set_agent_velocity(self._robot, robot.on_floor.tolist())
        wishes = []
        for index, walker in enumerate(walkers):
            others = [other.place for other in walkers if other is not walker and other.present]
            others += [robot.pose.place] if robot else []
            wishes.append(walker.wish(walkers[0].reached, robot and robot.pose.place, others))
            orca.set_agent_position(index, walker.place.tolist() if walker.present else (1e3, 0))
            orca.set_agent_velocity(index, walker.velocity.tolist())
            orca.set_agent_pref_velocity(index, wishes[-1].tolist())
            orca.set_agent_max_speed(index, min(1.2 * math.hypot(*wishes[-1]), FASTEST))
        orca.do_step()
        for index, (walker, wish) in enumerate(zip(walkers, wishes, strict=True)):
            walker.move(np.array(orca.get_agent_velocity(index).to_tuple()) * wish.any())
