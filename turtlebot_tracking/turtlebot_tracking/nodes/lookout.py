"""The `people` topic: whom a user could select."""

from rclpy.node import Node
from std_msgs.msg import Header

from tracking_interfaces.msg import People
from tracking_util.boxes import box_message
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.selection import SURE
from turtlebot_tracking.tracking.survey import Errand, Surveyor

PERIOD = 0.25  # s


class Lookout:
    """Works only while someone listens, and never in the frame loop."""

    def __init__(self, node: Node, surveyor: Surveyor) -> None:
        self._node, self._surveyor, self._errand = node, surveyor, Errand(None)
        self._people = node.create_publisher(People, "people", 1)
        self._header, self._looked_at = Header(), 0.0

    def look(self, frame: Frame, header: Header) -> None:
        if survey := self._errand.collect(frame.time):
            boxes = [box_message(person.box) for person in survey.people if person.score >= SURE]
            self._people.publish(People(header=self._header, boxes=boxes))
        due = not self._errand.busy and abs(frame.time - self._looked_at) >= PERIOD
        if due and self._people.get_subscription_count():
            self._header, self._looked_at = header, frame.time
            self._errand.start(frame.time, lambda: self._surveyor.survey(frame))

    def close(self) -> None:
        self._errand.close()
        self._node.destroy_publisher(self._people)
