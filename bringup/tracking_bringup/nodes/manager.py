"""Brings lifecycle nodes up in order and down in reverse, and revives those that die or hang."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.client import Client
from rclpy.node import Node
from std_srvs.srv import Trigger

from tracking_bringup.nodes.heartbeats import HeartbeatMonitor
from tracking_bringup.nodes.settings import ManagerSettings
from tracking_util.ros import parameters
from tracking_util.ros.spinning import run

UNCONFIGURED, INACTIVE, ACTIVE = LADDER = (
    State.PRIMARY_STATE_UNCONFIGURED,
    State.PRIMARY_STATE_INACTIVE,
    State.PRIMARY_STATE_ACTIVE,
)
UP = {UNCONFIGURED: Transition.TRANSITION_CONFIGURE, INACTIVE: Transition.TRANSITION_ACTIVATE}
DOWN = {ACTIVE: Transition.TRANSITION_DEACTIVATE, INACTIVE: Transition.TRANSITION_CLEANUP}
POLL = 0.5  # s


class Managed:
    """Blocking calls to one node; they must not be made from the executor's thread."""

    def __init__(self, manager: Node, name: str, closing: threading.Event) -> None:
        self.name, self._closing = name, closing
        self._get = manager.create_client(GetState, f"{name}/get_state")
        self._change = manager.create_client(ChangeState, f"{name}/change_state")
        self.pending = True  # it has yet to be taken to the wanted state
        self.failed = False

    def _call(self, client: Client, request: Any, give_up: Callable[[], bool]) -> Any:
        if self._closing.is_set() or not client.service_is_ready():
            return None
        answered = threading.Event()
        future = client.call_async(request)
        future.add_done_callback(lambda _: answered.set())
        while not answered.wait(POLL):
            if self._closing.is_set() or not client.service_is_ready() or give_up():
                answered.wait(0.1)
                break
        client.remove_pending_request(future)
        return future.result()

    def is_present(self) -> bool:
        return bool(self._get.service_is_ready())

    def state(self) -> int | None:
        answer = self._call(self._get, GetState.Request(), give_up=lambda: True)
        return answer.current_state.id if answer else None

    def change(self, transition: int) -> bool | None:
        """None if there was no answer.

        Configuring may take minutes. A node that answers other calls is not at it any more.
        """
        request = ChangeState.Request(transition=Transition(id=transition))
        answer = self._call(self._change, request, give_up=lambda: self.state() is not None)
        return answer.success if answer else None


class LifecycleManager(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("lifecycle_manager", **options)
        parameters.declare(self, ManagerSettings)
        settings = parameters.read(self, ManagerSettings)
        self._closing, self._lock = threading.Event(), threading.Lock()
        names = settings.node_names.replace(",", " ").split()
        self._nodes = [Managed(self, name, self._closing) for name in names]
        self._wanted = ACTIVE if settings.autostart else None
        self._states: dict[str, int | None] = dict.fromkeys(names)
        self.failure = ""
        for name, state in {"startup": ACTIVE, "pause": INACTIVE, "reset": UNCONFIGURED}.items():
            self.create_service(Trigger, f"~/{name}", partial(self._on_wish, state))
        self.create_service(Trigger, "~/is_active", self._on_is_active)
        HeartbeatMonitor(self, names, settings.heartbeat_timeout, self._on_restart)
        self.context.on_shutdown(self._closing.set)
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()

    @property
    def is_active(self) -> bool:
        return all(state == ACTIVE for state in self._states.values())

    def destroy_node(self) -> None:
        self._closing.set()
        self._supervisor.join()
        super().destroy_node()

    def _on_wish(
        self, state: int, _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        with self._lock:
            self._wanted, self.failure = state, ""
            for node in self._nodes:
                node.pending, node.failed = True, False
        return Trigger.Response(success=True, message="under way; ask is_active for the outcome")

    def _on_restart(self, name: str) -> None:
        with self._lock:
            for node in self._nodes:
                if node.name == name:
                    node.pending, node.failed, self._states[name] = True, False, None

    def _on_is_active(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        idle = ", ".join(name for name, state in self._states.items() if state != ACTIVE)
        message = (self.failure or f"not active: {idle}") if idle else "all are active"
        return Trigger.Response(success=self.is_active, message=message)

    def _is_busy(self) -> bool:
        return not self.failure and any(node.pending for node in self._nodes)

    def _supervise(self) -> None:
        while not self._closing.wait(0.05 if self._is_busy() else POLL):
            wanted = self._wanted
            for node in self._nodes if wanted == ACTIVE else self._nodes[::-1]:
                if not self._tend(node, wanted) and wanted == ACTIVE:
                    break

    def _tend(self, node: Managed, wanted: int | None) -> bool:
        """Whether the nodes after this one may go on. A state that a user set is left alone."""
        known, state = self._states[node.name], node.state()
        self._states[node.name] = state
        if state is None:
            if known is not None and not self._closing.is_set() and not node.is_present():
                self.get_logger().warning(
                    f"{node.name} has gone; it will be brought up when it is back"
                )
            node.pending = True
            return False
        node.failed &= state != wanted
        if node.failed:
            return False
        while node.pending and wanted is not None and state != wanted and state in LADDER:
            rising = LADDER.index(state) < LADDER.index(wanted)
            done = node.change((UP if rising else DOWN)[state])
            if done is False:
                self.failure = f"{node.name} could not be brought up or down; see its log"
                self.get_logger().error(self.failure)
                node.failed = True
            if not done:
                return False
            state = self._states[node.name] = node.state()
            if state == ACTIVE:
                self.get_logger().info(f"{node.name} is active")
        with self._lock:
            node.pending &= wanted != self._wanted or state is None
        return True


def main() -> None:
    run(LifecycleManager)
