"""The floor and every source's obstacles, remembered in the odometry frame."""

from collections import defaultdict

from tracking_util.pose import Pose
from turtlebot_tracking.costmap.floor_layer import FloorLayer
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.costmap.obstacle_layer import ObstacleLayer
from turtlebot_tracking.costmap.source import Observation
from turtlebot_tracking.robot_model import CREEP, RobotModel

CLEAR_FOR = 10.0  # s for which floor that was seen is taken to be still empty
SCANNED_FOR = 2.0  # s; long enough to reach, at a creep, what has just left the view


class Costmap:
    def __init__(self, robot: RobotModel, pose: Pose) -> None:
        self._robot, self._floor = robot, FloorLayer(robot, pose)
        # One for each source, since a camera sees through what a laser hits, and the other way.
        self._obstacles: dict[str, ObstacleLayer] = defaultdict(ObstacleLayer)
        self._clear_for = CLEAR_FOR

    def update(self, source: str, time: float, observation: Observation) -> None:
        if floor := observation.floor:
            self._floor.update(time, observation.pose, floor)
            # A robot that creeps through its blind zone must arrive while the floor is trusted.
            self._clear_for = max(CLEAR_FOR, 1.5 * floor.blind_zone / CREEP)
        self._obstacles[source].update(time, observation, self._floor)
        self._floor.scan(time, observation)
        for layer in self._obstacles.values():
            layer.look_through(observation, self._floor)

    def grid(self, now: float) -> Grid:
        grid = self._floor.grid(now - self._clear_for, now - SCANNED_FOR)
        for layer in self._obstacles.values():
            layer.draw(grid, now, self._robot.bumper)
        return grid
