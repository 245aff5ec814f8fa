"""The tracker node with a laser, on the stand-in."""

import pytest
from rclpy.parameter import Parameter

from tracking_interfaces.msg import People
from tracking_system_tests.harness import User, running, until
from tracking_system_tests.standin import Habits, StandIn
from turtlebot_tracking.nodes.tracker import TrackerNode


class Followed(StandIn):
    """Somebody stands 1.2 m to its left, where the camera does not look."""

    def _scan(self, header):
        scan = super()._scan(header)
        for beam in (*range(262, 267), *range(274, 279)):
            scan.ranges[beam] = 1.15
        return scan


def test_somebody_whom_only_the_laser_sees_is_among_the_people():
    laser = [Parameter("scan.enabled", value=True)]
    tracker = TrackerNode(namespace="laser_people", parameter_overrides=laser)
    robot, user, people = Followed(Habits(laser=True), "laser_people"), User("laser_people"), []
    user.create_subscription(People, "people", lambda message: people.extend(message.people), 10)
    tracker.trigger_configure()
    tracker.trigger_activate()
    with running(robot, user, tracker):
        beside = until(lambda: next((p for p in list(people) if not p.box.width), None), "legs")
    assert (beside.position.x, beside.position.y) == pytest.approx((0, 1.2), abs=0.15)
