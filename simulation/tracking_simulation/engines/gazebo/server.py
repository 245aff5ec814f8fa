"""A Gazebo server in this process, stepped one camera frame at a time. One to a process."""

import datetime
import importlib
import os
import signal
import site
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tracking_simulation.engines.gazebo.robot_sdf import (
    WHEEL_RADIUS,
    WHEEL_SEPARATION,
    chassis_scale,
)
from tracking_simulation.engines.gazebo.world_sdf import HIP_HEIGHT, write
from tracking_simulation.engines.world import Frame
from tracking_simulation.people.walkers import Placement
from tracking_simulation.timing import STEP, STEPS_PER_FRAME
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.errors import InputError
from tracking_util.pose import Pose, Velocity

FRAME_TIME_LIMIT = 120  # s of real time for a frame
WARM_UP = 7  # frames
SECONDS_PER_METRE = 4.15  # of the walking animation, so that feet do not slide


def _bindings() -> list[Any]:
    if "TRACKING_GAZEBO_PREFIX" not in os.environ:
        raise InputError(
            "scenarios need the Gazebo that `./run demo` installs; start them by ./run"
        )
    prefix = Path(os.environ["TRACKING_GAZEBO_PREFIX"])
    os.environ.update(
        CONDA_PREFIX=str(prefix),
        OGRE_RESOURCE_PATH=str(prefix / "lib/OGRE"),
        OGRE2_RESOURCE_PATH=str(prefix / "lib/OGRE-Next"),
        # The same software renderer everywhere gives the same pictures, with or without a screen.
        __EGL_VENDOR_LIBRARY_DIRS=str(prefix / "share/glvnd/egl_vendor.d"),
    )
    os.environ.setdefault("LP_NUM_THREADS", "0")  # its threads cost more than they save
    os.environ.pop("DISPLAY", None)
    site.addsitedir(str(prefix / "lib/python3.11/site-packages"))
    names = ("math8", "sim9", "transport14", "msgs11.image_pb2", "msgs11.laserscan_pb2")
    return [importlib.import_module(f"gz.{name}") for name in names]


class Gazebo:
    def __init__(self, scenario: Scenario, folder: Path, image_width: int) -> None:
        self._math, self._sim, transport, images, scans = _bindings()
        os.environ.update(GZ_HOMEDIR=str(folder), GZ_SIM_RESOURCE_PATH=str(folder))
        world = write(scenario, folder, Path(os.environ["TRACKING_WALKER_MESH"]), image_width)
        self._routes = scenario.routes
        self._track = WHEEL_SEPARATION * chassis_scale(scenario.hardware.base)
        self._arrived = threading.Condition()
        self._images: dict[str, Any] = {}
        self._node = transport.Node()
        self._topics = dict.fromkeys(["kinect/image", "kinect/depth_image"], images.Image)
        self._topics |= {"lidar": scans.LaserScan} if scenario.hardware.laser.enabled else {}
        for topic, kind in self._topics.items():
            self._node.subscribe(kind, f"/{topic}", lambda data, t=topic: self._receive(t, data))
        self._steps = 0
        self._speeds: list[Velocity] = []
        self._placements: Sequence[Placement] = []
        self._state: tuple[Any, float] | None = None
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        self._fixture = self._sim.TestFixture(str(world))
        for number, handler in handlers.items():  # Gazebo's own would only stop the world
            signal.signal(number, handler)
        self._fixture.on_pre_update(self._before_step)
        self._fixture.on_post_update(self._after_step)
        self._fixture.finalize()

    def warm_up(self, placements: Sequence[Placement]) -> Frame:
        """Run, standing still, until the renderer has started; as many frames on any machine."""
        still = [Velocity()] * STEPS_PER_FRAME
        for attempt in range(WARM_UP):
            self._run(still, placements)
            if self._wait_for_images(2.0**attempt):
                return [self.advance(still, placements) for _ in range(attempt, WARM_UP + 1)][-1]
        raise RuntimeError("Gazebo's camera did not start")

    def advance(self, speeds: list[Velocity], placements: Sequence[Placement]) -> Frame:
        self._run(speeds, placements)
        if not self._wait_for_images(FRAME_TIME_LIMIT):
            raise RuntimeError("Gazebo's camera stopped")
        colour, depth = self._images["kinect/image"], self._images["kinect/depth_image"]
        assert self._state is not None
        pose, travel = self._state
        return Frame(
            np.frombuffer(colour.data, np.uint8).reshape(colour.height, colour.width, 3),
            np.frombuffer(depth.data, np.float32).reshape(depth.height, depth.width),
            Pose(pose.x(), pose.y(), pose.yaw()),
            pose.z(),
            travel,
            np.array(self._images["lidar"].ranges) if "lidar" in self._images else None,
        )

    def _run(self, speeds: list[Velocity], placements: Sequence[Placement]) -> None:
        self._speeds, self._placements = speeds, placements
        self._fixture.server().run(True, STEPS_PER_FRAME, False)

    def _receive(self, topic: str, image: Any) -> None:
        with self._arrived:
            self._images[topic] = image
            self._arrived.notify()

    def _wait_for_images(self, timeout: float) -> bool:
        def current() -> bool:
            stamps = [image.header.stamp for image in self._images.values()]
            steps = [round((stamp.sec + stamp.nsec * 1e-9) / STEP) for stamp in stamps]
            return steps == [self._steps] * len(self._topics)

        with self._arrived:
            return self._arrived.wait_for(current, timeout)

    def _before_step(self, _: Any, entities: Any) -> None:
        sim = self._sim
        if not self._steps:
            self._world = sim.World(sim.world_entity(entities))
            robot = sim.Model(self._world.model_by_name(entities, "turtlebot"))
            self._base = sim.Link(robot.canonical_link(entities))
            self._wheels = [sim.Joint(robot.joint_by_name(entities, s)) for s in ("left", "right")]
            for wheel in self._wheels:
                wheel.enable_position_check(entities, True)
        phase = self._steps % STEPS_PER_FRAME
        linear, angular = self._speeds[phase]
        for wheel, side in zip(self._wheels, (-1, 1), strict=True):
            rim = linear + side * angular * self._track / 2
            wheel.set_velocity(entities, [rim / WHEEL_RADIUS])
        if phase == 0:
            for index, placement in enumerate(self._placements):
                self._place(index, placement, entities)
        self._steps += 1

    def _place(self, index: int, at: Placement, entities: Any) -> None:
        name = f"walker{index}"
        if self._routes[index].is_person:
            actor = self._sim.Actor(self._world.actor_by_name(entities, name))
            scale = self._routes[index].appearance.scale
            pose = self._math.Pose3d(at.x, at.y, at.z + scale * HIP_HEIGHT, 0, 0, at.yaw)
            actor.set_trajectory_pose(entities, pose)
            actor.set_animation_name(entities, "walk")
            phase = datetime.timedelta(seconds=at.walked / scale * SECONDS_PER_METRE)
            actor.set_animation_time(entities, phase)
        else:
            model = self._sim.Model(self._world.model_by_name(entities, name))
            model.set_world_pose_cmd(entities, self._math.Pose3d(at.x, at.y, at.z, 0, 0, at.yaw))

    def _after_step(self, _: Any, entities: Any) -> None:
        if self._steps % STEPS_PER_FRAME == 0:
            turned = sum(wheel.position(entities)[0] for wheel in self._wheels)
            self._state = self._base.world_pose(entities), turned * WHEEL_RADIUS / 2
