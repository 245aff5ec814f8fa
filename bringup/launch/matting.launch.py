"""The matting service alone."""

from launch import LaunchDescription
from tracking_bringup.launching import robot_actions
from tracking_bringup.matting import ONLY_MATTING


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(robot_actions(**ONLY_MATTING))
