"""The `button` topic and the `toggle` service: a countdown, a choice, and an ordinary goal."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from enum import Enum, auto
from typing import Any

from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from tracking_interfaces.msg import Hazards, Target
from tracking_interfaces.srv import Disarm
from tracking_util.errors import InputError
from tracking_util.ros.clock import seconds
from tracking_util.ros.introspection import event_topic
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.qos import EVERY
from tracking_util.ros.stamps import Ages, StampError
from turtlebot_tracking.console.goals import GoalClient
from turtlebot_tracking.console.hands_free.button import Button, Press
from turtlebot_tracking.console.hands_free.choice import Candidate, alone_in_front
from turtlebot_tracking.console.phases import Alert
from turtlebot_tracking.console.services import Selection, Services
from turtlebot_tracking.console.settings import ConsoleSettings

REST = 1.0  # s after a stop, a call or a stall of this node, in which nothing starts
CHOOSING = 3.0  # s after the countdown, by which somebody must have stood alone
STEADY = 0.4  # s for which they must have done so
SIGNAL = 2.5  # s for which the outcome is signalled; longer than the stop that it replaces
PRESSED = "the robot's button was pressed"


class Stage(Enum):
    IDLE = auto()
    COUNTDOWN = auto()  # and then choosing
    SELECTING = auto()
    RECOGNISING = auto()  # the goal has been sent for the person whom the tracker remembers


class Toggle:
    """Only the node's own thread calls it. `is_still` says that the robot surely has no goal."""

    # Of the countdown that is under way:
    _due: float
    _last_end: str
    _favourite: int  # who has stood alone, since `_favoured_at`
    _favoured_at: float
    _selected: Future[None]

    def __init__(
        self,
        node: ManagedNode[ConsoleSettings],
        goals: GoalClient,
        services: Services,
        is_still: Callable[[], bool],
    ) -> None:
        self._node, self._goals, self._services, self._is_still = node, goals, services, is_still
        self._stage, self._button, self._hazards = Stage.IDLE, Button(), ExitStack()
        self._ages = Ages("the button", "odometry", node.settings.clock)
        self._ticked_at = self._rests_from = node.now()
        self._signal, self._signalled_at = Alert.IDLE, -math.inf
        if node.settings.button:
            node.listen(Joy, "button", self._on_button, EVERY)
            # The guard is not armed yet, so its state does not show these calls.
            node.listen(Trigger.Event, event_topic("stop"), self._on_stop, EVERY)
            node.listen(Disarm.Event, event_topic("disarm"), self._on_stop, EVERY)

    @property
    def is_counting(self) -> bool:
        return self._stage in (Stage.COUNTDOWN, Stage.SELECTING)

    @property
    def signal(self) -> Alert | None:
        """Whom it has just taken."""
        return self._signal if abs(self._node.now() - self._signalled_at) < SIGNAL else None

    def toggle(self) -> tuple[bool, str]:
        """Whether it did anything, and what."""
        if self._stop():
            return True, "paused"
        if not self._node.settings.button:
            return False, "starting by the button is turned off"
        now, rested = self._node.now(), self._rests_from
        self._rests_from = now
        if now - rested < REST or now - self._ticked_at > REST:
            return False, f"too soon after the last call or stop; wait for {REST:g} s"
        self._stage, self._last_end = Stage.COUNTDOWN, self._goals.last_end
        self._due = now + self._node.settings.countdown
        self._signalled_at, self._goals.outcome = -math.inf, ""
        self._favourite, self._favoured_at = 0, now
        self._hazards.callback(self._node.listen(Hazards, "hazards", self._on_hazards, EVERY))
        return True, f"starting in {self._node.settings.countdown:g} s"

    def tick(self, target: Target | None, people: list[Candidate], *, is_following: bool) -> None:
        now = self._node.now()
        if now - self._ticked_at > REST:  # whatever has waited for this node is stale
            self._rests_from = now
            self._cancel("the console node was stalled")
        self._ticked_at = now
        self._goals.keep_alive(self)
        press = self._button.press(now)
        if press is Press.CLICK:
            self.toggle()
        elif press is Press.HOLD and self._is_still():
            self._forget()
        if self._stage is Stage.IDLE:
            return
        if self._goals.last_end != self._last_end or (self.is_counting and not self._is_still()):
            self._leave(Stage.IDLE)
        elif self._stage is Stage.RECOGNISING and is_following:
            self._leave(Stage.IDLE, Alert.RECOGNISED)
        elif self.is_counting and now >= self._due:
            try:
                self._start(now, target, people)
            except InputError as error:
                if now > self._due + CHOOSING:
                    self._cancel(f"the robot took nobody, because {error}", Alert.NOBODY)

    def _start(self, now: float, target: Target | None, people: list[Candidate]) -> None:
        """Raises an InputError for as long as it has nobody to follow."""
        if self._stage is Stage.SELECTING:
            if not self._selected.done():
                raise InputError("the tracker did not answer")
            if self._selected.exception():  # the detector has just missed them, so it tries again
                self._stage = Stage.COUNTDOWN
                raise InputError("the tracker did not see them clearly")
            return self._follow(Stage.IDLE, Alert.CHOSEN)
        if target is None:
            raise InputError("there is no camera picture")
        if target.status != Target.NO_TARGET:
            return self._follow(Stage.RECOGNISING)
        earlier, self._favourite = self._favourite, 0
        self._favourite = alone_in_front(people, self._node.settings.reach)
        if self._favourite != earlier:
            self._favoured_at = now
        if now - self._favoured_at < STEADY:
            raise InputError("nobody stood there for long enough")
        self._selected = self._services.select(Selection(mode=Selection.ID, id=self._favourite))
        self._stage = Stage.SELECTING
        return None

    def _follow(self, stage: Stage, signal: Alert | None = None) -> None:
        self._goals.follow(self, self._last_end)
        self._leave(stage, signal)

    def _forget(self) -> None:
        with suppress(InputError):  # then the tracker is down, and has forgotten them too
            self._services.select(Selection(mode=Selection.CLEAR))
        self._leave(Stage.IDLE, Alert.NOBODY)

    def _leave(self, stage: Stage, signal: Alert | None = None) -> None:
        self._stage = stage
        self._hazards.close()
        if signal:
            self._signal, self._signalled_at = signal, self._node.now()

    def _cancel(self, reason: str, signal: Alert | None = None) -> None:
        if self.is_counting:
            self._node.get_logger().info(f"it did not start: {reason}")
            self._leave(Stage.IDLE, signal)
            self._goals.stop(reason)

    def _stop(self) -> bool:
        """Returns whether there was anything to stop."""
        if self._is_still() and not self.is_counting:
            return False
        self._rests_from, self._signalled_at = self._node.now(), -math.inf
        self._leave(Stage.IDLE)
        self._goals.stop(PRESSED, pause=True)
        return True

    def _on_button(self, button: Joy) -> None:
        now, ros_now = self._node.now(), self._node.get_clock().now().nanoseconds * 1e-9
        try:
            age, is_fresh = self._ages.of(seconds(button.header.stamp), ros_now, now), True
        except StampError:
            age, is_fresh = 0.0, False
        is_down = any(button.buttons[:1])
        if self._button.hear(now - age, is_down=is_down, is_fresh=is_fresh) and self._stop():
            self._button.spend()

    def _on_hazards(self, hazards: Hazards) -> None:
        if hazards.bumper or hazards.cliff or hazards.wheel_drop:
            self._cancel("a bumper, cliff or wheel sensor was triggered")

    def _on_stop(self, event: Any) -> None:
        if event.request and self.is_counting and self._goals.last_end == self._last_end:
            self._cancel("stop was called")
