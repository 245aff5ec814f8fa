import sys

import pytest
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import Target
from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import Program, running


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


def run_command(node, *options, status=Target.NO_TARGET):
    words = ("-m", "turtlebot_tracking.commands.follow", "--namespace", node.get_namespace())
    targets = node.create_publisher(Target, "target", 1)
    node.create_timer(0.1, lambda: targets.publish(Target(status=status)))
    with running(node), Program(sys.executable, *words, *options) as command:
        return command.process.wait(60), command.output


def test_the_command_asks_again_when_an_answer_is_lost():
    node, group = Node("servers", namespace="forgetful"), ReentrantCallbackGroup()
    selected = second_time(SelectTarget.Response(success=True))
    node.create_service(SelectTarget, "select_target", selected, callback_group=group)
    accepted = second_time(GoalResponse.ACCEPT)
    ActionServer(node, Follow, "follow", finish, goal_callback=accepted, callback_group=group)
    status, output = run_command(node)
    assert status == 0
    assert "the time is up" in output


def test_the_command_cancels_and_fails_when_no_feedback_comes():
    node, cancelled = Node("servers", namespace="mute"), Future()

    async def idle(goal):
        await cancelled
        goal.canceled()
        return Follow.Result(error_code=Follow.Result.CANCELLED)

    def cancel(_):
        cancelled.set_result(None)
        return CancelResponse.ACCEPT

    node.create_service(
        SelectTarget, "select_target", lambda *_: SelectTarget.Response(success=True)
    )
    group = ReentrantCallbackGroup()
    ActionServer(node, Follow, "follow", idle, cancel_callback=cancel, callback_group=group)
    status, output = run_command(node)
    assert status != 0
    assert "the follower sent no feedback" in output
    assert cancelled.done()


@pytest.mark.parametrize(("options", "selections"), [([], 0), (["--nearest"], 1)])
def test_the_command_keeps_the_chosen_person_unless_told_otherwise(options, selections):
    node, asked = Node("servers", namespace=f"keeping{selections}"), []
    answer = SelectTarget.Response(success=True)
    node.create_service(SelectTarget, "select_target", lambda r, _: asked.append(r) or answer)
    ActionServer(node, Follow, "follow", finish)
    assert run_command(node, *options, status=Target.LOST)[0] == 0
    assert len(asked) == selections
