"""What a controller has in mind, as markers for RViz."""

from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import Point, Vector3
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from tracking_util.arrays import Array
from turtlebot_tracking.following.controller import Sketch

TOPIC = "follower/markers"
LIFETIME = 0.5  # s
TEXT_HEIGHT = 0.7  # m
# By the sketch's field, which is also the marker's namespace: its type, its size and its colour.
STYLES = {
    "route": (Marker.LINE_STRIP, 0.03, (0.1, 0.45, 0.9)),
    "predictions": (Marker.LINE_LIST, 0.03, (1.0, 0.55, 0.15)),
    "belief": (Marker.POINTS, 0.08, (0.7, 0.25, 0.8)),
    "phase": (Marker.TEXT_VIEW_FACING, 0.2, (0.9, 0.9, 0.9)),
}


def _marker(name: str, header: Header, places: Array) -> Marker:
    kind, size, (red, green, blue) = STYLES[name]
    return Marker(
        header=header,
        ns=name,
        type=kind,
        action=Marker.ADD if len(places) or name == "phase" else Marker.DELETE,
        scale=Vector3(x=size, y=size, z=size),
        color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
        lifetime=Duration(seconds=LIFETIME).to_msg(),
        points=[Point(x=x, y=y) for x, y in np.reshape(places, (-1, 2)).astype(float).tolist()],
    )


class SketchMarkers:
    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._publisher = node.create_publisher(MarkerArray, TOPIC, 1)

    def publish(self, sketching: Callable[[], Sketch | None], frame: str, robot: Array) -> None:
        """The sketch is asked for only while somebody listens."""
        if not (self._publisher.get_subscription_count() and (sketch := sketching())):
            return
        header = Header(stamp=self._clock.now().to_msg(), frame_id=frame)
        label = _marker("phase", header, np.zeros(0))
        label.text, label.pose.position = sketch.phase, Point(x=robot[0], y=robot[1], z=TEXT_HEIGHT)
        shapes = [_marker(name, header, getattr(sketch, name)) for name in Sketch._fields[1:]]
        self._publisher.publish(MarkerArray(markers=[label, *shapes]))


def sketch_of(message: MarkerArray) -> Sketch | None:
    if not message.markers:
        return None
    label, *shapes = message.markers
    route, ends, belief = (np.reshape([(p.x, p.y) for p in m.points], (-1, 2)) for m in shapes)
    return Sketch(label.text, route, ends.reshape(-1, 2, 2), belief)
