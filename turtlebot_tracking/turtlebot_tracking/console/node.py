"""The console node: what the page shows, and what its buttons do."""

import math
from concurrent.futures import Future
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from std_msgs.msg import String

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import GuardState, Heartbeat, Target
from tracking_util.diagnostics import Report
from tracking_util.errors import InputError
from tracking_util.lifecycle import ManagedNode
from tracking_util.qos import EVERY
from tracking_util.spinning import run
from turtlebot_tracking.console.access import invitation, launch_token, listen
from turtlebot_tracking.console.goals import GoalClient
from turtlebot_tracking.console.health import Health
from turtlebot_tracking.console.phases import Alert, Phase
from turtlebot_tracking.console.scene import FRESH, Scene
from turtlebot_tracking.console.server import Server
from turtlebot_tracking.console.services import Services, is_on_target, selection_of
from turtlebot_tracking.console.settings import ConsoleSettings
from turtlebot_tracking.console.status import Reports, StatusFilter, Wording
from turtlebot_tracking.following.controller import DISTANCES
from turtlebot_tracking.tracking.states import Status

TICK = 0.15  # s
GUARD_SILENCE = 2.5  # s; it reports once a second


class ConsoleNode(ManagedNode[ConsoleSettings]):
    """The server's thread uses the public names."""

    def __init__(self, **options: Any) -> None:
        super().__init__("console", ConsoleSettings, **options)
        self._calls, self._token = Services(self), launch_token()
        self._alerts = self.create_publisher(String, "alert", 10)
        self.goals, self.watchers = GoalClient(self), 0

    def connect(self) -> None:
        self._scene: Scene | None = None
        self._status, self._health = StatusFilter(), Health(self.get_namespace(), self.now())
        self._guard, self._feedback, self._alert = GuardState(), Follow.Feedback(), Alert.IDLE
        self._guard_at = self._feedback_at = self._alerted_at = -math.inf
        self.state: dict[str, Any] | None = None
        self.map: dict[str, Any] = {}
        self._selection = 0
        self.listen(GuardState, "guard/state", self._on_guard, EVERY)
        self.listen(DiagnosticArray, "/diagnostics", self._on_diagnostics, EVERY)
        self.listen(Heartbeat, "heartbeat", self._on_heartbeat, EVERY)
        # The topic, and not our client's callback, so that anyone's goal is shown.
        self.listen(Follow.Impl.FeedbackMessage, "follow/_action/feedback", self._on_feedback)
        listener = listen(self.settings)
        self._server = Server(self, listener, self._token)
        # Printed, not logged, because anyone on the ROS network can read the log.
        print(invitation(listener, self._token), flush=True)
        self.every(TICK, self._tick)

    def halt(self) -> None:
        self.goals.release(self.goals.leader)
        self._server.close()
        self._alerts.publish(String(data=Alert.IDLE.value))

    def report(self) -> Report:
        return Report("serving", values={"pages": str(self.watchers)})

    def _on_guard(self, state: GuardState) -> None:
        if state.armed and not self._guard.armed:
            self.goals.outcome = ""
        elif self._guard.armed and not state.armed:
            self.goals.note_disarmed(state.reason)
        self._guard, self._guard_at = state, self.now()

    def _on_heartbeat(self, beat: Heartbeat) -> None:
        self._health.hear_heartbeat(self.now(), beat.node)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        self._health.hear_diagnostics(message, under_way=self._under_way)

    def _on_feedback(self, message: Any) -> None:
        self._feedback, self._feedback_at = message.feedback, self.now()

    @property
    def _under_way(self) -> bool:
        armed = self._guard.armed and abs(self.now() - self._guard_at) < GUARD_SILENCE
        return armed or self.goals.leader is not None

    def _tick(self) -> None:
        self.goals.check_follower()
        self._watch()
        scene = self._scene if self._scene and self._scene.is_known else None
        target = scene.fresh(Target) if scene else None
        if self.state is None or (target and target.selection != self._selection):
            self._selection = target.selection if target else 0
            self._status.refresh()
        wording = self._status.update(self.now(), self._reports(target))
        self.state = self._state(scene, target, wording) if scene else None
        self.map = scene.map() if scene else {}
        if wording.alert != self._alert or abs(self.now() - self._alerted_at) >= 1:
            self._alert, self._alerted_at = wording.alert, self.now()
            self._alerts.publish(String(data=wording.alert.value))
            self.goals.ask_default_distance()

    def _watch(self) -> None:
        if self.watchers and not self._scene:
            self._scene = Scene(self)
        elif self._scene and not self.watchers:
            self._scene.close()
            self._scene = None

    def _reports(self, target: Target | None) -> Reports:
        now, is_ours = self.now(), self.goals.leader is not None
        feedback = self._feedback if abs(now - self._feedback_at) < FRESH else None
        distance = self.goals.distance if is_ours else DISTANCES[1]  # feedback does not give it
        return Reports(
            target=Status(target.status) if target else None,
            under_way=self._under_way,
            feedback=feedback.state if feedback else "waiting" * is_ours,
            range=feedback.range if feedback else math.nan,
            too_far=distance + self.settings.behind_margin,
            guard_reason=self._guard.reason * (self._guard.armed and self._under_way),
            fault=self._health.fault(now),
            outcome=self.goals.outcome,
            last_end=self.goals.last_end,
        )

    def _state(self, scene: Scene, target: Target | None, wording: Wording) -> dict[str, Any]:
        ranged = target and target.has_position and math.isfinite(target.range)
        return {
            "headline": wording.phase.headline,
            "reason": wording.reason,
            "alert": wording.alert,
            "live": target is not None,
            "ready": wording.phase is Phase.READY,
            "hasTarget": target is not None and target.status != Target.NO_TARGET,
            "foreign": self._under_way and self.goals.leader is None,
            "lastEnd": self.goals.last_end,
            "range": round(target.range, 1) if target and ranged else None,
            "distance": round(self.goals.distance, 2),
            "limits": DISTANCES,
            "battery": scene.battery(),
            "people": scene.boxes(),
        }

    def picture(self) -> bytes | None:
        return scene.picture() if (scene := self._scene) else None

    def select(self, kind: str, numbers: list[float]) -> Future[None] | None:
        """Not while following, when a touch by mistake would end the goal."""
        scene = self._scene
        image, target = (scene.fresh(Image), scene.fresh(Target)) if scene else (None, None)
        if not (image and target):
            raise InputError("There is no picture to choose from.")
        selection = selection_of(kind, numbers, image)
        if is_on_target(selection, target):
            return None
        if self._under_way:
            raise InputError("Press Stop before you choose another target.")
        self.goals.outcome = ""
        return self._calls.select(selection)

    def cut_out(self) -> Future[bytes]:
        return self._calls.cut_out()


def main() -> None:
    run(ConsoleNode)
