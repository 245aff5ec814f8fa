"""Tracker, follower, guard and their manager in one process, each on its own thread."""

from tracking_bringup.manager import LifecycleManager
from tracking_util.spinning import run
from turtlebot_tracking.nodes.follower import FollowerNode
from turtlebot_tracking.nodes.guard import GuardNode
from turtlebot_tracking.nodes.tracker import TrackerNode

COMPONENTS = {"guard": GuardNode, "tracker": TrackerNode, "follower": FollowerNode}


def main() -> None:
    run(*COMPONENTS.values(), LifecycleManager)


if __name__ == "__main__":
    main()
