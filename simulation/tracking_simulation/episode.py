"""One run of a scenario: Gazebo and the nodes take turns, a camera frame at a time."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from rclpy.node import Node

from tracking_bringup.manager import LifecycleManager
from tracking_bringup.recording.lockstep import Lockstep
from tracking_interfaces.msg import Target
from tracking_simulation import turtlebot
from tracking_simulation.bridge import Bridge
from tracking_simulation.crowd import crowd_of
from tracking_simulation.gazebo import Frame, Gazebo, Placement
from tracking_simulation.judge import Moment, end_time
from tracking_simulation.kinect import Kinect
from tracking_simulation.kobuki import Kobuki
from tracking_simulation.operator import Operator
from tracking_simulation.scenario import Scenario
from tracking_simulation.walkers import RobotState
from tracking_simulation.world import OBJECT
from tracking_util.arrays import Array, Image
from tracking_util.box_messages import box_of
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import GLIMPSED
from turtlebot_tracking.nodes.conversions import grid_of
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt
from turtlebot_tracking.tracking.overlay import annotated
from turtlebot_tracking.tracking.states import Status

EPOCH = 100.0  # s on the simulated clock at the start, because a zero stamp means none
LIDAR_NOISE = 0.01  # m


class Episode:
    def __init__(self, scenario: Scenario, nodes: Sequence[Node], folder: Path, width: int) -> None:
        self._scenario = scenario
        self._crowd = crowd_of(scenario)
        self._walkers = self._crowd.walkers
        self._gazebo = Gazebo(scenario, folder, width)
        self._frame = self._gazebo.warm_up(self._placements())
        self._kobuki, self._kinect = (
            Kobuki(scenario, self._frame),
            Kinect(scenario, self._frame.depth.shape),
        )
        self._bridge, self._operator = Bridge(), Operator(scenario)
        self._late: dict[str, Callable[[], None]] = {}
        self._lidar_noise = partial(
            np.random.default_rng([scenario.seed, 4]).normal, 0, LIDAR_NOISE
        )
        self._on_its_way: Velocity | None = None
        self._command, self._frames = Velocity(), 0
        self._lockstep = Lockstep([self._bridge, self._operator, *nodes])
        self._bridge.send_clock(EPOCH)
        for manager in (node for node in nodes if isinstance(node, LifecycleManager)):
            self._bring_up(manager)

    @property
    def result(self) -> str:
        return self._operator.result.message if self._operator.result else ""

    def obstacles(self) -> Array:
        """The places (n, 2) in the world that the guard holds to be blocked."""
        grid = grid_of(self._operator.grid)
        places = grid.places_of(grid.cells >= GLIMPSED)
        return Pose(*self._frame.robot).to_world(self._kobuki.odometry.to_local(places))

    def _bring_up(self, manager: LifecycleManager) -> None:
        self._lockstep.settle_until(lambda: manager.is_active or manager.failure, "the nodes")
        if manager.failure:
            raise InputError(manager.failure)
        self._lockstep.remove(manager)  # it polls in real time, and here no node can die alone

    def _placements(self) -> list[Placement]:
        return [walker.placement(self._scenario) for walker in self._walkers]

    def moments(self) -> Iterator[tuple[Moment, Image]]:
        """Each frame's truth, and the robot's view with what it made of it."""
        end = math.inf
        while True:
            rgb, time = self.step(scripted=True), self._frames * turtlebot.FRAME_PERIOD
            moment = self._moment(time, self._command)
            yield moment, self._view(rgb)
            end = end_time(self._scenario, moment, self.result, end)
            if time >= end - 1e-6:
                return

    def step(self, *, scripted: bool) -> Image:
        """One frame. Unless `scripted`, people wait for someone else to send a goal."""
        self._advance(self._frames * turtlebot.FRAME_PERIOD, scripted or self._operator.guard.armed)
        self._frames += 1
        rgb = self._sense(self._frames * turtlebot.FRAME_PERIOD)
        if scripted and self._operator.state == "selecting":
            is_person = self._scenario.routes[0].is_person
            self._operator.act(None if is_person else self._object_box(self._frame))
            self._lockstep.settle()
        # The wheels get it only once the next frame has been taken: a whole frame of latency.
        self._on_its_way = self._bridge.take_command()
        self._command = self._on_its_way or self._command
        return rgb

    def _advance(self, start: float, walking: bool) -> None:
        if walking:
            self._crowd.step(RobotState(Pose(*self._frame.robot), self._kobuki.velocity))
        self._frame = self._gazebo.advance(self._kobuki.speeds(start), self._placements())
        self._kobuki.sense(self._frame)
        if self._on_its_way is not None:
            self._kobuki.command(start + turtlebot.FRAME_PERIOD, self._on_its_way)

    def _sense(self, time: float) -> Image:
        bridge, kinect, kobuki, stamp = self._bridge, self._kinect, self._kobuki, EPOCH + time
        bridge.send_clock(stamp)
        self._lockstep.settle()
        if not kinect.fault("no_odometry", time):
            bridge.send_odometry(stamp, kobuki.odometry, kobuki.velocity)
        bumper = kobuki.bumped([walker.place for walker in self._walkers if walker.present])
        lifted = self._frame.robot_height < -0.01
        bridge.send_hazards(stamp, bumper=bumper, cliff=kobuki.over_edge(), wheel_drop=lifted)
        frame = self._frame
        if frame.ranges is not None:
            bridge.send_scan(stamp, frame.ranges + self._lidar_noise(len(frame.ranges)))
        self._lockstep.settle()
        if not kinect.fault("no_depth", time):
            depth = kinect.millimetres(time, frame.depth, frame.rgb, Pose(*frame.robot))
            self._send_image(stamp, "depth", depth)
        rgb = kinect.colour(time, frame.rgb, kobuki.velocity.angular)
        self._operator.target = Target(status=self._operator.target.status)
        if not kinect.fault("no_colour", time):
            self._send_image(stamp, "color", rgb)
        return rgb

    def _send_image(self, stamp: float, kind: str, pixels: Array) -> None:
        """A late image comes just before the next one."""
        send: Callable[[], None] = partial(self._bridge.send_image, stamp, kind, pixels)
        late = self._late.pop(kind, None)
        if not late and self._kinect.is_late():
            self._late[kind] = send
            return
        for due in [late, send] if late else [send]:
            due()
            self._lockstep.settle()

    def _object_box(self, frame: Frame) -> Box:
        """The box that a user would draw."""
        at, camera, shape = self._placements()[0], CameraSettings(), frame.depth.shape
        intrinsics = Intrinsics.nominal(camera, shape)
        view = DepthView(frame.depth, intrinsics, camera, Tilt(self._scenario.camera_tilt))
        outline = Pose(*frame.robot).to_local(Pose(at.x, at.y, at.yaw).to_world(OBJECT.outline()))
        corners = np.array([(*place, z) for place in outline for z in (OBJECT.bottom, OBJECT.top)])
        columns, rows = intrinsics.pixels(*view.sight(corners)[:2], shape)
        return Box.between(columns.min(), rows.min(), columns.max(), rows.max())

    def _moment(self, time: float, command: Velocity) -> Moment:
        operator, target = self._operator, self._operator.target
        return Moment(
            time=round(time, 3),
            robot=Pose(*self._frame.robot),
            height=self._frame.robot_height,
            walkers=[walker.place if walker.present else None for walker in self._walkers],
            command=command,
            status=Status(target.status).word,
            state=operator.state,
            reported=(target.range, target.bearing) if target.has_position else None,
            reason=self.result or operator.guard.reason,
            arrived=self._walkers[0].finished,
        )

    def _view(self, rgb: Image) -> Image:
        target = self._operator.target
        note = f"{target.range:.2f} m" if target.has_position else ""
        box = box_of(target.box) if target.box.width else None
        return annotated(
            rgb[..., ::-1], Status(target.status), box, f"{note}  {self._operator.state}"
        )
