"""How far the robot's footprint is from things and from people."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from tracking_simulation.people.walkers import BODY
from tracking_simulation.worlds.furniture import Block, tree_of
from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.robot_model import RobotModel

TOUCH = 0.003  # m
SKIN = 0.015  # m round a polygon's core, so that its gaps can be negative too


class Contacts:
    def __init__(self, base: RobotModel, blocks: Sequence[Block]) -> None:
        self._tree = tree_of(blocks)
        self._radius = base.radius if base.is_round else SKIN
        core = shapely.Polygon(base.outline).buffer(-SKIN, join_style="mitre")
        self._core = None if base.is_round else shapely.get_coordinates(core)

    def _shape(self, pose: Pose) -> shapely.Geometry:
        if self._core is None:
            return shapely.points(pose.x, pose.y)
        return shapely.polygons(pose.to_world(self._core))

    def gaps(self, poses: Sequence[Pose]) -> Array:
        """To the nearest block, from each pose."""
        shapes = [self._shape(pose) for pose in poses]
        _, gaps = self._tree.query_nearest(shapes, return_distance=True, all_matches=False)
        return gaps - self._radius

    def gaps_to_people(self, pose: Pose, places: Sequence[Array | None]) -> Array:
        """Infinite for somebody who has gone."""
        centres = np.array([(math.nan, math.nan) if at is None else at for at in places])
        gaps = shapely.distance(self._shape(pose), shapely.points(np.nan_to_num(centres)))
        return np.where(np.isnan(centres[:, 0]), math.inf, gaps - self._radius - BODY)

    def is_touched_in_front(self, pose: Pose, people: Sequence[Array]) -> bool:
        shape, reach = self._shape(pose), self._radius + TOUCH
        blocks = self._tree.geometries[self._tree.query(shape, "dwithin", reach)]
        touched = [shapely.shortest_line(shape, block).coords[1] for block in blocks]
        if people:
            touched += list(np.array(people)[self.gaps_to_people(pose, people) < 0])
        return any(pose.to_local(np.array(place))[0] >= 0 for place in touched)
