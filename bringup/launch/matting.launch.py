"""The matting service alone."""

from launch import LaunchDescription
from tracking_bringup.launching import robot_actions


def generate_launch_description() -> LaunchDescription:
    unused = {"ros1_master": "", "console": "off"}
    switches = dict.fromkeys(("composed", "record", "rviz"), False)
    return LaunchDescription(robot_actions(part="matting", matting=True, **unused, **switches))
