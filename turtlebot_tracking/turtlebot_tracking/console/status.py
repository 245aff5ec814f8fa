"""One steady status from what the nodes report. Imports no ROS."""

import math
from collections import Counter, deque
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from turtlebot_tracking.console.phases import Alert, Phase
from turtlebot_tracking.tracking.states import Status

T = TypeVar("T")
WINDOW = 1.2  # s over which the words are steadied
STOP_ALERT = 2.0  # s
OUTCOME_SHOWN = 60.0  # s
CATCHING_UP = 0.1  # m gained within WINDOW
IDLE = {
    None: Phase.NO_PICTURE,
    Status.NO_TARGET: Phase.NO_TARGET,
    Status.TRACKING: Phase.READY,
    Status.LOST: Phase.LOST,
}
BUSY = {
    "following": Phase.FOLLOWING,
    "searching": Phase.SEARCHING,
    "blocked": Phase.BLOCKED,
    "waiting": Phase.WAITING,
}


@dataclass(frozen=True)
class Reports:
    """What the nodes say at one moment."""

    target: Status | None = None  # None while the tracker is silent
    under_way: bool = False
    feedback: str = ""  # the follow action's state; empty if there is none
    range: float = math.nan  # m
    too_far: float = math.inf  # m
    guard_reason: str = ""
    fault: str = ""  # from the nodes' diagnostics
    outcome: str = ""  # why the last goal ended
    last_end: str = ""  # changes at each end, also of a goal too brief to be seen under way


class Wording(NamedTuple):
    phase: Phase
    reason: str
    alert: Alert


class Steady(Generic[T]):
    """Keeps a value until it has become rare, so that two values in turn do not flicker."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, T]] = deque()

    def reset(self, now: float, value: T) -> None:
        self._recent.clear()
        self._value, self._since = value, now

    def update(self, now: float, value: T) -> T:
        self._recent.append((now, value))
        while abs(now - self._recent[0][0]) > WINDOW:
            self._recent.popleft()
        counts = Counter(value for _, value in self._recent)
        if abs(now - self._since) >= WINDOW and counts[self._value] < len(self._recent) / 5:
            self._value, self._since = counts.most_common(1)[0][0], now
        return self._value


class StatusFilter:
    def __init__(self) -> None:
        self._phase, self._cause = Steady[Phase](), Steady[str]()
        self._ranges: deque[tuple[float, float]] = deque()
        self._under_way: bool | None = None
        self._ended_at, self._last_end = -math.inf, ""

    def refresh(self) -> None:
        """Show the next reports at once, unless the robot is under way."""
        self._under_way = self._under_way or None

    def update(self, now: float, reports: Reports) -> Wording:
        phase = self._phase_of(now, reports)
        cause = reports.guard_reason or reports.fault
        ended = self._under_way and not reports.under_way
        if ended or self._last_end not in ("", reports.last_end):
            self._ended_at = now
        self._last_end = reports.last_end
        if reports.under_way != self._under_way:
            self._under_way = reports.under_way
            self._phase.reset(now, Phase.STARTING if reports.under_way else phase)
            self._cause.reset(now, "" if reports.under_way else cause)
        phase, cause = self._phase.update(now, phase), self._cause.update(now, cause)
        since_end = math.inf if reports.under_way else abs(now - self._ended_at)
        if reports.outcome and since_end < OUTCOME_SHOWN and not cause:
            cause = f"Stopped: {reports.outcome}"
        alert = Alert.STOPPED if since_end < STOP_ALERT else phase.alert
        return Wording(phase, _reason(phase, cause), alert)

    def _phase_of(self, now: float, reports: Reports) -> Phase:
        if not reports.under_way:
            return IDLE.get(reports.target, Phase.HIDDEN)
        self._ranges.append((now, reports.range))
        while abs(now - self._ranges[0][0]) > WINDOW:
            self._ranges.popleft()
        phase = BUSY.get(reports.feedback, Phase.DRIVEN)
        gaining = self._ranges[0][1] - reports.range > CATCHING_UP
        behind = phase is Phase.FOLLOWING and reports.range > reports.too_far and not gaining
        return Phase.BEHIND if behind else phase


def _reason(phase: Phase, cause: str) -> str:
    """A cause is given only where it explains the headline."""
    if not cause or phase in (Phase.STARTING, Phase.SEARCHING, Phase.BEHIND):
        return phase.reason
    return f"Taking care: {cause}" if phase is Phase.FOLLOWING else cause[:1].upper() + cause[1:]
