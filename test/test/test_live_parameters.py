import pytest
from rclpy.parameter import Parameter

from turtlebot_tracking.nodes.follower import FollowerNode
from turtlebot_tracking.nodes.guard import GuardNode


@pytest.fixture
def started():
    nodes = []

    def start(kind):
        nodes.append(kind(namespace="live"))
        nodes[-1].trigger_configure()
        nodes[-1].trigger_activate()
        return nodes[-1]

    yield start
    for node in nodes:
        node.wind_down()
        node.destroy_node()


def change(node, name, value):
    return node.set_parameters([Parameter(name, value=value)])[0]


def test_limits_change_at_once_and_are_checked_as_at_the_start(started):
    guard, follower = started(GuardNode), started(FollowerNode)
    assert change(guard, "margin", 0.2).successful
    assert change(follower, "controller.personal_space", 1).successful
    assert "must be 0.05 to 1.5 m/s" in change(guard, "base.max_speed", 9.0).reason
    assert "deactivate and clean up first" in change(follower, "controller", "zones").reason
    assert (guard.settings.margin, guard.settings.base.max_speed) == (0.2, 0.7)
    assert follower.settings.controller.settings.personal_space == 1.0


def test_another_plug_in_is_chosen_after_a_cleanup(started):
    follower = started(FollowerNode)
    follower.trigger_deactivate()
    follower.trigger_cleanup()
    assert change(follower, "controller", "zones").successful
    follower.trigger_configure()
    assert follower.settings.controller.name == "zones"
    assert not follower.has_parameter("controller.coast")
