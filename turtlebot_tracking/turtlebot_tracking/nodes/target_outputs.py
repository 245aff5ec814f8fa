"""Everything that the tracker node publishes about the target."""

import math

from geometry_msgs.msg import PoseStamped
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from tracking_interfaces.msg import Target
from tracking_util.ros.box_messages import box_message
from tracking_util.ros.images import to_message
from turtlebot_tracking.nodes.conversions import heading
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.overlay import annotated
from turtlebot_tracking.tracking.states import Estimate


class TargetOutputs:
    def __init__(self, node: Node) -> None:
        self._target = node.create_publisher(Target, "target", 1)
        self._pose = node.create_publisher(PoseStamped, "target/pose", 1)
        self._image = node.create_publisher(Image, "target/image", 1)
        self._markers = node.create_publisher(MarkerArray, "target/markers", 1)

    def publish(
        self, frame: Frame, estimate: Estimate, selection: int, header: Header, in_odometry: Header
    ) -> None:
        target = Target(header=header, status=int(estimate.status), selection=selection)
        target.score, target.image_width = min(max(estimate.score, 0.0), 1.0), frame.image.shape[1]
        if estimate.box:
            target.box = box_message(estimate.box)
        if frame.surroundings and estimate.place is not None and estimate.velocity is not None:
            target.has_position = True
            target.range, target.bearing = frame.surroundings.pose.polar(estimate.place)
            target.position.x, target.position.y = map(float, estimate.place)
            target.velocity.x, target.velocity.y = map(float, estimate.velocity)
        self._target.publish(target)
        is_wanted = self._pose.get_subscription_count() or self._markers.get_subscription_count()
        if frame.surroundings and target.has_position and is_wanted:
            pose = PoseStamped(header=in_odometry)
            pose.pose.position = target.position
            yaw = math.remainder(frame.surroundings.pose.yaw + target.bearing, math.tau)
            pose.pose.orientation = heading(yaw)
            self._pose.publish(pose)
            if self._markers.get_subscription_count():
                self._markers.publish(MarkerArray(markers=[_marker(pose)]))
        if self._image.get_subscription_count():
            note = f"{target.range:.2f} m" if target.has_position else ""
            drawn = annotated(frame.image, estimate.status, estimate.box, note)
            self._image.publish(to_message(drawn, "bgr8", header))


def _marker(pose: PoseStamped) -> Marker:
    marker = Marker(header=pose.header, ns="target", type=Marker.CYLINDER, pose=pose.pose)
    marker.scale.x, marker.scale.y, marker.scale.z = 0.5, 0.5, 0.04
    marker.color = ColorRGBA(r=0.2, g=0.85, b=0.3, a=0.8)
    marker.lifetime = Duration(seconds=0.5).to_msg()
    return marker
