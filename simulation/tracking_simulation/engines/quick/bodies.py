"""A walking person as a stack of cuboids, with the proportions and the gait of Gazebo's."""

import math

import numpy as np

from tracking_simulation.people.appearance import STOUTEST, Appearance
from tracking_simulation.people.walkers import Placement
from tracking_util.arrays import Array

CYCLE = 1.3956  # m of two steps
SHOES, TROUSERS, TOP, SKIN = range(4)
# For somebody 1.8 m tall, in metres: what it is made of, how far it swings ahead, its place
# ahead and to the left, its length and width, and its bottom and top.
_LIMB = [
    (SHOES, 0.36, -0.03, 0.08, 0.24, 0.09, 0.0, 0.1),
    (TROUSERS, 0.3, -0.08, 0.08, 0.13, 0.11, 0.1, 0.3),
    (TROUSERS, 0.22, 0.02, 0.08, 0.15, 0.12, 0.3, 0.5),
    (TROUSERS, 0.13, 0.03, 0.09, 0.15, 0.13, 0.5, 0.7),
    (TROUSERS, 0.05, 0.02, 0.09, 0.18, 0.16, 0.7, 0.95),
    (TOP, -0.12, 0.02, 0.23, 0.1, 0.08, 0.8, 1.42),
]
_PARTS = np.array(
    [
        *_LIMB,
        *((kind, -swing, ahead, -left, *size) for kind, swing, ahead, left, *size in _LIMB),
        (TOP, 0, 0, 0, 0.22, 0.34, 0.95, 1.52),
        (SKIN, 0, 0.02, 0, 0.17, 0.14, 1.52, 1.8),
    ]
)
MATERIALS = _PARTS[:, 0].astype(int)


class Body:
    def __init__(self, appearance: Appearance) -> None:
        self._scale, parts = appearance.scale, _PARTS[:, 1:] * appearance.scale
        parts[np.isin(MATERIALS, (TROUSERS, TOP)), 3:5] += 2 * STOUTEST * appearance.build
        self._swings, self._places = parts[:, 0], parts[:, 1] + 1j * parts[:, 2]
        self._standing = np.column_stack([np.zeros((len(parts), 3)), parts[:, 3:]])

    def cuboids(self, at: Placement) -> Array:
        swing = math.cos(math.tau * at.walked / (CYCLE * self._scale))
        turn = complex(math.cos(at.yaw), math.sin(at.yaw))
        places = (self._places + swing * self._swings) * turn
        cuboids = self._standing + np.array([at.x, at.y, at.yaw, 0, 0, at.z, at.z])
        cuboids[:, :2] += places[:, None].view(float)
        return cuboids
