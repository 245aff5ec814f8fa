"""People who find their own way, and avoid each other and the robot by ORCA (van den Berg 2011)."""

import math

import numpy as np
import pyrvo

from tracking_simulation.floor_plan import FloorPlan
from tracking_simulation.scenario import Route, Scenario
from tracking_simulation.turtlebot import FRAME_PERIOD, RADIUS
from tracking_simulation.walkers import BODY, RobotState, Walker
from tracking_util.arrays import Array

ACCELERATION = 1.5  # m/s²
LOOK_AHEAD = 0.5  # m along the path
STALLED = 0.15  # m/s
RETHINK_AFTER, TURN_BACK_AFTER = 0.6, 3.0  # s of being held up
# A user waits once the robot is this far or this long out of sight, until it has caught up.
FAR_BEHIND, UNSEEN_FOR, CAUGHT_UP = 4.0, 3.0, 2.5
ORCA = {"neighbours_within": 4.0, "neighbours": 10, "horizon": 1.5, "obstacle_horizon": 0.4}
FASTEST = 2.0  # m/s


class Pedestrian(Walker):
    def __init__(self, route: Route, plan: FloorPlan, *, is_target: bool) -> None:
        super().__init__(route)
        self._plan, self._is_target = plan, is_target
        self._path: Array | None = None
        self._held_up = self._robot_unseen = 0.0
        self._waits_for_robot, self._turned_back = False, False
        self.velocity, self._wish = np.zeros(2), np.zeros(2)

    def wish(self, target_reached: int, robot: Array | None, others: list[Array]) -> Array:
        """The velocity that they would walk at if nobody were in the way."""
        if self._route.waits and robot is not None:
            self._watch(robot)
        wanted = np.zeros(2)
        if self._wait > 0:
            self._wait -= FRAME_PERIOD
        elif not (
            self.finished
            or self._waits_for_robot
            or target_reached < self._route.starts_at_waypoint
        ):
            wanted = self._along_path(others)
        change, most = wanted - self._wish, ACCELERATION * FRAME_PERIOD
        self._wish = self._wish + change * most / max(np.hypot(*change), most)
        return self._wish

    def _watch(self, robot: Array) -> None:
        gap, in_sight = math.dist(robot, self.place), self._plan.sees(robot, self.place)
        self._robot_unseen = 0.0 if in_sight else self._robot_unseen + FRAME_PERIOD
        if gap > FAR_BEHIND or self._robot_unseen > UNSEEN_FOR:
            self._waits_for_robot = True
        elif in_sight and gap < CAUGHT_UP:
            self._waits_for_robot = False
        if self._waits_for_robot and not self.velocity.any():
            self._turn_towards(math.atan2(*(robot - self.place)[::-1]))

    def _along_path(self, others: list[Array]) -> Array:
        goal = self._route.waypoints[self.reached + 1]
        is_slow = np.hypot(*self.velocity) < min(STALLED, goal.speed / 2)
        self._held_up = self._held_up + FRAME_PERIOD if is_slow else 0.0
        if self._held_up > TURN_BACK_AFTER and not self._is_target:
            self._turned_back, self._held_up, self._path = not self._turned_back, 0.0, None
        end = self._route.waypoints[self.reached].at if self._turned_back else goal.at
        left, is_held_up = math.dist(self.place, end), self._held_up > RETHINK_AFTER
        if left < 0.12 or (is_held_up and left < 0.8):
            if not self._turned_back:
                self.reached, self._wait = self.reached + 1, goal.wait
            self._path, self._turned_back, self._held_up = None, False, 0.0
            return np.zeros(2)
        rethinks = is_held_up and round(self._held_up / FRAME_PERIOD) % 10 == 7
        if self._path is None or rethinks or self._plan.clearance(self.place, self._path[0]) < 0.1:
            self._path = self._plan.path(self.place, end, others if rethinks else ())
        gaps = np.hypot(*(self._path[:15] - self.place).T)
        self._path = self._path[gaps.argmin() :]
        beyond = np.flatnonzero(gaps[gaps.argmin() :] > LOOK_AHEAD)
        aim = self._path[beyond[0] if len(beyond) else min(14, len(self._path) - 1)] - self.place
        speed = min(goal.speed, math.sqrt(ACCELERATION * left))
        return speed * aim / max(np.hypot(*aim), 1e-6)

    def move(self, velocity: Array) -> None:
        self.velocity, self.place = velocity, self.place + velocity * FRAME_PERIOD
        self._walked += np.hypot(*velocity) * FRAME_PERIOD
        if np.hypot(*velocity) > STALLED:
            self._turn_towards(math.atan2(*velocity[::-1]))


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
        self._robot = orca.add_agent((1e3, 1e3), *ORCA.values(), RADIUS + 0.12, FASTEST)
        for block in scenario.obstacles:
            orca.add_obstacle(block.outline().tolist())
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
            orca.set_agent_max_speed(index, min(1.2 * np.hypot(*wishes[-1]), FASTEST))
        orca.do_step()
        for index, (walker, wish) in enumerate(zip(walkers, wishes, strict=True)):
            walker.move(np.array(orca.get_agent_velocity(index).to_tuple()) * wish.any())
