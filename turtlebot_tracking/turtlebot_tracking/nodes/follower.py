"""The follower node: serves the `follow` action, and asks the guard for velocity."""

import math
from typing import Any, TypeAlias

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import OccupancyGrid
from rclpy.action import CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import GuardState, People, Target
from tracking_interfaces.srv import Disarm
from tracking_util.pose import Velocity
from tracking_util.ros.diagnostics import Report
from tracking_util.ros.inbox import Inbox
from tracking_util.ros.introspection import RecordableActionServer
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.spinning import run
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.controller import Side
from turtlebot_tracking.following.follower import (
    Follower,
    FollowerSettings,
    Request,
    Sighting,
    State,
)
from turtlebot_tracking.following.goal import Ending, Goal, Outcome, refusal
from turtlebot_tracking.nodes.conversions import bystanders_of, grid_of, twist, vector_of
from turtlebot_tracking.nodes.sender_watch import SenderWatch
from turtlebot_tracking.nodes.sketch_markers import SketchMarkers
from turtlebot_tracking.nodes.streams import PolledOdometry
from turtlebot_tracking.safety import clearance
from turtlebot_tracking.sensing.odometry import Odometry

TICK = 0.05  # s
FEEDBACK_PERIOD = 0.19  # s
Result: TypeAlias = Follow.Result
SIDES = {getattr(Follow.Goal, name): value for name, value in Side.__members__.items()}


class ServedGoal(Goal):
    def __init__(
        self,
        handle: ServerGoalHandle,
        sender: SenderWatch | None,
        follower: Follower,
        earlier: Goal | None,
    ) -> None:
        super().__init__(follower, earlier)
        self.handle, self.sender, self.result = handle, sender, Future()
        self.fed_back_at = -math.inf


def _result(outcome: Outcome) -> Result:
    return Result(error_code=getattr(Result, outcome.ending.name), message=outcome.message)


def _request(goal: Follow.Goal) -> Request:
    return Request(goal.distance, goal.time_limit, SIDES[goal.side], goal.keep_alive)


class FollowerNode(ManagedNode[FollowerSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("follower", FollowerSettings, **options)
        self._goal: ServedGoal | None = None
        self._outcome = "there is no goal"
        self._people: Inbox | None = None
        self._requests = self.create_publisher(Twist, "cmd_vel_requested", 1)
        self._markers = SketchMarkers(self)
        self._arm = self.create_client(Trigger, "arm")
        self._disarm = self.create_client(Disarm, "disarm")
        # Every goal is accepted, because only a result can say what is wrong with it.
        self._server = RecordableActionServer(
            self,
            Follow,
            "follow",
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def load(self) -> None:
        clearance.warm_up()
        self._controller = self.settings.new_controller()

    def retune(self, settings: FollowerSettings) -> None:
        if (settings.controller, settings.base) != (self.settings.controller, self.settings.base):
            self._controller = settings.retuned(self._controller)
        if self._goal:
            self._goal.follower.retune(settings, self._controller)

    def connect(self) -> None:
        self._odometry = Odometry()
        self._grid: Grid | None = None
        self._target_at = self._grid_at = -math.inf
        self._guard_reason = ""
        self._poses = PolledOdometry(self, self._odometry.add)
        self.listen(OccupancyGrid, "free_space", self._on_free_space)
        self.listen(GuardState, "guard/state", self._on_guard, 10)
        self.listen(Target, "target", self._on_target)
        self.listen(Empty, "keep_alive", self._on_keep_alive)
        self.every(TICK, self._tick)

    def halt(self) -> None:
        self._end(Outcome(Ending.INACTIVE, "the follower was deactivated"))

    def report(self) -> Report:
        if self._goal is None:
            return Report(self._outcome)
        missing, follower = self._missing_input(), self._goal.follower
        message = f"waiting: {missing}" if missing else follower.state.value
        sketch = follower.sketch
        values = {"range [m]": f"{follower.range:.2f}", "phase": sketch.phase if sketch else ""}
        return Report(message, message == State.FOLLOWING, values)

    async def _execute(self, handle: ServerGoalHandle) -> Result:
        refused = self._refusal(handle.request)
        result = _result(refused) if refused else await self._begin(handle)
        if result.error_code == Result.NONE:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result

    def _refusal(self, goal: Follow.Goal) -> Outcome | None:
        if not self.active:
            return Outcome(Ending.INACTIVE, self.inactive_reason)
        if goal.side not in SIDES:
            message = f"side is {goal.side}; it must be 0 (behind), 1 (left) or 2 (right)"
            return Outcome(Ending.INVALID_GOAL, message)
        if message := refusal(_request(goal), self.settings):
            return Outcome(Ending.INVALID_GOAL, message)
        if not self._arm.service_is_ready():
            return Outcome(Ending.DISARMED, "the guard is not running")
        return None

    def _begin(self, handle: ServerGoalHandle) -> Future:
        earlier, request = self._goal, _request(handle.request)
        self._end(Outcome(Ending.REPLACED, "a newer goal took over"), disarm=False)
        if earlier:
            (follower := earlier.follower).take_over(self.now(), request)
        else:
            follower = Follower(self.settings, self._controller, self.now(), request)
        # Only during a goal, since a listener keeps the tracker's detector at work.
        self._people = self._people or self.inbox(People, "people")
        sender = None if request.keep_alive else SenderWatch(self, "follow", self.now())
        self._goal = goal = ServedGoal(handle, sender, follower, earlier)

        def on_answer(answer: Future) -> None:
            if self._goal is goal and not answer.result().success:
                self._end(Outcome(Ending.DISARMED, f"the guard refused: {answer.result().message}"))
            elif self._goal is None and self.active:  # it ended while the guard was arming
                self._release_guard()

        if not goal.is_armed:
            self._arm.call_async(Trigger.Request()).add_done_callback(on_answer)
        return goal.result

    def _end(self, outcome: Outcome | None, *, disarm: bool = True) -> None:
        if not (outcome and (goal := self._goal)):
            return
        self._goal, self._outcome = None, outcome.message
        if outcome.ending is not Ending.REPLACED:
            self._requests.publish(twist(Velocity()))
        if disarm:
            self._release_guard()
        if outcome.ending is not Ending.REPLACED and self._people:
            self._people.close()
            self._people = None
        if goal.sender:
            goal.sender.close()
        self.get_logger().info(f"goal ended: {outcome.message}")
        goal.result.set_result(_result(outcome))
        self.executor.wake()

    def _release_guard(self) -> None:
        self._disarm.call_async(Disarm.Request(reason=f"the goal ended: {self._outcome}"))

    def _live_goal(self) -> ServedGoal | None:
        if self._goal:
            self._end(self._goal.stall(self.now()))
        return self._goal

    def _on_guard(self, state: GuardState) -> None:
        self._guard_reason = state.reason * state.armed
        if goal := self._live_goal():
            self._end(goal.hear_guard(self.now(), state.reason, is_armed=state.armed), disarm=False)

    def _on_keep_alive(self, _: Empty) -> None:
        if self._goal:
            self._goal.alive_at = self.now()

    def _on_free_space(self, grid: OccupancyGrid) -> None:
        self._grid, self._grid_at = grid_of(grid), self.now()

    def _on_target(self, target: Target) -> None:
        self._target_at, has_target = self.now(), target.status != Target.NO_TARGET
        if goal := self._live_goal():
            self._end(goal.hear_selection(self.now(), target.selection, has_target=has_target))
        if (goal := self._goal) is None or goal.selection is None:
            return
        self._poses.poll()
        for people in self._people or ():
            goal.follower.people = bystanders_of(people)
        place, moving = vector_of(target.position), vector_of(target.velocity)
        across = (target.box.x + target.box.width / 2) / max(target.image_width, 1)
        across = across if target.box.width else 0.5 - target.bearing  # only a laser has them
        if target.has_position and np.isfinite([place, moving]).all():
            goal.follower.sight(Sighting(self.now(), place, moving, across))
        elif target.status == Target.TRACKING and target.box.width and 0 <= across <= 1:
            goal.follower.glimpse(self.now(), self._odometry.pose, across)
        self._drive(goal, steer=True)

    def _tick(self) -> None:
        now = self.now()  # taken first, so that a stall anywhere in this call still counts
        self._poses.poll()
        if goal := self._live_goal():
            goal.ran_at = now
            self._drive(goal, steer=False)

    def _missing_input(self) -> str:
        """The cause, as far as it is known: there is no costmap while the guard lacks a sensor."""
        causes = [
            (self._poses.arrived, self._poses.problem or "no fresh odometry"),
            (self._grid_at, self._guard_reason or "no fresh costmap from the guard"),
            (self._target_at, "no fresh target from the tracker"),
        ]
        now, timeout = self.now(), self.settings.timeout
        return next((cause for time, cause in causes if abs(now - time) > timeout), "")

    def _drive(self, goal: ServedGoal, *, steer: bool) -> None:
        now, follower, missing = self.now(), goal.follower, self._missing_input()
        if missing or not goal.is_armed or self._grid is None:
            follower.wait(now)
        elif steer:
            follower.step(now, pose := self._odometry.pose, self._grid)
            self._markers.publish(lambda: follower.sketch, self._poses.frame, pose.place)
        if goal.handle.is_cancel_requested:
            self._end(Outcome(Ending.CANCELLED, "cancelled"))
        elif goal.sender and goal.sender.has_gone(now):
            self._end(Outcome(Ending.ABANDONED, "the command that sent the goal has gone"))
        elif outcome := goal.outcome(self.now(), missing, self._guard_reason):
            self._end(outcome)
        elif steer or follower.state is State.WAITING:
            self._requests.publish(twist(follower.velocity))
            if now - goal.fed_back_at >= FEEDBACK_PERIOD:
                goal.fed_back_at = now
                goal.handle.publish_feedback(
                    Follow.Feedback(
                        state=follower.state.value,
                        range=follower.range,
                        elapsed=now - follower.began,
                    )
                )


def main() -> None:
    run(FollowerNode)
