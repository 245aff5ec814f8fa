"""One steady status from what the nodes report. Imports no ROS."""

import math
from collections import Counter, deque
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from turtlebot_tracking.console.phases import Alert, Phase
from turtlebot_tracking.tracking.states import Status

T = TypeVar("T")
STEADYING_TIME = 1.2  # s over which the words are steadied
STOP_ALERT = 2.0  # s
OUTCOME_SHOWN = 60.0  # s
STARTING = 3.0  # s in which a new goal may wait for its inputs, or gather speed, without an alarm
BATTERY_ALERT, BATTERY_PERIOD = 1.5, 60.0  # s
CALM = (Alert.IDLE, Alert.FOLLOWING, Alert.PAUSED, Alert.CALLING)
CATCHING_UP = 0.1  # m gained within STEADYING_TIME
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
    is_paused: bool = False
    is_counting: bool = False
    is_parked: bool = False  # the controller has ended its search
    is_battery_low: bool = False
    signal: Alert | None = None  # whom a countdown has just taken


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
        while abs(now - self._recent[0][0]) > STEADYING_TIME:
            self._recent.popleft()
        counts = Counter(value for _, value in self._recent)
        if abs(now - self._since) >= STEADYING_TIME and counts[self._value] < len(self._recent) / 5:
            self._value, self._since = counts.most_common(1)[0][0], now
        return self._value


class StatusFilter:
    def __init__(self) -> None:
        self._phase, self._cause = Steady[Phase](), Steady[str]()
        self._ranges: deque[tuple[float, float]] = deque()
        self._last, self._is_outdated = Reports(), True
        self._began_at = self._ended_at = self._warned_at = -math.inf
        self._has_seen = False  # the target, during this goal

    def refresh(self) -> None:
        """Show the next reports at once, unless the robot is under way."""
        self._is_outdated |= not self._last.under_way

    def update(self, now: float, reports: Reports) -> Wording:
        last, self._last = self._last, reports
        if reports.under_way and not last.under_way:
            self._began_at, self._has_seen = now, False
        ended = last.under_way and not reports.under_way
        if ended or last.last_end not in ("", reports.last_end):
            self._ended_at = now
        phase = self._busy(now, reports) if reports.under_way else _idle(reports)
        cause = reports.guard_reason or reports.fault
        if self._is_outdated or _mode(reports) != _mode(last):
            self._is_outdated = False
            self._phase.reset(now, Phase.STARTING if reports.under_way else phase)
            self._cause.reset(now, "" if reports.under_way else cause)
        phase, cause = self._phase.update(now, phase), self._cause.update(now, cause)
        is_busy = reports.under_way or reports.is_counting
        since_end = math.inf if is_busy else abs(now - self._ended_at)
        if reports.outcome and since_end < OUTCOME_SHOWN and not (cause or reports.is_paused):
            cause = f"Stopped: {reports.outcome}"
        alert = reports.signal or (Alert.STOPPED if since_end < STOP_ALERT else phase.alert)
        if reports.is_battery_low and alert in CALM:
            if abs(now - self._warned_at) > BATTERY_PERIOD:
                self._warned_at = now
            alert = Alert.BATTERY if abs(now - self._warned_at) < BATTERY_ALERT else alert
        return Wording(phase, _reason(phase, cause), alert)

    def _busy(self, now: float, reports: Reports) -> Phase:
        self._ranges.append((now, reports.range))
        while abs(now - self._ranges[0][0]) > STEADYING_TIME:
            self._ranges.popleft()
        phase = BUSY.get(reports.feedback, Phase.DRIVEN)
        self._has_seen |= phase in (Phase.FOLLOWING, Phase.BLOCKED)
        is_new = now - self._began_at < STARTING
        if phase is Phase.WAITING and is_new and not self._has_seen:
            return Phase.STARTING
        if phase is Phase.SEARCHING and (reports.is_parked or not self._has_seen):
            return Phase.PARKED if self._has_seen else Phase.EXPECTING
        gaining = self._ranges[0][1] - reports.range > CATCHING_UP
        behind = phase is Phase.FOLLOWING and reports.range > reports.too_far and not gaining
        return Phase.BEHIND if behind and not is_new else phase


def _mode(reports: Reports) -> tuple[bool, ...]:
    """A change in these is the user's own doing, and is shown at once."""
    return reports.under_way, reports.is_paused, reports.is_counting


def _idle(reports: Reports) -> Phase:
    if reports.is_counting:
        return Phase.COUNTDOWN
    if reports.is_paused and reports.target not in (None, Status.NO_TARGET):
        return Phase.PAUSED
    return IDLE.get(reports.target, Phase.HIDDEN)


def _reason(phase: Phase, cause: str) -> str:
    """A cause is given only where it explains the headline."""
    unexplained = Phase.STARTING, Phase.EXPECTING, Phase.SEARCHING, Phase.PARKED, Phase.BEHIND
    if not cause or phase in unexplained:
        return phase.reason
    return f"Taking care: {cause}" if phase is Phase.FOLLOWING else cause[:1].upper() + cause[1:]
