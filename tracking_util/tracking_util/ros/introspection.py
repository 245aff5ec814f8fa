"""Publishing what a node is asked to do, as ROS's service introspection does, for recordings."""

from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.service import Service
from rclpy.service_introspection import ServiceIntrospectionState
from service_msgs.msg import ServiceEventInfo

EVENTS = QoSProfile(depth=20)


def event_topic(service: str) -> str:
    return f"{service}/_service_event"


def recordable(node: Node, service: Service) -> None:
    """Publish each request and response on the service's event topic."""
    service.configure_introspection(node.get_clock(), EVENTS, ServiceIntrospectionState.CONTENTS)


class RecordableActionServer(ActionServer):
    """Publishes goals, cancellations and results, since Jazzy has no introspection of actions.

    The events of one goal have its id as their `client_gid`.
    """

    def __init__(
        self,
        node: Node,
        action: Any,
        name: str,
        execute: Callable[[ServerGoalHandle], Awaitable[Any]],
        *,
        cancel_callback: Callable[[ServerGoalHandle], CancelResponse],
        **options: Any,
    ) -> None:
        parts = action.Impl
        goals = _Events(node, parts.SendGoalService, f"{name}/_action/send_goal")
        cancellations = _Events(node, parts.CancelGoalService, f"{name}/_action/cancel_goal")
        results = _Events(node, parts.GetResultService, f"{name}/_action/get_result")

        async def announced(handle: ServerGoalHandle) -> Any:
            goals.request(handle, goal_id=handle.goal_id, goal=handle.request)
            result = await execute(handle)
            results.response(handle, status=handle.status, result=result)
            return result

        def on_cancel(handle: ServerGoalHandle) -> CancelResponse:
            cancellations.request(handle)
            return cancel_callback(handle)

        super().__init__(node, action, name, announced, cancel_callback=on_cancel, **options)


class _Events:
    def __init__(self, node: Node, service: Any, name: str) -> None:
        self._service, self._clock = service, node.get_clock()
        self._publisher = node.create_publisher(service.Event, event_topic(name), EVENTS)

    def request(self, handle: ServerGoalHandle, **fields: Any) -> None:
        request = self._service.Request(**fields)
        self._publish(handle, ServiceEventInfo.REQUEST_RECEIVED, request=[request])

    def response(self, handle: ServerGoalHandle, **fields: Any) -> None:
        response = self._service.Response(**fields)
        self._publish(handle, ServiceEventInfo.RESPONSE_SENT, response=[response])

    def _publish(self, handle: ServerGoalHandle, kind: int, **content: Any) -> None:
        stamp = self._clock.now().to_msg()
        info = ServiceEventInfo(event_type=kind, stamp=stamp, client_gid=handle.goal_id.uuid)
        self._publisher.publish(self._service.Event(info=info, **content))
