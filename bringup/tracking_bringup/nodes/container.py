"""Tracker, follower and guard in one process, each on its own thread."""

import argparse
import sys

from rclpy.utilities import remove_ros_args

from tracking_util.ros.spinning import run
from turtlebot_tracking.nodes.follower import FollowerNode
from turtlebot_tracking.nodes.guard import GuardNode
from turtlebot_tracking.nodes.tracker import TrackerNode

COMPONENTS = {"guard": GuardNode, "tracker": TrackerNode, "follower": FollowerNode}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", nargs="*", help=f"default: {' '.join(COMPONENTS)}")
    names = parser.parse_args(remove_ros_args(sys.argv)[1:]).nodes or list(COMPONENTS)
    if not set(names) <= set(COMPONENTS):
        parser.error(f"choose nodes from {', '.join(COMPONENTS)}")
    run(*(COMPONENTS[name] for name in names))
