"""The guard node: the only one that publishes `cmd_vel`."""

import math
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from tracking_interfaces.msg import GuardState, Heartbeat
from tracking_interfaces.srv import Disarm
from tracking_util.plugins import HUNG, longest_call
from tracking_util.pose import Velocity
from tracking_util.ros.clock import stamp_at
from tracking_util.ros.diagnostics import Report, Throughput
from tracking_util.ros.introspection import recordable
from tracking_util.ros.lifecycle import HEARTBEAT_PERIOD, ManagedNode
from tracking_util.ros.spinning import run
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.nodes.conversions import grid_message, twist, velocity_of
from turtlebot_tracking.nodes.guard_inputs import GuardInputs
from turtlebot_tracking.safety.guard import Guard, GuardSettings
from turtlebot_tracking.safety.warm_up import warm_up

TICK = 0.05  # s; with the default time-out, silence stops the robot within 0.3 s
SOURCE_WAIT = 0.02  # s for which a callback waits for an obstacle source
TWIN = "another guard is running in this namespace; stop one, or give each robot its own"


class GuardNode(ManagedNode[GuardSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("guard", GuardSettings, **options)
        self._free_space = self.create_publisher(OccupancyGrid, "free_space", 1)
        self._state = self.create_publisher(GuardState, "guard/state", 10)
        recordable(self, self.create_service(Trigger, "arm", self._on_arm))
        recordable(self, self.create_service(Trigger, "stop", self._on_stop))
        recordable(self, self.create_service(Disarm, "disarm", self._on_disarm))
        recordable(self, self.create_service(Trigger, "clear_costmap", self._on_clear))

    def load(self) -> None:
        warm_up()
        kind = TwistStamped if self.settings.stamped else Twist
        self._velocity = self.create_publisher(kind, "cmd_vel", 1)

    def unload(self) -> None:
        self.destroy_publisher(self._velocity)

    def connect(self) -> None:
        # A simulator waits for the guard, and its runs repeat only if the guard waits too.
        patience = None if self.get_parameter("use_sim_time").value else SOURCE_WAIT
        self._guard, self._throughput = Guard(self.settings, patience), Throughput()
        self._announced = GuardState()
        self._announced_at = self._commanded_at = self._twin_at = -math.inf
        self._published: Grid | None = None
        self._inputs = GuardInputs(self, self._guard, self._on_input)
        self.listen(Heartbeat, "heartbeat", self._on_heartbeat, 20)
        self.listen(Twist, "cmd_vel_requested", self._on_request)
        self.listen(TwistStamped, "cmd_vel_requested/stamped", lambda m: self._on_request(m.twist))
        self.every(TICK, self._tick)

    def retune(self, settings: GuardSettings) -> None:
        if self.active:
            self._guard.retune(settings)

    def halt(self) -> None:
        if self._guard.armed:
            self._send(Velocity())
        self._guard.disarm("the guard was deactivated")
        self._announce()

    def report(self) -> Report:
        guard, now = self._guard, self.now()
        problem = self._twin() or guard.sensor_problem(now) or self._inputs.depth.warning
        values = {"armed": str(guard.armed), **self._throughput.values(now)}
        healthy = not problem and not (guard.armed and guard.reason)
        return Report(problem or guard.reason or "passing velocity on", healthy, values)

    def is_hung(self) -> bool:
        return longest_call() > max(self.settings.source_time_limit, HUNG)

    def _twin(self) -> str:
        return TWIN if abs(self.now() - self._twin_at) < 2.5 * HEARTBEAT_PERIOD else ""

    def _on_heartbeat(self, beat: Heartbeat) -> None:
        if beat.node == self.get_name() and beat.instance != self.instance:
            self._twin_at = self.now()
            self._disarm(TWIN)

    def _on_arm(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if not self.active:
            return Trigger.Response(success=False, message=self.inactive_reason)
        refusal = self._twin() or self._guard.arm(self.now())
        self._announce()
        return Trigger.Response(success=not refusal, message=refusal or "armed")

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._disarm("stop was called")
        return Trigger.Response(success=True, message="stopped")

    def _on_disarm(self, request: Disarm.Request, response: Disarm.Response) -> Disarm.Response:
        self._disarm(request.reason or "disarm was called")
        return response

    def _disarm(self, reason: str) -> None:
        if self.active:
            self._guard.disarm(reason)
            self._command()

    def _on_clear(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if not self.active:
            return Trigger.Response(success=False, message=self.inactive_reason)
        self._guard.clear_costmap()
        self._command()
        return Trigger.Response(success=True, message="every obstacle and drop is forgotten")

    def _on_input(self) -> None:
        guard = self._guard
        if self._announced.armed and not guard.armed:
            self._command()
        if guard.grid and guard.grid is not self._published:
            self._published, age = guard.grid, self.now() - guard.mapped_at
            stamp = stamp_at(self.get_clock().now().nanoseconds * 1e-9 - age)
            header = Header(stamp=stamp, frame_id=self._inputs.odometry.frame)
            self._free_space.publish(grid_message(guard.grid, header))
            self._throughput.record(self.now(), age)

    def _on_request(self, message: Twist) -> None:
        self._guard.hear_request(self.now(), velocity_of(message))
        self._command()

    def _tick(self) -> None:
        if self.now() - self._commanded_at > TICK / 2 or self.now() < self._commanded_at:
            self._command()

    def _command(self) -> None:
        self._commanded_at = self.now()
        if (velocity := self._guard.command(self._commanded_at)) is not None:
            self._send(velocity)
        self._announce()

    def _send(self, velocity: Velocity) -> None:
        message = twist(velocity)
        if self.settings.stamped:
            message = TwistStamped(
                header=Header(stamp=self.get_clock().now().to_msg()), twist=message
            )
        self._velocity.publish(message)

    def _announce(self) -> None:
        state = GuardState(armed=self._guard.armed, reason=self._guard.reason)
        if state != self._announced or abs(self.now() - self._announced_at) >= 1:
            self._announced, self._announced_at = state, self.now()
            self._state.publish(state)


def main() -> None:
    run(GuardNode)
