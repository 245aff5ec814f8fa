import sys

from rclpy.action import ActionServer, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from tracking_interfaces.action import Follow
from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import Program, running

NAMESPACE = "forgetful"


def second_time(answer):
    """A callback whose first answer never leaves."""
    unanswered = []

    async def callback(*_):
        if not unanswered:
            unanswered.append(Future())
            await unanswered[0]
        return answer

    return callback


def finish(goal):
    goal.succeed()
    return Follow.Result(message="the time is up")


def test_the_command_asks_again_when_an_answer_is_lost():
    node, group = Node("servers", namespace=NAMESPACE), ReentrantCallbackGroup()
    selected = second_time(SelectTarget.Response(success=True))
    node.create_service(SelectTarget, "select_target", selected, callback_group=group)
    accepted = second_time(GoalResponse.ACCEPT)
    ActionServer(node, Follow, "follow", finish, goal_callback=accepted, callback_group=group)
    words = ("-m", "turtlebot_tracking.commands.follow", "--namespace", NAMESPACE)
    with running(node), Program(sys.executable, *words) as command:
        assert command.process.wait(60) == 0
        assert "the time is up" in command.output
