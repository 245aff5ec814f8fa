"""The guard's node in real time, with an obstacle source that stops answering."""

import threading

from geometry_msgs.msg import Twist, Vector3
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from tracking_system_tests.harness import User, running, until
from tracking_system_tests.standin import Habits, StandIn
from turtlebot_tracking.costmap.depth_source import DepthSource
from turtlebot_tracking.nodes.guard import GuardNode

ANSWERS = threading.Event()


class Stuck(DepthSource):
    def observe(self, reading, pose):
        ANSWERS.wait()
        return super().observe(reading, pose)


def test_the_guard_sends_zero_names_the_source_and_asks_for_a_restart():
    chosen = [Parameter("depth_source", value=f"{__name__}:Stuck")]
    guard = GuardNode(namespace="hung_source", parameter_overrides=chosen)
    robot, user = StandIn(Habits(), "hung_source"), User("hung_source")
    requests = user.create_publisher(Twist, "cmd_vel_requested", 1)
    user.create_timer(0.05, lambda: requests.publish(Twist(angular=Vector3(z=0.1))))
    guard.trigger_configure()
    guard.trigger_activate()
    commands = robot.room.commands
    ANSWERS.set()
    with running(robot, user, guard):
        user.insist(Trigger, "arm")
        until(lambda: commands and any(commands[-1][1:]), "a turn")
        ANSWERS.clear()
        try:
            until(lambda: ":Stuck takes over" in user.guard.reason, "the source's name")
            until(lambda: not any(commands[-1][1:]), "a zero velocity")
            count = len(commands)
            until(guard.is_hung, "the heartbeat to stop")
            assert user.insist(Trigger, "stop").success
            assert not any(any(command[1:]) for command in commands[count:])
        finally:
            ANSWERS.set()
