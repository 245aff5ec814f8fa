"""The `people` topic: whom a user could select."""

from rclpy.node import Node
from std_msgs.msg import Header

from tracking_interfaces.msg import People
from tracking_util.box_messages import box_message
from turtlebot_tracking.tracking.frames import Detections, Frame
from turtlebot_tracking.tracking.people_finder import PeopleFinder
from turtlebot_tracking.tracking.worker import Worker

PERIOD = 0.25  # s


class PeoplePublisher:
    """Works only while someone listens, and never in the frame loop."""

    def __init__(self, node: Node, finder: PeopleFinder) -> None:
        self._node, self._finder, self._worker = node, finder, Worker[Detections](None)
        self._people = node.create_publisher(People, "people", 1)
        self._header, self._looked_at = Header(), 0.0

    def look(self, frame: Frame, header: Header) -> None:
        if found := self._worker.collect(frame.time):
            boxes = [box_message(person.box) for person in self._finder.sure_of(found)]
            self._people.publish(People(header=self._header, boxes=boxes))
        due = not self._worker.busy and abs(frame.time - self._looked_at) >= PERIOD
        if due and self._people.get_subscription_count():
            self._header, self._looked_at = header, frame.time
            self._worker.start(frame.time, lambda: self._finder.find(frame))

    def close(self) -> None:
        self._worker.close()
        self._node.destroy_publisher(self._people)
