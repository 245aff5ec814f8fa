"""The follower as ROS nodes, which finish all their work between two steps of the world."""

from collections.abc import Sequence

from rclpy.node import Node

from tracking_bringup.nodes.manager import LifecycleManager
from tracking_bringup.recording.lockstep import Lockstep
from tracking_interfaces.msg import Target
from tracking_simulation.engines.gazebo.bridge import Bridge
from tracking_simulation.engines.gazebo.operator import Operator
from tracking_simulation.engines.stack import Outputs
from tracking_simulation.timing import EPOCH
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.pose import Pose, Velocity
from tracking_util.ros.box_messages import box_of
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.nodes.conversions import grid_of
from turtlebot_tracking.nodes.sketch_markers import sketch_of
from turtlebot_tracking.tracking.states import Status


class NodeStack:
    def __init__(self, scenario: Scenario, nodes: Sequence[Node]) -> None:
        self.bridge, self._operator = Bridge(scenario.hardware), Operator(scenario)
        self._lockstep = Lockstep([self.bridge, self._operator, *nodes])
        self.bridge.send_clock(EPOCH)
        for manager in (node for node in nodes if isinstance(node, LifecycleManager)):
            self._bring_up(manager)

    def _bring_up(self, manager: LifecycleManager) -> None:
        self._lockstep.settle_until(lambda: manager.is_active or manager.failure, "the nodes")
        if manager.failure:
            raise InputError(manager.failure)
        self._lockstep.remove(manager)  # it polls in real time, and here no node can die alone

    def close(self) -> None:
        self._lockstep.close()

    def begin_frame(self, time: float) -> None:
        self.bridge.send_clock(time)
        self._lockstep.settle()
        self._operator.target = Target(status=self._operator.target.status)

    def send_odometry(self, time: float, pose: Pose, velocity: Velocity) -> None:
        self.bridge.send_odometry(time, pose, velocity)  # hazards always follow, and settle it

    def send_hazards(self, time: float, **sensors: bool) -> None:
        self.bridge.send_hazards(time, **sensors)
        self._lockstep.settle()

    def send_scan(self, time: float, scan: Scan) -> None:
        self.bridge.send_scan(time, scan)
        self._lockstep.settle()

    def send_depth(self, time: float, millimetres: Array) -> None:
        self.bridge.send_image(time, "depth", millimetres)
        self._lockstep.settle()

    def send_colour(self, time: float, rgb: Array) -> None:
        self.bridge.send_image(time, "color", rgb)
        self._lockstep.settle()

    def operate(self, box: Box | None) -> None:
        self._operator.act(box)
        self._lockstep.settle()

    def take_command(self) -> Velocity | None:
        return self.bridge.take_command()

    def outputs(self) -> Outputs:
        operator, target = self._operator, self._operator.target
        return Outputs(
            status=Status(target.status),
            box=box_of(target.box) if target.box.width else None,
            reported=(target.range, target.bearing) if target.has_position else None,
            state=operator.state,
            is_armed=operator.guard.armed,
            reason=operator.guard.reason,
            result=operator.result.message if operator.result else "",
            costmap=grid_of(operator.grid) if operator.grid.data else None,
            sketch=None if operator.result else sketch_of(operator.sketch),
        )
