import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turtlebot_tracking.robot_model import RobotModel


@given(st.lists(st.floats(0.1, 0.7), min_size=4, max_size=9), st.booleans())
def test_gaps_are_opencvs_for_any_outline_in_either_order(radii, clockwise):
    rim = radii * np.exp(1j * np.linspace(0, 2 * np.pi, len(radii), endpoint=False))
    corners = np.column_stack([rim.real, rim.imag])[:: -1 if clockwise else 1]
    places = np.random.default_rng(0).uniform(-1, 1, (40, 2))
    expected = [-cv2.pointPolygonTest(corners.astype("f4"), place, True) for place in places]
    robot = RobotModel(footprint=json.dumps(corners.tolist()))
    assert robot.gaps(places @ [1, 1j]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        "0.3",
        "[[0.3, 0.2], [0.1]]",
        "[[NaN, 0], [0, 1], [1, 1]]",
        "[[0.1, 0], [0.5, 0.2], [0.5, 0]]",
    ],
)
def test_a_wrong_footprint_is_named(text):
    with pytest.raises(ValueError, match=r"base\.footprint"):
        RobotModel(footprint=text)
