"""The node that stands in for the robot and its operator in a replay."""

from collections.abc import Callable, Iterable
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from tracking_bringup.recording import topics
from tracking_bringup.recording.topics import Role, Topic
from tracking_interfaces.action import Follow
from tracking_interfaces.msg import People
from tracking_interfaces.srv import SelectTarget
from tracking_util.ros.box_messages import box_of
from tracking_util.ros.qos import LATEST

QOS = {
    Role.IMAGE: LATEST,
    Role.INPUT: QoSProfile(depth=1),
    Role.REQUEST: QoSProfile(depth=1),
    Role.LATCHED: QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}
GOAL_ENDED = "the goal ended: "  # how the follower's own reason to disarm begins
REPLAYED_OVERLAP = 0.5  # intersection over union
FROM_OUTSIDE = (Follow.Result.ABANDONED, Follow.Result.INACTIVE)  # causes that no bag holds


class Player(Node):
    """Sends what came from outside the three nodes, and nothing that they sent each other."""

    def __init__(self, played: Iterable[Topic], note: Callable[[str], None]) -> None:
        super().__init__("player", start_parameter_services=False)
        self._note = note
        self._clock_out = self.create_publisher(Clock, "/clock", 1)
        self._outputs = {
            topic: self.create_publisher(topic.kind, topic.name, QOS[topic.role])
            for topic in played
            if topic.role in QOS
        }
        self._callers = {
            name: self.create_client(topics.SERVICES[name], name)
            for name in (topics.SELECT, topics.ARM, topics.STOP, topics.DISARM, topics.CLEAR)
        }
        self._follow = ActionClient(self, Follow, "follow")
        self.create_subscription(People, "people", lambda m: setattr(self, "_people", m), 1)
        self._people, self._selection = People(), SelectTarget.Request()
        self._goals: dict[bytes, Any] = {}  # the replay's, by the id of a recorded one that runs
        self._armed_from_outside = False
        self.was_asked_to_move = False

    def is_ready(self) -> bool:
        ready = all(caller.service_is_ready() for caller in self._callers.values())
        return ready and bool(self._follow.server_is_ready())

    def send_clock(self, time: int) -> None:
        self._clock_out.publish(Clock(clock=Time(nanoseconds=time).to_msg()))

    def play(self, topic: Topic, data: bytes) -> None:
        if topic.role is Role.EVENT:
            self._on_event(topic.name.rpartition("/")[0], deserialize_message(data, topic.kind))
        elif topic.role is not Role.REQUEST or self._armed_from_outside:
            self._outputs[topic].publish(data)

    def follow_nearest(self) -> None:
        """For a bag without goals. Call it after each image, until `was_asked_to_move`."""

        def on_answer(answer: Any) -> None:
            if answer.result().success:
                self._send_goal(b"", Follow.Goal())

        self._callers[topics.SELECT].call_async(SelectTarget.Request()).add_done_callback(on_answer)

    def _on_event(self, service: str, event: Any) -> None:
        goal = bytes(event.info.client_gid)
        for request in event.request:
            if service == topics.SELECT:
                self._selection = request
            elif service == topics.GOAL:
                self._send_goal(goal, request.goal)
            elif service == topics.CANCEL:
                self._cancel(goal)
            else:
                self._call_guard(service, request)
        for response in event.response:
            if service == topics.SELECT and response.success:
                self._select(self._selection, response)
            elif service == topics.RESULT:
                if response.result.error_code in FROM_OUTSIDE:
                    self._cancel(goal)
                self._goals.pop(goal, None)

    def _call_guard(self, service: str, request: Any) -> None:
        if service == topics.ARM:
            if self._goals:  # the follower's call
                return
            self._armed_from_outside = self.was_asked_to_move = True
        if not (service == topics.DISARM and request.reason.startswith(GOAL_ENDED)):
            self._callers[service].call_async(request)

    def _select(self, request: SelectTarget.Request, recorded: SelectTarget.Response) -> None:
        """Ids may differ from the recording's, so the box says who was meant."""
        box = box_of(recorded.box)
        by_box = SelectTarget.Request(mode=SelectTarget.Request.BOX, box=recorded.box)
        if request.id and request.mode in (SelectTarget.Request.ID, 0):
            overlaps = {one.id: box_of(one.box).overlap(box) for one in self._people.people}
            best = max(overlaps, key=overlaps.__getitem__, default=0)
            by_id = SelectTarget.Request(mode=SelectTarget.Request.ID, id=best)
            request = by_id if overlaps.get(best, 0) > REPLAYED_OVERLAP else by_box

        def on_answer(answer: Any) -> None:
            found = answer.result()
            is_same = not box.area or box_of(found.box).overlap(box) > REPLAYED_OVERLAP
            if request is not by_box and not (found.success and is_same):
                self._note(
                    f"the recorded box is selected, because the tracker said: {found.message}"
                )
                self._callers[topics.SELECT].call_async(by_box)

        self._callers[topics.SELECT].call_async(request).add_done_callback(on_answer)

    def _send_goal(self, recorded_id: bytes, goal: Follow.Goal) -> None:
        def on_result(answer: Any) -> None:
            self._note(f"the goal ended: {answer.result().result.message}")

        self._armed_from_outside, self.was_asked_to_move = False, True
        sent = self._goals[recorded_id] = self._follow.send_goal_async(goal)
        sent.add_done_callback(lambda f: f.result().get_result_async().add_done_callback(on_result))

    def _cancel(self, recorded_id: bytes) -> None:
        if (sent := self._goals.get(recorded_id)) and sent.done():
            sent.result().cancel_goal_async()
