"""The follower node: serves the `follow` action, and asks the guard for velocity."""

import math
from dataclasses import dataclass, field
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
from tracking_util.diagnostics import Report
from tracking_util.inbox import Inbox
from tracking_util.introspection import RecordableActionServer
from tracking_util.lifecycle import ManagedNode
from tracking_util.pose import Velocity
from tracking_util.spinning import run
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following import side
from turtlebot_tracking.following.controller import DISTANCES, Side
from turtlebot_tracking.following.follower import (
    Ending,
    Follower,
    FollowerSettings,
    Request,
    Sighting,
    State,
)
from turtlebot_tracking.nodes.conversions import bystanders_of, grid_of, twist, vector_of
from turtlebot_tracking.nodes.sender_watch import SenderWatch
from turtlebot_tracking.nodes.sketch_markers import SketchMarkers
from turtlebot_tracking.nodes.streams import PolledOdometry
from turtlebot_tracking.safety import clearance
from turtlebot_tracking.sensing.odometry import Odometry

TICK = 0.05  # s
FEEDBACK_PERIOD = 0.19  # s
STALL = 1.5  # s between two ticks; the guard is about to disarm, or has
GUARD_SILENCE = 2.5  # s; it reports once a second
Result: TypeAlias = Follow.Result
SIDES = {getattr(Follow.Goal, name): value for name, value in Side.__members__.items()}


@dataclass
class Goal:
    handle: ServerGoalHandle
    follower: Follower
    sender: SenderWatch | None
    selection: int | None = None
    armed: bool = False
    fed_back_at: float = -math.inf
    result: Future = field(default_factory=Future)


class FollowerNode(ManagedNode[FollowerSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("follower", FollowerSettings, **options)
        self._goal: Goal | None = None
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
        self._target_at = self._grid_at = self._guard_at = self._alive_at = -math.inf
        self._guard_reason, self._ticked_at = "", self.now()
        self._poses = PolledOdometry(self, self._odometry.add)
        self.listen(OccupancyGrid, "free_space", self._on_free_space)
        self.listen(GuardState, "guard/state", self._on_guard, 10)
        self.listen(Target, "target", self._on_target)
        self.listen(Empty, "keep_alive", self._on_keep_alive)
        self.every(TICK, self._tick)

    def halt(self) -> None:
        self._end(Result.INACTIVE, "the follower was deactivated")

    def report(self) -> Report:
        if self._goal is None:
            return Report(self._outcome)
        missing, follower = self._missing_input(), self._goal.follower
        message = f"waiting: {missing}" if missing else follower.state.value
        sketch = follower.sketch
        values = {"range [m]": f"{follower.range:.2f}", "phase": sketch.phase if sketch else ""}
        return Report(message, message == State.FOLLOWING, values)

    async def _execute(self, handle: ServerGoalHandle) -> Result:
        result = self._refusal(handle.request) or await self._begin(handle)
        if result.error_code == Result.NONE:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result

    def _refusal(self, goal: Follow.Goal) -> Result | None:
        if not self.active:
            return Result(error_code=Result.INACTIVE, message=self.inactive_reason)
        low, high = DISTANCES
        if goal.distance and not low <= goal.distance <= high:
            message = f"distance is {goal.distance:g}; it must be {low:g} to {high:g} m, or 0"
            return Result(error_code=Result.INVALID_GOAL, message=message)
        for name in ("time_limit", "keep_alive"):
            if not getattr(goal, name) >= 0:
                message = f"{name} is {getattr(goal, name):g}; it must be 0 or more seconds"
                return Result(error_code=Result.INVALID_GOAL, message=message)
        if goal.side not in SIDES:
            message = f"side is {goal.side}; it must be 0 (behind), 1 (left) or 2 (right)"
            return Result(error_code=Result.INVALID_GOAL, message=message)
        distance = goal.distance or self.settings.distance
        if goal.side and (message := side.refusal(distance, self.settings.camera)):
            return Result(error_code=Result.INVALID_GOAL, message=message)
        if not self._arm.service_is_ready():
            return Result(error_code=Result.DISARMED, message="the guard is not running")
        return None

    def _begin(self, handle: ServerGoalHandle) -> Future:
        earlier, asked = self._goal, handle.request
        armed = earlier is not None and earlier.armed
        self._end(Result.REPLACED, "a newer goal took over", disarm=False)
        request = Request(asked.distance, asked.time_limit, SIDES[asked.side])
        if earlier:
            (follower := earlier.follower).take_over(self.now(), request)
        else:
            follower = Follower(self.settings, self._controller, self.now(), request)
        # Only during a goal, since a listener keeps the tracker's detector at work.
        self._people = self._people or self.inbox(People, "people")
        sender = None if handle.request.keep_alive else SenderWatch(self, "follow", self.now())
        selection = earlier.selection if earlier else None
        self._goal = goal = Goal(handle, follower, sender, selection, armed)

        def on_answer(answer: Future) -> None:
            if self._goal is goal and not answer.result().success:
                self._end(Result.DISARMED, f"the guard refused: {answer.result().message}")
            elif self._goal is None and self.active:  # it ended while the guard was arming
                self._release_guard()

        if not armed:
            self._arm.call_async(Trigger.Request()).add_done_callback(on_answer)
        return goal.result

    def _end(self, code: int, message: str, *, disarm: bool = True) -> None:
        goal, self._goal = self._goal, None
        if goal:
            if code != Result.REPLACED:
                self._requests.publish(twist(Velocity()))
            self._outcome = message
            if disarm:
                self._release_guard()
            if code != Result.REPLACED and self._people:
                self._people.close()
                self._people = None
            if goal.sender:
                goal.sender.close()
            self.get_logger().info(f"goal ended: {message}")
            goal.result.set_result(Result(error_code=code, message=message))
            self.executor.wake()

    def _release_guard(self) -> None:
        self._disarm.call_async(Disarm.Request(reason=f"the goal ended: {self._outcome}"))

    def _end_if_stalled(self) -> None:
        """Otherwise the others would get the blame for the silence."""
        if (stall := self.now() - self._ticked_at) > STALL:
            self._end(Result.NO_INPUT, f"the follower itself was stalled for {stall:.1f} s")

    def _on_guard(self, state: GuardState) -> None:
        self._end_if_stalled()
        self._guard_at, self._guard_reason = self.now(), state.reason * state.armed
        if self._goal and state.armed:
            self._goal.armed = True
        elif self._goal and self._goal.armed:
            self._end(Result.DISARMED, f"the guard disarmed: {state.reason}", disarm=False)

    def _on_keep_alive(self, _: Empty) -> None:
        self._alive_at = self.now()

    def _on_free_space(self, grid: OccupancyGrid) -> None:
        self._grid, self._grid_at = grid_of(grid), self.now()

    def _on_target(self, target: Target) -> None:
        self._end_if_stalled()
        self._target_at, goal = self.now(), self._goal
        # The first message may have been on its way since before the target was selected.
        if goal is None or (
            goal.selection is None and self.now() - goal.follower.began < 2 * TICK - 1e-3
        ):
            return
        if goal.selection is None:
            goal.selection = target.selection
        if target.status == Target.NO_TARGET:
            self._end(Result.NO_TARGET, "no target is selected: call select_target first")
        elif target.selection != goal.selection:
            self._end(Result.NO_TARGET, "another target was selected")
        else:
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
        self._end_if_stalled()
        self._ticked_at = self.now()
        self._poses.poll()
        if self._goal:
            self._drive(self._goal, steer=False)

    def _missing_input(self) -> str:
        """The cause, as far as it is known: there is no costmap while the guard lacks a sensor."""
        causes = [
            (self._poses.arrived, self._poses.problem or "no fresh odometry"),
            (self._grid_at, self._guard_reason or "no fresh costmap from the guard"),
            (self._target_at, "no fresh target from the tracker"),
        ]
        now, timeout = self.now(), self.settings.timeout
        return next((cause for time, cause in causes if abs(now - time) > timeout), "")

    def _drive(self, goal: Goal, *, steer: bool) -> None:
        now, follower, missing = self.now(), goal.follower, self._missing_input()
        if missing or not goal.armed or self._grid is None:
            follower.wait(now)
        elif steer:
            follower.step(now, pose := self._odometry.pose, self._grid)
            self._markers.publish(lambda: follower.sketch, self._poses.frame, pose.place)
        if goal.handle.is_cancel_requested:
            self._end(Result.CANCELLED, "cancelled")
        elif 0 < goal.handle.request.keep_alive < now - max(self._alive_at, follower.began):
            self._end(Result.ABANDONED, "whoever sent the goal fell silent")
        elif goal.sender and goal.sender.has_gone(now):
            self._end(Result.ABANDONED, "the command that sent the goal has gone")
        elif now - max(self._guard_at, follower.began) > GUARD_SILENCE:
            self._end(Result.DISARMED, "the guard fell silent")
        elif not goal.armed and now - follower.began > GUARD_SILENCE:
            # It is not called again, which could undo a `stop` that came in between.
            self._end(Result.DISARMED, "the guard did not answer the call to arm it; try again")
        elif ending := follower.ending(now):
            causes = {
                Ending.NO_INPUT: missing,
                Ending.BLOCKED: self._guard_reason or follower.hindrance,
            }
            words = filter(None, (ending[1], causes.get(ending[0])))
            self._end(getattr(Result, ending[0].name), ": ".join(words))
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
