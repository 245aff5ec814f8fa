"""The console node: the page, the base's button, and the alerts."""

import math
from concurrent.futures import Future
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from std_msgs.msg import String
from std_srvs.srv import Trigger

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import GuardState, Heartbeat, Target
from tracking_util.errors import InputError
from tracking_util.ros.diagnostics import Report
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.qos import EVERY
from tracking_util.ros.spinning import run
from turtlebot_tracking.console.access import Token, listen
from turtlebot_tracking.console.battery import Batteries
from turtlebot_tracking.console.goals import GoalClient
from turtlebot_tracking.console.hands_free.toggle import Toggle
from turtlebot_tracking.console.health import Health
from turtlebot_tracking.console.phases import Alert, Phase
from turtlebot_tracking.console.scene import SCENE_TIMEOUT, Scene
from turtlebot_tracking.console.server import Server
from turtlebot_tracking.console.services import Services, is_on_target, selection_of
from turtlebot_tracking.console.settings import ConsoleSettings
from turtlebot_tracking.console.status import Reports, StatusFilter, Wording
from turtlebot_tracking.following.controller import DISTANCES
from turtlebot_tracking.following.follower import State
from turtlebot_tracking.following.goal import GUARD_SILENCE
from turtlebot_tracking.tracking.states import Status

TICK = 0.15  # s
CAN_FOLLOW = (Phase.READY, Phase.HIDDEN, Phase.LOST, Phase.PAUSED)


class ConsoleNode(ManagedNode[ConsoleSettings]):
    """The server's thread uses the public names."""

    def __init__(self, **options: Any) -> None:
        super().__init__("console", ConsoleSettings, **options)
        self._calls, self._token = Services(self), Token()
        self._alerts = self.create_publisher(String, "alert", 10)
        self.goals, self.watchers = GoalClient(self), 0
        self.create_service(Trigger, "toggle", self._on_toggle)

    def connect(self) -> None:
        self._scene: Scene | None = None
        self._status, self._health = StatusFilter(), Health(self.get_namespace(), self.now())
        self._guard, self._feedback, self._alert = GuardState(), Follow.Feedback(), Alert.IDLE
        self._guard_at = self._feedback_at = self._target_at = self._alerted_at = -math.inf
        self.state: dict[str, Any] | None = None
        self.map: dict[str, Any] = {}
        self._targets, self._target = self.inbox(Target, "target"), Target()
        self._batteries = Batteries(self)
        self._toggle = Toggle(self, self.goals, self._calls, self._is_still)
        self.listen(GuardState, "guard/state", self._on_guard, EVERY)
        self.listen(DiagnosticArray, "/diagnostics", self._on_diagnostics, EVERY)
        self.listen(Heartbeat, "heartbeat", self._on_heartbeat, EVERY)
        # The topic, and not our client's callback, so that anyone's goal is shown.
        self.listen(Follow.Impl.FeedbackMessage, "follow/_action/feedback", self._on_feedback)
        self._server = self._serve() if self.settings.page else None
        self.every(TICK, self._tick)

    def _serve(self) -> Server:
        listener = listen(self.settings)
        # Printed, not logged, because anyone on the ROS network can read the log.
        print(self._token.invitation(listener), flush=True)
        return Server(self, listener, self._token)

    def halt(self) -> None:
        if self.goals.leader is not None:
            self.goals.stop("the console was deactivated")
        if self._server:
            self._server.close()
        self._alerts.publish(String(data=Alert.IDLE.value))

    def report(self) -> Report:
        return Report("serving", values={"pages": str(self.watchers)})

    def _on_guard(self, state: GuardState) -> None:
        if state.armed and not self._guard.armed:
            self.goals.outcome, self.goals.is_paused = "", False
        elif self._guard.armed and not state.armed:
            self.goals.note_disarmed(state.reason)
            self._feedback_at = -math.inf  # or a quick Resume would seem to have seen the target
        self._guard, self._guard_at = state, self.now()

    def _on_heartbeat(self, beat: Heartbeat) -> None:
        self._health.hear_heartbeat(self.now(), beat.node)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        self._health.hear_diagnostics(message, under_way=self._under_way)

    def _on_feedback(self, message: Any) -> None:
        if self._guard.armed or message.feedback.state == State.WAITING:  # else it is a late one
            self._feedback, self._feedback_at = message.feedback, self.now()

    @property
    def _under_way(self) -> bool:
        armed = self._guard.armed and abs(self.now() - self._guard_at) < GUARD_SILENCE
        return armed or self.goals.leader is not None

    def _is_still(self) -> bool:
        return abs(self.now() - self._guard_at) < GUARD_SILENCE and not self._under_way

    def _on_toggle(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        success, message = self._toggle.toggle() if self.active else (False, self.inactive_reason)
        return Trigger.Response(success=success, message=message)

    def _fresh_target(self) -> Target | None:
        for target in self._targets:
            if target.selection != self._target.selection:
                self.goals.is_paused = False
                self._status.refresh()
            self._target, self._target_at = target, self.now()
        return self._target if abs(self.now() - self._target_at) < SCENE_TIMEOUT else None

    @property
    def _fresh_feedback(self) -> Follow.Feedback | None:
        return self._feedback if abs(self.now() - self._feedback_at) < SCENE_TIMEOUT else None

    def _tick(self) -> None:
        self.goals.check_follower()
        self._batteries.poll()
        self._watch()
        scene = self._scene if self._scene and self._scene.is_known else None
        target, feedback = self._fresh_target(), self._fresh_feedback
        people = scene.candidates() if scene and self._toggle.is_counting else []
        is_following = feedback is not None and feedback.state == State.FOLLOWING
        self._toggle.tick(target, people, is_following=is_following)
        wording = self._status.update(self.now(), self._reports(target))
        self.state = self._state(scene, target, wording) if scene else None
        self.map = scene.map() if scene else {}
        if wording.alert != self._alert or abs(self.now() - self._alerted_at) >= 1:
            self._alert, self._alerted_at = wording.alert, self.now()
            self._alerts.publish(String(data=wording.alert.value))
            self.goals.ask_default_distance()

    def _watch(self) -> None:
        is_wanted = self.watchers or self._toggle.is_counting
        if is_wanted and not self._scene:
            self._scene = Scene(self)
        elif self._scene and not is_wanted:
            self._scene.close()
            self._scene = None

    def _reports(self, target: Target | None) -> Reports:
        feedback, is_ours = self._fresh_feedback, self.goals.leader is not None
        distance = self.goals.distance if is_ours else DISTANCES[1]  # feedback does not give it
        return Reports(
            target=Status(target.status) if target else None,
            under_way=self._under_way,
            feedback=feedback.state if feedback else "waiting" * is_ours,
            range=feedback.range if feedback else math.nan,
            too_far=distance + self.settings.behind_margin,
            guard_reason=self._guard.reason * (self._guard.armed and self._under_way),
            fault=self._health.fault(self.now()),
            outcome=self.goals.outcome,
            last_end=self.goals.last_end,
            is_paused=self.goals.is_paused,
            is_counting=self._toggle.is_counting,
            is_parked=self._health.is_parked,
            is_battery_low=self._batteries.is_low,
            signal=self._toggle.signal,
        )

    def _state(self, scene: Scene, target: Target | None, wording: Wording) -> dict[str, Any]:
        ranged = target and target.has_position and math.isfinite(target.range)
        is_in_view = target is not None and target.status == Target.TRACKING
        return {
            "headline": wording.phase.headline,
            "reason": wording.reason,
            "step": wording.phase.step,
            "alert": wording.alert,
            "live": target is not None,
            "ready": wording.phase in CAN_FOLLOW,
            "paused": wording.phase is Phase.PAUSED,
            "busy": self._under_way or self._toggle.is_counting,
            "canCutOut": is_in_view and self._calls.has_matting,
            "foreign": self._under_way and self.goals.leader is None,
            "lastEnd": self.goals.last_end,
            "range": round(target.range, 1) if target and ranged else None,
            "distance": round(self.goals.distance, 2),
            "limits": DISTANCES,
            "battery": self._batteries.base,
            "computerLow": self._batteries.is_computer_low,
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
        if self._under_way or self._toggle.is_counting:
            raise InputError("Press Stop before you choose another target.")
        self.goals.outcome = ""
        return self._calls.select(selection)

    def cut_out(self) -> Future[bytes]:
        return self._calls.cut_out()


def main() -> None:
    run(ConsoleNode)
