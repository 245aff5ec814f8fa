"""Between ROS messages and the algorithms' own types."""

import array
import math

import numpy as np
from geometry_msgs.msg import Point, Quaternion, Twist, Vector3
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from tracking_interfaces.msg import People
from tracking_util.arrays import Array
from tracking_util.pose import Velocity
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.controller import Person


def heading(yaw: float) -> Quaternion:
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def velocity_of(message: Twist) -> Velocity:
    return Velocity(message.linear.x, message.angular.z)


def vector_of(message: Point | Vector3) -> Array:
    return np.array([message.x, message.y])


def bystanders_of(message: People) -> list[Person]:
    others = [
        Person(p.id, vector_of(p.position), vector_of(p.velocity), p.unseen, p.target_probability)
        for p in message.people
        if p.has_position and not p.is_target
    ]
    return [person for person in others if np.isfinite([person.place, person.velocity]).all()]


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
