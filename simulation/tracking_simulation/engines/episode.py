"""One run of a scenario: the world and the follower take turns, a camera frame at a time."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from tracking_simulation import truth
from tracking_simulation.engines.stack import SELECTING, Outputs, Stack
from tracking_simulation.engines.world import World
from tracking_simulation.people.crowd import crowd_of
from tracking_simulation.people.walkers import Placement, RobotState
from tracking_simulation.robot.hardware import LASER_BEAMS, LASER_RANGES
from tracking_simulation.robot.kinect import Kinect
from tracking_simulation.robot.kobuki import Kobuki
from tracking_simulation.scoring.judge import end_time
from tracking_simulation.scoring.moment import Moment, WayAhead
from tracking_simulation.timing import EPOCH, FRAME_PERIOD
from tracking_simulation.worlds.furniture import OBJECT
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.sensing.camera import DepthView, Intrinsics, Tilt

LASER_NOISE = 0.01  # m


class Episode:
    def __init__(self, scenario: Scenario, world: World, stack: Stack) -> None:
        self._scenario, self._world, self._stack = scenario, world, stack
        self.crowd = crowd_of(scenario)
        self._walkers = self.crowd.walkers
        self.frame = world.warm_up(self.placements())
        self._kobuki, self._kinect = Kobuki(scenario), Kinect(scenario, self.frame.depth.shape)
        self._way_ahead = WayAhead(scenario.hardware.base)
        self._late: dict[str, Callable[[], None]] = {}
        self._laser_noise = np.random.default_rng([scenario.seed, 4])
        self._on_its_way: Velocity | None = None
        self._command, self._frames = Velocity(), 0
        self._truth = truth.Truth(scenario, self._walkers)
        truth.CURRENT.set(self._truth)
        self.outputs: Outputs = stack.outputs()
        self.picture: Image = self.frame.rgb  # as the camera gave it

    def placements(self) -> list[Placement]:
        return [walker.placement(self._scenario) for walker in self._walkers]

    def in_world(self, places: Array) -> Array:
        """Where places of the odometry frame truly are."""
        return self.frame.robot.to_world(self._kobuki.odometry.to_local(places))

    def moments(self) -> Iterator[Moment]:
        end = math.inf
        while True:
            self.step(scripted=True)
            yield (moment := self._moment())
            end = end_time(self._scenario, moment, self.outputs.result, end)
            if moment.time >= end - 1e-6:
                return

    def step(self, *, scripted: bool, walking: bool = True) -> None:
        """One frame. Unless `scripted`, somebody else selects the target and sends the goal."""
        self._advance(self._frames * FRAME_PERIOD, walking=walking)
        self._frames += 1
        self._sense(self._frames * FRAME_PERIOD)
        if scripted and self.outputs.state == SELECTING:
            self._stack.operate(None if self._scenario.routes[0].is_person else self._object_box())
        # The wheels get it only once the next frame has been taken: a whole frame of latency.
        self._on_its_way = self._stack.take_command()
        self._command = self._on_its_way or self._command
        self.outputs = self._stack.outputs()

    def _advance(self, start: float, *, walking: bool) -> None:
        kobuki = self._kobuki
        if walking:
            self.crowd.step(RobotState(self.frame.robot, kobuki.velocity))
        self.frame = self._world.advance(kobuki.speeds(start), self.placements())
        kobuki.sense(self.frame.robot, self.frame.wheel_travel)
        self._truth.robot, self._truth.odometry = self.frame.robot, kobuki.odometry
        if self._on_its_way is not None:
            kobuki.command(start + FRAME_PERIOD, self._on_its_way)

    def _sense(self, time: float) -> None:
        stack, kinect, kobuki, frame = self._stack, self._kinect, self._kobuki, self.frame
        stamp = EPOCH + time
        stack.begin_frame(stamp)
        if not kinect.fault("no_odometry", time):
            stack.send_odometry(stamp, kobuki.odometry, kobuki.velocity)
        bumper = kobuki.bumped([walker.place for walker in self._walkers if walker.present])
        lifted = frame.robot_height < -0.01
        stack.send_hazards(stamp, bumper=bumper, cliff=kobuki.over_edge(), wheel_drop=lifted)
        if frame.ranges is not None:
            ranges = self._laser_noise.normal(frame.ranges, LASER_NOISE)
            beams, mounting = (-math.pi, math.tau / LASER_BEAMS), self._scenario.hardware.laser
            stack.send_scan(stamp, Scan(ranges, *beams, *LASER_RANGES, mounting))
        if not kinect.fault("no_depth", time):
            depth = kinect.millimetres(time, frame.depth, frame.rgb, frame.robot)
            self._send_image("depth", partial(stack.send_depth, stamp, depth))
        if frame.labels is None:
            self.picture = kinect.colour(time, frame.rgb, kobuki.velocity.angular)
        else:
            self.picture = frame.labels
        if not kinect.fault("no_colour", time):
            self._send_image("colour", partial(stack.send_colour, stamp, self.picture))

    def _send_image(self, kind: str, send: Callable[[], None]) -> None:
        """A late image comes just before the next one."""
        if late := self._late.pop(kind, None):
            late()
        elif self._kinect.is_late():
            self._late[kind] = send
            return
        send()

    def _object_box(self) -> Box:
        """The box that a user would draw."""
        at, camera, shape = self.placements()[0], self._scenario.hardware.camera, self.picture.shape
        intrinsics = Intrinsics.nominal(camera, shape)
        view = DepthView(self.frame.depth, intrinsics, camera, Tilt(self._scenario.camera_tilt))
        outline = self.frame.robot.to_local(Pose(at.x, at.y, at.yaw).to_world(OBJECT.outline()))
        corners = np.array([(*place, z) for place in outline for z in (OBJECT.bottom, OBJECT.top)])
        columns, rows = intrinsics.pixels(*view.sight(corners)[:2], shape)
        return Box.between(columns.min(), rows.min(), columns.max(), rows.max())

    def _moment(self) -> Moment:
        outputs, robot = self.outputs, self.frame.robot
        mark, is_unseen = self._way_ahead.read(outputs.costmap, self._kobuki.odometry)
        return Moment(
            time=round(self._frames * FRAME_PERIOD, 3),
            robot=robot,
            height=self.frame.robot_height,
            walkers=[walker.place if walker.present else None for walker in self._walkers],
            command=self._command,
            status=outputs.status.word,
            state=outputs.state,
            reported=outputs.reported,
            reason=outputs.result or outputs.reason,
            arrived=self._walkers[0].finished,
            phase=outputs.sketch.phase if outputs.sketch else "",
            mark=None if mark is None else robot.to_world(mark),
            faces_unseen_floor=is_unseen,
        )
