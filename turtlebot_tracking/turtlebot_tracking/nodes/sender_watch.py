"""Noticing that the `ros2 action send_goal` which sent a goal has gone."""

from rcl_interfaces.srv import GetParameterTypes
from rclpy.client import Client
from rclpy.node import Node
from rclpy.task import Future

COMMAND_LINE = "_ros2cli_send_goal"  # how its node's name starts
GRAPH_DELAY = 3.0  # s after a goal, by which its sender is in the graph
POLL_PERIOD, ABSENT_FOR = 0.25, 2.0  # s


class SenderWatch:
    """A killed process stays in the ROS graph for 20 s, so its node is asked for a sign of life."""

    def __init__(self, node: Node, action: str, now: float) -> None:
        self._node, self._topic = node, node.resolve_topic_name(f"{action}/_action/feedback")
        self._began = self._asked = self._answered = now
        self._client: Client | None = None
        self._question: Future | None = None

    def has_gone(self, now: float) -> bool:
        """Never true for a goal from a program, which can use `keep_alive`."""
        if now - self._asked >= POLL_PERIOD and (self._client or now - self._began < GRAPH_DELAY):
            self._asked = now
            self._ask(now)
        return self._client is not None and now - self._answered > ABSENT_FOR

    def _ask(self, now: float) -> None:
        readers = self._node.get_subscriptions_info_by_topic(self._topic)
        sender = next((r for r in readers if r.node_name.startswith(COMMAND_LINE)), None)
        if sender is None:
            return
        if self._client is None:
            name = f"{sender.node_namespace.rstrip('/')}/{sender.node_name}/get_parameter_types"
            self._client, self._answered = self._node.create_client(GetParameterTypes, name), now
        if self._question:
            self._client.remove_pending_request(self._question)
        self._question = self._client.call_async(GetParameterTypes.Request())
        self._question.add_done_callback(lambda _: setattr(self, "_answered", now))

    def close(self) -> None:
        if self._client:
            self._node.destroy_client(self._client)
