"""Between ROS messages and the algorithms' own types."""

import array
import math

import numpy as np
from geometry_msgs.msg import Quaternion, Twist
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from tracking_util.pose import Velocity
from turtlebot_tracking.costmap.grid import Grid


def heading(yaw: float) -> Quaternion:
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def velocity_of(message: Twist) -> Velocity:
    return Velocity(message.linear.x, message.angular.z)


def twist(velocity: Velocity) -> Twist:
    message = Twist()
    message.linear.x, message.angular.z = map(float, velocity)
    return message


def grid_message(grid: Grid, header: Header) -> OccupancyGrid:
    message = OccupancyGrid(header=header)
    message.data, info = array.array("b", grid.cells.tobytes()), message.info
    info.resolution, (info.height, info.width) = grid.resolution, grid.cells.shape
    info.origin.position.x, info.origin.position.y = map(float, grid.corner)
    return message


def grid_of(grid: OccupancyGrid) -> Grid:
    info, corner = grid.info, grid.info.origin.position
    cells = np.frombuffer(grid.data, np.int8).reshape(info.height, info.width)
    return Grid(cells, np.array([corner.x, corner.y]), info.resolution)
