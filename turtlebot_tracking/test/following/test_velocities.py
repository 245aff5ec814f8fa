"""The paper's zones, and the ramp that every controller's velocity goes through."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.pose import Velocity
from turtlebot_tracking.following.velocity_smoother import ramped
from turtlebot_tracking.following.zones import zone_velocity
from turtlebot_tracking.robot_model import RobotModel


@pytest.mark.parametrize(("across", "turn"), [(0.1, 1), (0.5, 0), (0.9, -1)])
@pytest.mark.parametrize(("beyond", "drive"), [(1, 1), (0, 0), (-0.4, -1)])
def test_the_nine_zones(across, turn, beyond, drive):
    assert tuple(np.sign(zone_velocity(across, beyond))) == (drive, turn)


@given(st.lists(st.builds(Velocity, st.floats(-9, 9), st.floats(-9, 9)), max_size=40))
def test_velocity_keeps_within_kobukis_limits(wishes):
    last = Velocity()
    for wish in wishes:
        new = ramped(last, wish, 0.1, RobotModel())
        assert -0.1 <= new.linear <= 0.7
        assert abs(new.angular) <= 1.8
        assert -0.106 <= new.linear - last.linear <= (0.0801 if last.linear >= 0 else 0.106)
        assert abs(new.angular - last.angular) <= 0.3001
        last = new
