"""What a replay's guard holds odometry against."""

from tracking_util.pose import Pose
from turtlebot_tracking.nodes.guard import GuardNode
from turtlebot_tracking.safety.motion import CommandedMotion


class RecordedMotion(CommandedMotion):
    """The wheels obeyed the recorded commands, so only those can show that odometry has stopped.

    Otherwise the guard would disarm whenever the replay drives where the recording stood still.
    """

    def __init__(self, node: GuardNode) -> None:
        """Takes the place of the active node's own."""
        super().__init__(node.settings.robot)
        self.recorded = CommandedMotion(node.settings.robot)
        node._guard._motion = self

    def hear_odometry(self, time: float, pose: Pose) -> bool:
        has_stopped = self.recorded.hear_odometry(time, pose)
        self._unexplained = self.recorded._unexplained
        return has_stopped

    def forget_odometry(self) -> None:
        super().forget_odometry()
        self.recorded.forget_odometry()
