"""Random robots in random rooms: either an open path to drive, or requests that try to crash."""

import json
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tracking_system_tests.rooms.drive import FULL_AHEAD, Drive, Fault
from tracking_system_tests.rooms.world import Cuboid, World
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.robot_model import CREEP, RobotModel
from turtlebot_tracking.safety.guard import DEPTH, ODOMETRY, SCAN, GuardSettings
from turtlebot_tracking.sensing.camera import CameraSettings, Tilt

PATH = 3.0  # m that an open path must be driven
ROOM_BESIDE = 0.2  # m on each side of the robot, on an open path
PASSING_FAULTS = (Fault.HOLES, Fault.FALSE_RETURN, Fault.SILENT_ODOMETRY, Fault.SILENT_DEPTH)


class Outcome(NamedTuple):
    seed: int
    open_path: bool
    driven: bool  # to the end of the open path
    fell: bool
    touched_seen: bool  # something that a sensor had returned a point from
    touched_unseen: bool
    distance: float
    reason: str


def _robot(random: Generator) -> tuple[GuardSettings, Tilt]:
    half = random.uniform(0.12, 0.3)
    front, rear = half * random.uniform(0.7, 1.4, 2)
    corners = [[front, half], [-rear, half], [-rear, -half], [front, -half]]
    base = RobotModel(
        radius=half,
        footprint=json.dumps(corners) if random.random() < 0.4 else "",
        height=random.uniform(0.3, 1.2),
        max_speed=random.uniform(0.4, 1.5),
        max_turn=random.uniform(0.8, 2),
        acceleration=random.uniform(0.5, 1.5),
        braking=random.uniform(0.5, 1.5),
        latency=random.uniform(0.05, 0.25),
        cliff_sensors=random.random() < 0.7,
        blind_reverse=True,  # the harder case
    )
    wide = random.random() < 0.3  # like a D435
    camera = CameraSettings(
        x=half * random.uniform(-0.6, 0.6),
        y=random.uniform(-0.03, 0.03),
        height=0.2 + (base.height - 0.2) * random.random() ** 1.5,
        focal_length=335 if wide else 525,
        depth_width=87 if wide else 57,
        depth_height=58 if wide else 43,
        depth_near=0.25 if wide else 0.5,
    )
    # Any tilt that the guard says would do.
    most = math.radians(camera.depth_height / 2)
    tilt = Tilt(random.uniform(math.atan2(camera.height, 2.7) - most, most), random.normal(0, 0.01))
    scan = ScanSettings(
        enabled=random.random() < 0.3,
        x=half * random.uniform(-0.5, 0.5),
        height=random.uniform(0.1, 0.3),
        yaw=random.uniform(-180, 180),
    )
    hazards = random.random() < 0.6
    return GuardSettings(require_hazards=hazards, base=base, camera=camera, scan=scan), tilt


def _thing(random: Generator, x: float, y: float) -> Cuboid:
    """A box, a pole, a tall cupboard, or a shelf or table top with nothing under it."""
    kind = random.integers(4)
    length, width = random.uniform(0.03, 0.08, 2) if kind == 1 else random.uniform(0.15, 0.9, 2)
    top = random.uniform(*[(0.08, 0.4), (0.3, 1.5), (0.8, 2), (0.2, 1.1)][kind])
    bottom = top - random.uniform(0.03, 0.08) if kind == 3 else 0.0
    return Cuboid(x - length / 2, x + length / 2, y - width / 2, y + width / 2, top, bottom)


def _room(random: Generator, robot: RobotModel, heading: float, *, open_path: bool) -> World:
    """The robot starts at the origin, with room to turn."""
    start = Pose(yaw=heading)
    path = start.to_world(np.outer(np.arange(0, PATH + 1.5, 0.05), [1, 0]))
    kept_free = path if open_path else path[:1]
    berth = robot.outer_radius + (ROOM_BESIDE if open_path else 0.05)
    things = [
        _thing(random, *start.to_world(random.uniform((0.3, -1.5), (4.5, 1.5))))
        for _ in range(random.integers(2, 8))
    ]
    wall = random.choice([-1, 1]) * random.uniform(0.5, 6)
    things.append(Cuboid(-9, 9, wall - 0.02, wall + 0.02, 2.5, -3))

    def leaves_room(box: Cuboid) -> bool:
        nearest = kept_free.clip((box.x0, box.y0), (box.x1, box.y1))
        return bool(np.hypot(*(nearest - kept_free).T).min() > berth)

    world = World(list(filter(leaves_room, things)), drop=random.choice([0.17, 0.5, 3]))
    if random.random() < 0.4:
        world.edge = kept_free[:, 0].max() + berth + 0.1 * open_path + 3 * random.random() ** 2
    return world


def _hostile(random: Generator, drive: Drive) -> Velocity:
    """At a thing, at the drop, anywhere, or nonsense."""
    kind, world = random.random(), drive.world
    if kind < 0.55:
        goals = [np.clip(drive.pose.place, box[:4:2], box[1:4:2]) for box in world.cuboids]
        goals += [np.array([world.edge + 1, drive.pose.y])] * 3 * math.isfinite(world.edge)
        bearings = [drive.pose.polar(goal)[1] for goal in goals] or [0.0]
        return Velocity(9.0, 2 * min(bearings, key=lambda b: abs(b) * random.uniform(0.2, 1)))
    if kind < 0.95:
        return Velocity(random.choice([9, 9, 0.3, 0, -9]), random.choice([-9, -0.5, 0, 0.5, 9]))
    return Velocity(*random.choice([math.nan, math.inf, -math.inf, 1e300], 2))


def prepare(seed: int) -> tuple[Drive, Generator, bool]:
    random, open_path = np.random.default_rng(seed), seed % 3 == 0
    settings, tilt = _robot(random)
    heading = random.uniform(-math.pi, math.pi) if random.random() < 0.3 else random.normal(0, 0.5)
    world = _room(random, settings.robot, heading, open_path=open_path)
    delays = {name: 0.3 * random.random() ** 2 for name in (DEPTH, ODOMETRY, SCAN)}
    # Users measure the camera's height to within 2 cm.
    told = replace(settings.camera, height=settings.camera.height + random.uniform(-0.02, 0.02))
    noise, obedience = random.uniform(0.7, 1.5), random.uniform(1, 2)
    drive = Drive(world, settings, tilt, Pose(yaw=heading), delays, seed, noise, obedience)
    drive.told = told
    return drive, random, open_path


def trial(seed: int) -> Outcome:
    """Every third seed has an open path, on which faults pass. Elsewhere they may last."""
    drive, random, open_path = prepare(seed)
    lowest_ray = drive.tilt.pitch + math.radians(drive.settings.camera.depth_height / 2)
    creeping = drive.settings.camera.height / math.tan(lowest_ray) / CREEP
    limit = creeping + (15 if open_path else 5)
    faults = PASSING_FAULTS if open_path else tuple(Fault)
    fault, fault_at = faults[random.integers(len(faults))], creeping + random.uniform(-1, 4)
    lasts = random.uniform(0.3, 1) if open_path or random.random() < 0.3 else limit
    distance = 0.0
    while drive.time < limit and drive.guard.armed and not (drive.touched or drive.fell):
        if open_path and distance > PATH:
            break
        # Most hostile runs get out of the blind zone first, so that they reach full speed.
        straight = open_path or (seed % 4 and drive.time < creeping)
        if 0 <= drive.time - fault_at < lasts:
            drive.faults.add(fault)
        else:
            drive.faults.clear()
        before = drive.pose
        drive.go(random.uniform(0.1, 0.9), FULL_AHEAD if straight else _hostile(random, drive))
        distance += math.dist(before[:2], drive.pose[:2])
    reason = drive.guard.reason
    if not drive.guard.armed:
        drive.go(3)  # to a standstill
    unseen = drive.touched and not drive.touched_seen
    driven = open_path and distance > PATH
    return Outcome(
        seed, open_path, driven, drive.fell, drive.touched_seen, unseen, distance, reason
    )
