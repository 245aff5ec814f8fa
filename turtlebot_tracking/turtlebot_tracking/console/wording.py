"""The robot's state in plain words."""

from dataclasses import dataclass

from turtlebot_tracking.tracking.states import Status

IDLE = {
    Status.NO_TARGET: "Tap a person, or drag a box round a thing",
    Status.TRACKING: "Ready to follow",
    Status.OCCLUDED: "The target is behind something",
    Status.SEARCHING: "The target is out of sight",
    Status.LOST: "The target is lost: select it again",
}
BUSY = {
    "following": "Following",
    "searching": "Looking for the target",
    "blocked": "The way is blocked",
    "waiting": "Waiting",
}


@dataclass(frozen=True)
class Situation:
    status: Status | None = None  # None while the tracker is silent
    goal_state: str = ""  # the follow action's feedback; empty without a goal
    guard_reason: str = ""
    complaint: str = ""  # from a node's diagnostics
    outcome: str = ""  # of the last goal


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_words(situation: Situation) -> tuple[str, str]:
    """A headline, and why the robot is not moving or is held back."""
    if situation.status is None:
        return "No camera picture", _sentence(situation.complaint or "the tracker is silent")
    if situation.goal_state:
        headline = BUSY.get(situation.goal_state, situation.goal_state)
        return headline, _sentence(situation.guard_reason or situation.complaint)
    stopped = f"Stopped: {situation.outcome}" if situation.outcome else ""
    return IDLE[situation.status], _sentence(situation.complaint or stopped)
