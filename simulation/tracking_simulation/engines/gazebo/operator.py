"""The user in a scenario: selects the target, sends one goal, and watches."""

from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future
from visualization_msgs.msg import MarkerArray

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import GuardState, Target
from tracking_interfaces.srv import SelectTarget
from tracking_simulation.engines.stack import ENDED, SELECTING, WAITING
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.boxes import Box
from tracking_util.ros.box_messages import box_message
from turtlebot_tracking.nodes.sketch_markers import TOPIC


class Operator(Node):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__("operator", start_parameter_services=False)
        self._select = self.create_client(SelectTarget, "select_target")
        self._follow = ActionClient(self, Follow, "follow")
        self.create_subscription(Target, "target", lambda m: setattr(self, "target", m), 1)
        self.create_subscription(GuardState, "guard/state", lambda m: setattr(self, "guard", m), 10)
        self.create_subscription(OccupancyGrid, "free_space", lambda m: setattr(self, "grid", m), 1)
        self.create_subscription(MarkerArray, TOPIC, lambda m: setattr(self, "sketch", m), 1)
        side = getattr(Follow.Goal, scenario.side.upper())
        self._goal = Follow.Goal(distance=float(scenario.goal_distance), side=side)
        self.grid, self.sketch = OccupancyGrid(), MarkerArray()
        self._selection: Future | None = None
        self.target, self.guard = Target(), GuardState()
        self.state = SELECTING
        self.result: Follow.Result | None = None

    def act(self, box: Box | None) -> None:
        """One step a frame. With no `box` the nearest person is asked for, until there is one."""
        if not self._follow.server_is_ready():
            return
        if self._selection and self._selection.done() and self._selection.result().success:
            self.state = WAITING
            sent = self._follow.send_goal_async(self._goal, self._on_feedback)
            sent.add_done_callback(
                lambda goal: goal.result().get_result_async().add_done_callback(self._on_result)
            )
        elif self._selection is None or self._selection.done():
            request = SelectTarget.Request(box=box_message(box or Box(0, 0, 0, 0)))
            self._selection = self._select.call_async(request)

    def _on_feedback(self, message: Follow.Impl.FeedbackMessage) -> None:
        self.state = message.feedback.state

    def _on_result(self, answer: Future) -> None:
        self.result, self.state = answer.result().result, ENDED
