"""The base of our lifecycle nodes."""

import math
import os
import secrets
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, Generic, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile

from tracking_interfaces.msg import Heartbeat
from tracking_util.ros import parameters
from tracking_util.ros.clock import watchdog_clock
from tracking_util.ros.diagnostics import Report
from tracking_util.ros.inbox import Inbox, NeverRun
from tracking_util.ros.qos import LATEST

S = TypeVar("S")
HEARTBEAT_PERIOD = 1.0  # s
silent = partial(SubscriptionEventCallbacks, use_default_callbacks=False)


class ManagedNode(LifecycleNode, Generic[S]):
    """Subclasses fill in `load`, `connect`, `halt`, `retune`, `unload` and `report`."""

    settings: S
    heartbeat_grace = 0.0  # s, for a node whose ordinary work may hold up its executor

    def __init__(self, name: str, kind: type[S], **options: Any) -> None:
        super().__init__(name, **options)
        self._kind = kind
        self._connections = ExitStack()
        self._watchdog = watchdog_clock(self)
        self._failure = ""
        self.configured = self.active = False
        parameters.restore(self)
        parameters.declare(self, kind)
        self.add_on_set_parameters_callback(self._change_parameters)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_timer(1.0, self._publish_diagnostics)
        self.instance = secrets.randbits(63)
        self._heartbeat = self.create_publisher(Heartbeat, "heartbeat", 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # a paused simulation is not a hang
        self.create_timer(HEARTBEAT_PERIOD, self._beat, clock=steady)

    def create_publisher(self, *words: Any, **options: Any) -> Any:
        """Without rclpy's QoS warnings, which its executor polls on every message."""
        callbacks = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*words, **{"event_callbacks": callbacks, **options})

    def load(self) -> None:
        """Load models. `settings` is set and valid."""

    def connect(self) -> None:
        """Start afresh, with `listen` and `every`."""

    def halt(self) -> None:
        """Stop the robot and answer whoever is waiting."""

    def retune(self, settings: S) -> None:
        """Take over changed `live` settings, or raise a ValueError that says why not."""

    def unload(self) -> None:
        """Free what `load` made."""

    def report(self) -> Report:
        """How the active node is doing."""
        raise NotImplementedError

    def is_hung(self) -> bool:
        """Whether work on another thread has hung. The heartbeats then stop, to get a restart."""
        return False

    def now(self) -> float:
        return float(self._watchdog.now().nanoseconds * 1e-9)

    @property
    def inactive_reason(self) -> str:
        state = "inactive" if self.configured else "unconfigured"
        return f"{self.get_name()} is {state}" + (f": {self._failure}" if self._failure else "")

    def listen(
        self,
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        qos: QoSProfile | int = LATEST,
        *,
        within: float = math.inf,
    ) -> Callable[[], object]:
        """Subscribe until deactivation, or until the function that is returned is called.

        A message that has waited here for more than `within` seconds is dropped.
        """

        def while_active(message: Any, info: dict[str, Any]) -> None:
            received = info["received_timestamp"] * 1e-9  # 0 where the middleware keeps none
            if self.active and not (received and time.time() - received > within):
                callback(message)

        subscription = self.create_subscription(
            kind, topic, while_active, qos, event_callbacks=silent()
        )
        self._connections.callback(self.destroy_subscription, subscription)
        return lambda: self.destroy_subscription(subscription)

    def inbox(self, kind: type, topic: str, qos: QoSProfile = LATEST) -> Inbox:
        """As `listen`, for messages that can wait until the node needs them."""
        subscription = self.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=NeverRun(), event_callbacks=silent()
        )
        inbox = Inbox(self, subscription)
        self._connections.callback(inbox.close)
        return inbox

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """Call back on the watchdog clock until deactivation."""
        timer = self.create_timer(
            period, lambda: callback() if self.active else None, clock=self._watchdog
        )
        self._connections.callback(self.destroy_timer, timer)

    def at_deactivation(self, callback: Callable[[], None]) -> None:
        self._connections.callback(callback)

    def wind_down(self) -> None:
        """Deactivate and free, from any state."""
        self._disconnect()
        if self.configured:
            self.configured = False
            self.unload()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        def configure() -> None:
            self.settings = parameters.read(self, self._kind)
            self._beat(math.inf)
            self.load()
            self.configured = True
            parameters.keep(self, {})

        outcome = self._transition("configure", configure, TransitionCallbackReturn.FAILURE)
        self._beat()
        return outcome

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        def activate() -> None:
            with ExitStack() as undo:
                undo.enter_context(self._connections)
                self.connect()
                undo.pop_all()
            self.active = True

        return self._transition("activate", activate, TransitionCallbackReturn.FAILURE)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition("deactivate", self._disconnect, TransitionCallbackReturn.ERROR)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition("clean up", self.wind_down, TransitionCallbackReturn.ERROR)

    on_shutdown = on_error = on_cleanup

    def _transition(
        self, name: str, work: Callable[[], None], failed: TransitionCallbackReturn
    ) -> TransitionCallbackReturn:
        try:
            work()
        except Exception as error:  # rclpy would swallow it unseen
            explained = isinstance(error, ValueError | OSError)
            self._failure = str(error) if explained else traceback.format_exc()
            self.get_logger().error(f"cannot {name}: {self._failure}")
            return failed
        self._failure = ""
        return TransitionCallbackReturn.SUCCESS

    def _disconnect(self) -> None:
        with self._connections:
            if self.active:
                self.active = False
                self.halt()

    def _beat(self, grace: float = 0.0) -> None:
        if self.configured and self.is_hung():
            return
        beat = Heartbeat(node=self.get_name(), instance=self.instance, process=os.getpid())
        beat.grace = max(grace, self.heartbeat_grace)
        self._heartbeat.publish(beat)

    def _LifecycleNodeMixin__on_change_state(
        self, request: ChangeState.Request, response: ChangeState.Response
    ) -> ChangeState.Response:
        """rclpy's own handler kills the node when asked for a transition that is not available."""
        wanted = request.transition
        for number, label, *_ in self._state_machine.available_transitions:
            if wanted.label == label or (not wanted.label and wanted.id == number):
                return super()._LifecycleNodeMixin__on_change_state(request, response)
        return ChangeState.Response(success=False)

    def _change_parameters(self, changes: list[Parameter]) -> SetParametersResult:
        if self.configured:
            values = {change.name: change.value for change in changes}
            try:
                settings = parameters.changed(self, self._kind, values)
                self.retune(settings)
            except ValueError as error:
                return SetParametersResult(successful=False, reason=str(error))
            self.settings = settings
            parameters.keep(self, values)
        return SetParametersResult(successful=True)

    def _publish_diagnostics(self) -> None:
        report = self.report() if self.active else Report(self.inactive_reason, healthy=False)
        message = DiagnosticArray(status=[report.status(self.get_fully_qualified_name())])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
