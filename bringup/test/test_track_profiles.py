"""`track` reads profiles without ROS, and must find the camera where the nodes do."""

import pytest

from tracking_bringup.parameter_values import settings_from
from tracking_bringup.profiles import node_parameters, shipped
from turtlebot_tracking.io.camera_place import camera_of, profile_parameters
from turtlebot_tracking.nodes.tracker_settings import TrackerSettings


@pytest.mark.parametrize("name", shipped())
def test_track_and_the_tracker_node_agree(name):
    node = settings_from(TrackerSettings, node_parameters(name)["tracker"])
    assert camera_of(profile_parameters(name)) == node.camera
