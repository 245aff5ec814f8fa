"""Everyone's tracks: the `people` topic, markers, and vision_msgs where that is installed."""

import importlib
import importlib.util
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from tracking_interfaces.msg import People, Person
from tracking_util.ros.box_messages import box_message
from turtlebot_tracking.tracking.states import TrackedPerson

WIDTH, HEIGHT = 0.5, 1.7  # m: a usual person's, since a low camera cannot measure them
TARGET_COLOUR, OTHER = (0.2, 0.85, 0.3), (0.3, 0.55, 1.0)
MARKER_LIFE = 0.5  # s


class PeoplePublisher:
    def __init__(self, node: Node) -> None:
        self._people = node.create_publisher(People, "people", 1)
        self._markers = node.create_publisher(MarkerArray, "people/markers", 1)
        self._vision: Any = None
        self._detections = None
        if importlib.util.find_spec("vision_msgs"):
            self._vision = importlib.import_module("vision_msgs.msg")
            kind = self._vision.Detection3DArray
            self._detections = node.create_publisher(kind, "people/detections", 1)

    @property
    def is_wanted(self) -> bool:
        publishers = self._people, self._markers, self._detections
        return any(one and one.get_subscription_count() for one in publishers)

    def publish(self, tracked: list[TrackedPerson], header: Header, in_odometry: Header) -> None:
        """`header` is the image's."""
        people = [_message(person) for person in tracked]
        boxes = [m.box for m, person in zip(people, tracked, strict=True) if person.is_visible]
        self._people.publish(
            People(header=header, boxes=boxes, people=people, odometry_frame=in_odometry.frame_id)
        )
        placed = [person for person in people if person.has_position]
        if self._markers.get_subscription_count():
            markers = [marker for person in placed for marker in _markers(person, in_odometry)]
            self._markers.publish(MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers]))
        if self._detections and self._detections.get_subscription_count():
            found = [self._detection(person, in_odometry) for person in placed]
            self._detections.publish(
                self._vision.Detection3DArray(header=in_odometry, detections=found)
            )

    def _detection(self, person: Person, header: Header) -> Any:
        result = self._vision.ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = "person", person.score
        result.pose.pose.position = _above(person, HEIGHT / 2)
        covariance = np.diag([0, 0, 0.1**2, 1e6, 1e6, 1e6])  # which way they face is not known
        covariance[:2, :2] = person.covariance.reshape(4, 4)[:2, :2]
        result.pose.covariance = covariance.ravel()
        detection = self._vision.Detection3D(header=header, id=str(person.id), results=[result])
        detection.bbox.center = result.pose.pose
        detection.bbox.size = Vector3(x=WIDTH, y=WIDTH, z=HEIGHT)
        return detection


def _message(person: TrackedPerson) -> Person:
    message = Person(id=person.id, is_target=person.is_target, box=box_message(person.box))
    message.score, message.unseen = float(person.score), float(person.unseen)
    message.target_probability = person.target_probability
    if person.place is not None and person.velocity is not None and person.covariance is not None:
        message.has_position = True
        message.position.x, message.position.y = person.place.tolist()
        message.velocity.x, message.velocity.y = person.velocity.tolist()
        message.covariance = person.covariance.astype(np.float32).ravel()
    return message


def _above(person: Person, height: float) -> Point:
    return Point(x=person.position.x, y=person.position.y, z=height)


def _markers(person: Person, header: Header) -> list[Marker]:
    """A cylinder, the id above it, and an arrow to where they will be in a second."""
    red, green, blue = TARGET_COLOUR if person.is_target else OTHER

    def marker(name: str, kind: int, opacity: float, *size: float) -> Marker:
        return Marker(
            header=header,
            ns=name,
            id=person.id,
            type=kind,
            scale=Vector3(x=size[0], y=size[1], z=size[2]),
            color=ColorRGBA(r=red, g=green, b=blue, a=opacity),
            lifetime=Duration(seconds=MARKER_LIFE).to_msg(),
        )

    body = marker("body", Marker.CYLINDER, 0.5, WIDTH, WIDTH, HEIGHT)
    body.pose.position = _above(person, HEIGHT / 2)
    label = marker("id", Marker.TEXT_VIEW_FACING, 1.0, 0.0, 0.0, 0.25)
    label.pose.position, label.text = _above(person, HEIGHT + 0.2), str(person.id)
    arrow = marker("velocity", Marker.ARROW, 1.0, 0.04, 0.1, 0.0)
    arrow.pose.position = _above(person, 0.05)
    arrow.points = [Point(), Point(x=person.velocity.x, y=person.velocity.y)]
    return [body, label, arrow]
