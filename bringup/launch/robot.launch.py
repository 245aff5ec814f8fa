"""Everything that a robot needs to follow someone. Its drivers are started separately."""

from launch import LaunchDescription
from tracking_bringup.launching import robot_actions


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(robot_actions())
