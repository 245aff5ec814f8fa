"""The floor and every source's obstacles, remembered in the odometry frame."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from turtlebot_tracking.costmap.floor_layer import FloorLayer
from turtlebot_tracking.costmap.grid import CLEAR, UNCHECKED, Grid
from turtlebot_tracking.costmap.obstacle_layer import ObstacleLayer
from turtlebot_tracking.costmap.settings import CostmapSettings
from turtlebot_tracking.costmap.source import Observation
from turtlebot_tracking.robot_model import CREEP, RobotModel

IN_VIEW_FOR = 0.4  # s; two turns of a slow laser


class Costmap:
    def __init__(self, robot: RobotModel, settings: CostmapSettings) -> None:
        self._robot, self._settings = robot, settings
        self._floor = FloorLayer(robot, settings.drop_margin)
        # One for each source, since a camera sees through what a laser hits, and the other way.
        self._obstacles: dict[str, ObstacleLayer] = defaultdict(lambda: ObstacleLayer(settings))
        self._clear_for = settings.clear_timeout

    def update(self, source: str, time: float, observation: Observation) -> None:
        self._floor.move_to(observation.pose)
        if floor := observation.floor:
            self._floor.update(time, observation.pose, floor)
            # A robot that creeps through its blind zone must arrive while the floor is trusted.
            self._clear_for = max(self._settings.clear_timeout, 1.5 * floor.blind_zone / CREEP)
        self._obstacles[source].update(time, observation, self._floor)
        self._floor.scan(time, observation)
        for layer in self._obstacles.values():
            layer.look_through(observation, self._floor)

    def grid(self, now: float) -> Grid:
        grid = self._floor.grid(now - self._clear_for, now - self._settings.scanned_timeout)
        for layer in self._obstacles.values():
            layer.draw(grid, now, self._robot.bumper)
        return grid

    def in_view(self, grid: Grid, now: float) -> Grid:
        """That grid, clear only where a source sees the space now."""
        is_old = np.maximum(self._floor.seen_at, self._floor.scanned_at) < now - IN_VIEW_FOR
        return replace(grid, cells=np.where(is_old & (grid.cells == CLEAR), UNCHECKED, grid.cells))
