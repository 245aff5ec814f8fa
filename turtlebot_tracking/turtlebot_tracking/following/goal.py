"""One goal of following: its limits and its endings."""

from enum import Enum, auto
from typing import NamedTuple

from turtlebot_tracking.following import side
from turtlebot_tracking.following.controller import DISTANCES
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, State

LONGEST_SILENCE = 25.0  # s without usable input, however patient it is
GUARD_SILENCE = 2.5  # s; it reports once a second
STALL = 1.5  # s without a turn for the follower; the guard is about to disarm, or has
IN_FLIGHT = 0.099  # s for which a message may predate the selection that came with the goal


class Ending(Enum):
    """Named as in the follow action's result."""

    NONE = auto()
    CANCELLED = auto()
    REPLACED = auto()
    INVALID_GOAL = auto()
    NO_TARGET = auto()
    TARGET_LOST = auto()
    BLOCKED = auto()
    DISARMED = auto()
    NO_INPUT = auto()
    INACTIVE = auto()
    ABANDONED = auto()
    PLUGIN_FAILED = auto()


class Outcome(NamedTuple):
    ending: Ending
    message: str


def refusal(request: Request, settings: FollowerSettings) -> str:
    """What is wrong with a request; empty if nothing."""
    low, high = DISTANCES
    if request.distance and not low <= request.distance <= high:
        return f"distance is {request.distance:g}; it must be {low:g} to {high:g} m, or 0"
    for name in ("time_limit", "keep_alive"):
        if not getattr(request, name) >= 0:
            return f"{name} is {getattr(request, name):g}; it must be 0 or more seconds"
    return (
        side.refusal(request.distance or settings.distance, settings.camera) if request.side else ""
    )


def limit_reached(follower: Follower, now: float) -> Outcome | None:
    """The endings that come of the follower's own work."""
    settings = follower.settings
    patience = max(settings.patience, 2 * settings.timeout)
    if follower.failure:
        return Outcome(Ending.PLUGIN_FAILED, follower.failure)
    if 0 < follower.request.time_limit <= now - follower.began:
        return _at_time_limit(follower)
    if now - follower.informed_at > (silence := min(patience, LONGEST_SILENCE)):
        return Outcome(Ending.NO_INPUT, f"had no usable input for {silence:g} s")
    if follower.state is State.WAITING:
        return None
    if now - (follower.sighting.time if follower.sighting else follower.began) > patience:
        message = f"lost the target, and did not find it in {patience:g} s"
        return Outcome(Ending.TARGET_LOST, message)
    if now - follower.progressed_at > patience:
        return Outcome(Ending.BLOCKED, f"found no safe way to the target in {patience:g} s")
    return None


def _at_time_limit(follower: Follower) -> Outcome:
    limit, state = f"{follower.request.time_limit:g} s", follower.state
    if follower.has_followed:
        at_end = f", and was {state} at the end" * (state is not State.FOLLOWING)
        return Outcome(Ending.NONE, f"followed for {limit}{at_end}")
    if state is State.WAITING:
        return Outcome(Ending.NO_INPUT, f"did not move in {limit}, for lack of usable input")
    if state is State.SEARCHING:
        return Outcome(Ending.TARGET_LOST, f"did not find the target in {limit}")
    return Outcome(Ending.BLOCKED, f"did not get under way in {limit}")


class Goal:
    """Adds the endings that come of the guard, the selection and the goal's sender."""

    def __init__(self, follower: Follower, earlier: "Goal | None" = None) -> None:
        """It keeps the selection and the armed guard of an `earlier` goal that it replaces."""
        self.follower = follower
        self.selection: int | None = earlier.selection if earlier else None
        self.is_armed: bool = earlier.is_armed if earlier else False
        self.alive_at = self.ran_at = self._guard_at = follower.began

    def stall(self, now: float) -> Outcome | None:
        """Otherwise the others would get the blame for the silence."""
        if (stall := now - self.ran_at) > STALL:
            return Outcome(Ending.NO_INPUT, f"the follower itself was stalled for {stall:.1f} s")
        return None

    def hear_guard(self, now: float, reason: str, *, is_armed: bool) -> Outcome | None:
        self._guard_at, was_armed = now, self.is_armed
        self.is_armed |= is_armed
        if was_armed and not is_armed:
            return Outcome(Ending.DISARMED, f"the guard disarmed: {reason}")
        return None

    def hear_selection(self, now: float, selection: int, *, has_target: bool) -> Outcome | None:
        if self.selection is None:
            if now - self.follower.began < IN_FLIGHT:
                return None
            self.selection = selection
        if not has_target:
            return Outcome(Ending.NO_TARGET, "no target is selected: call select_target first")
        if selection != self.selection:
            return Outcome(Ending.NO_TARGET, "another target was selected")
        return None

    def outcome(self, now: float, missing: str, guard_reason: str) -> Outcome | None:
        """`missing` says which input is, and `guard_reason` why the guard holds the robot."""
        follower, stall = self.follower, self.stall(now)
        outcome = limit_reached(follower, now)
        if outcome and follower.failure:  # a process that is frozen in a call makes it look slow
            return _explained(outcome, stall.message if stall else "")
        if stall:
            return stall
        if 0 < follower.request.keep_alive < now - self.alive_at:
            return Outcome(Ending.ABANDONED, "whoever sent the goal fell silent")
        if now - self._guard_at > GUARD_SILENCE:
            return Outcome(Ending.DISARMED, "the guard fell silent")
        if not self.is_armed and now - follower.began > GUARD_SILENCE:
            # It is not called again, which could undo a `stop` that came in between.
            message = "the guard did not answer the call to arm it; try again"
            return Outcome(Ending.DISARMED, message)
        causes = {Ending.NO_INPUT: missing, Ending.BLOCKED: guard_reason or follower.hindrance}
        return outcome and _explained(outcome, causes.get(outcome.ending, ""))


def _explained(outcome: Outcome, cause: str) -> Outcome:
    return outcome._replace(message=f"{outcome.message}: {cause}") if cause else outcome
