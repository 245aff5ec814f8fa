"""Between ROS messages and the algorithms' own types."""

import array
import math

import numpy as np
from geometry_msgs.msg import Quaternion, Twist
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from turtlebot_tracking.ranging.camera import Lens
from turtlebot_tracking.ranging.pose import Velocity
from turtlebot_tracking.safety.free_space import FreeSpace


def heading(yaw: float) -> Quaternion:
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def lens_of(message: CameraInfo) -> Lens | None:
    return Lens.calibrated(np.asarray(message.k), message.width, message.height)


def velocity_of(message: Twist) -> Velocity:
    return Velocity(message.linear.x, message.angular.z)


def twist(velocity: Velocity) -> Twist:
    message = Twist()
    message.linear.x, message.angular.z = map(float, velocity)
    return message


def grid_message(space: FreeSpace, header: Header) -> OccupancyGrid:
    grid = OccupancyGrid(header=header)
    grid.data = array.array("b", space.cells.tobytes())
    grid.info.resolution = space.resolution
    grid.info.height, grid.info.width = space.cells.shape
    grid.info.origin.position.x, grid.info.origin.position.y = map(float, space.corner)
    return grid


def free_space_of(grid: OccupancyGrid) -> FreeSpace:
    info, corner = grid.info, grid.info.origin.position
    cells = np.frombuffer(grid.data, np.int8).reshape(info.height, info.width)
    return FreeSpace(cells, np.array([corner.x, corner.y]), info.resolution)
