"""The guard node: the only one that publishes `cmd_vel`."""

import math
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from tracking_interfaces.msg import GuardState, Hazards
from tracking_models.arrays import Depth
from tracking_util.diagnostics import Report, Throughput
from tracking_util.lifecycle import ManagedNode
from tracking_util.qos import EVERY
from tracking_util.spinning import run
from turtlebot_tracking.nodes.conversions import grid_message, twist, velocity_of
from turtlebot_tracking.nodes.senses import CameraStream, OdometryStream
from turtlebot_tracking.ranging.pose import Velocity
from turtlebot_tracking.safety.guard import Guard, GuardSettings

TICK = 0.05  # s; with the default time-out, silence stops the robot within 0.3 s
DEPTH_PERIOD = 0.085  # s; a 30 Hz camera is mapped at 10 Hz


class GuardNode(ManagedNode[GuardSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("guard", GuardSettings, **options)
        self._free_space = self.create_publisher(OccupancyGrid, "free_space", 1)
        self._state = self.create_publisher(GuardState, "guard/state", 10)
        self.create_service(Trigger, "arm", self._on_arm)
        self.create_service(Trigger, "stop", self._on_stop)

    def load(self) -> None:
        kind = TwistStamped if self.settings.stamped else Twist
        self._velocity = self.create_publisher(kind, "cmd_vel", 1)

    def unload(self) -> None:
        self.destroy_publisher(self._velocity)

    def connect(self) -> None:
        self._guard, self._throughput = Guard(self.settings), Throughput()
        self._announced = GuardState()
        self._announced_at = self._commanded_at = -math.inf
        self._odometry = OdometryStream(self, self._guard.hear_odometry)
        self._depth = CameraStream(self, "depth", self._on_depth, DEPTH_PERIOD)
        self.listen(Hazards, "hazards", self._on_hazards, EVERY)
        self.listen(Twist, "cmd_vel_requested", self._on_request)
        self.listen(TwistStamped, "cmd_vel_requested/stamped", lambda m: self._on_request(m.twist))
        self.every(TICK, self._tick)

    def halt(self) -> None:
        if self._guard.armed:
            self._send(Velocity())
        self._guard.disarm("the guard was deactivated")
        self._announce()

    def report(self) -> Report:
        problem = self._depth.problem or self._odometry.problem
        values = {"armed": str(self._guard.armed), **self._throughput.values(self.now())}
        healthy = not problem and not (self._guard.armed and self._guard.reason)
        return Report(problem or self._guard.reason or "passing velocity on", healthy, values)

    def _on_arm(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if not self.active:
            return Trigger.Response(success=False, message=self.inactive_reason)
        refusal = self._guard.arm()
        self._announce()
        return Trigger.Response(success=refusal is None, message=refusal or "armed")

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self.active:
            self._guard.disarm("stop was called")
            self._command()
        return Trigger.Response(success=True, message="stopped")

    def _on_depth(self, time: float, depth: Depth, source: Header) -> None:
        self._guard.hear_depth(time, depth, self._depth.lens)
        if self._guard.free_space:
            header = Header(stamp=source.stamp, frame_id=self._odometry.frame)
            self._free_space.publish(grid_message(self._guard.free_space, header))
        self._throughput.record(self.now(), self.now() - time)

    def _on_hazards(self, message: Hazards) -> None:
        sensors = {
            "bumper": message.bumper,
            "cliff": message.cliff,
            "wheel drop": message.wheel_drop,
        }
        triggered = [name for name, state in sensors.items() if state]
        self._guard.hear_hazards(self.now(), triggered)
        if triggered:
            self._command()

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
