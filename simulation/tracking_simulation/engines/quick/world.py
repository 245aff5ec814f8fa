"""A world without rendering: a base that rolls exactly, and sensors that are ray-cast."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tracking_simulation.engines.quick import raycast
from tracking_simulation.engines.quick.bodies import MATERIALS, Body
from tracking_simulation.engines.quick.labels import labelled
from tracking_simulation.engines.world import Frame
from tracking_simulation.people.walkers import Placement
from tracking_simulation.robot.contacts import Contacts
from tracking_simulation.robot.hardware import LASER_BEAMS, LASER_RANGES
from tracking_simulation.timing import STEP
from tracking_simulation.worlds.furniture import OBJECT, table_of
from tracking_simulation.worlds.scenario import Route, Scenario
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity, wrapped
from turtlebot_tracking.sensing.camera import DepthView, Intrinsics, Tilt

SHAPE = (120, 160)  # the guard thins a larger image to this width
LIGHT, PLAIN, BLACK = 0.8, 150, 18  # the share of white that comes back, and two grey levels


def _greys(route: Route) -> Array:
    """Of each of their cuboids. Depth fails on what is dark."""
    if not route.is_person:
        return np.array([PLAIN])
    look = route.appearance
    colours = np.array([look.shoes or look.skin, look.trousers, look.top, look.skin])
    return 255 * ((LIGHT * colours) ** (1 / 2.2)).mean(1)[MATERIALS]


class QuickWorld:
    def __init__(self, scenario: Scenario, image_width: int) -> None:
        self._scenario, self._hardware = scenario, scenario.hardware
        self._size = image_width, image_width * 3 // 4
        self._bodies = [Body(r.appearance) if r.is_person else None for r in scenario.routes]
        # Walls come first, since they let the caster skip what is behind them.
        blocks = sorted([*scenario.floor, *scenario.blocks], key=lambda block: -block.top)
        self._building = table_of(blocks)
        greys = [np.array([BLACK if block.kind == "screen" else PLAIN for block in blocks])]
        greys += map(_greys, scenario.routes)
        # The last of each is for a pixel that shows nothing.
        self._greys = np.concatenate([*greys, [PLAIN]]).astype(np.uint8)
        self._owners = np.append(np.repeat(range(len(greys)), list(map(len, greys))), 0)
        solid = [block for block in scenario.blocks if block.bottom < self._hardware.height]
        self._contacts, self._rays = Contacts(self._hardware.base, solid), self._camera_rays()
        self._pose, self._travel, self._room = Pose(*scenario.robot), 0.0, 0.0

    def _camera_rays(self) -> Array:
        camera = self._hardware.camera
        intrinsics, tilt = Intrinsics.nominal(camera, SHAPE), Tilt(self._scenario.camera_tilt)
        rows, columns = np.indices(SHAPE) + 0.5
        view = DepthView(np.zeros(SHAPE, np.float32), intrinsics, camera, tilt)
        ahead, left, up = np.moveaxis(view.rays(*intrinsics.slopes(columns, rows, SHAPE)), 2, 0)
        return np.dstack([np.arctan2(left, ahead), np.hypot(ahead, left), up])

    def warm_up(self, placements: Sequence[Placement]) -> Frame:
        return self.advance([], placements)

    def advance(self, speeds: list[Velocity], placements: Sequence[Placement]) -> Frame:
        for speed in speeds:
            self._roll(speed)
        return self.seen_from(self._pose, placements)

    def _roll(self, speed: Velocity) -> None:
        """Against a thing, the wheels slip."""
        (x, y, yaw), step, turn = self._pose, speed.linear * STEP, speed.angular * STEP
        heading = yaw + turn / 2
        pose = Pose(x + step * math.cos(heading), y + step * math.sin(heading), wrapped(yaw + turn))
        self._travel += step
        self._room -= abs(step) + abs(turn) * self._hardware.base.swing
        if self._room < 0:
            before, self._room = self._contacts.gaps([self._pose, pose])
            if self._room < min(before, 0) and before <= 0:
                return
        self._pose = pose

    def seen_from(self, robot: Pose, placements: Sequence[Placement]) -> Frame:
        hardware, parts = self._hardware, [self._building]
        for body, at in zip(self._bodies, placements, strict=True):
            moved = (at.x, at.y, at.yaw, 0, 0, at.z, at.z)
            parts.append(body.cuboids(at) if body else table_of([OBJECT]) + moved)
        cuboids, eye = np.vstack(parts), np.array(hardware.camera_pose(robot))
        depth, shown = raycast.picture(cuboids, eye, hardware.camera.height, self._rays)
        headings = np.array([at.yaw - robot.yaw for at in placements])
        labels = labelled(self._owners, shown, depth, self._rays, hardware.camera.height, headings)
        return Frame(
            self._greys.take(shown)[..., None],
            depth,
            robot,
            self._scenario.floor_height(robot.place),
            self._travel,
            self._scan(cuboids, robot) if hardware.laser.enabled else None,
            cv2.resize(labels, self._size, interpolation=cv2.INTER_NEAREST),
        )

    def _scan(self, cuboids: Array, robot: Pose) -> Array:
        eye, (near, far) = np.array(self._hardware.laser_pose(robot)), LASER_RANGES
        ranges = raycast.scan(cuboids, eye, self._hardware.laser.height, LASER_BEAMS)
        return np.where(ranges < near, -np.inf, np.where(ranges > far, np.inf, ranges))
