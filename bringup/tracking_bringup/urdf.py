"""The robot's URDF, with the camera where the profile puts it."""

from xml.etree import ElementTree

from ament_index_python import get_package_share_path

from turtlebot_tracking.sensing.camera import CameraSettings


def robot_description(camera: CameraSettings) -> str:
    robot = ElementTree.parse(get_package_share_path("tracking_bringup") / "urdf/turtlebot2.urdf")
    for origin in robot.iterfind("joint[@name='camera_joint']/origin"):
        origin.set("xyz", f"{camera.x} {camera.y} {camera.height}")
    return ElementTree.tostring(robot.getroot(), encoding="unicode")
