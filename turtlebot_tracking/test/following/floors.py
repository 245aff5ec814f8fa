"""Costmaps for tests."""

import numpy as np

from turtlebot_tracking.costmap.grid import BLOCKED, Grid


def floor(*obstacles, kind=BLOCKED):
    space = Grid(np.zeros((300, 500), np.int8), np.array([-4.0, -6.0]), 0.04)
    for corners in obstacles:
        (left, top), (right, bottom) = space.index(np.reshape(corners, (2, 2)))
        space.cells[top:bottom, left:right] = kind
    return space
