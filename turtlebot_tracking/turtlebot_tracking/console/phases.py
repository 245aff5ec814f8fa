"""What the robot is doing, in plain words and as an alert for someone who is not looking."""

from enum import Enum, StrEnum, auto


class Alert(StrEnum):
    """The words of the `alert` topic."""

    IDLE = auto()
    FOLLOWING = auto()
    BEHIND = auto()
    SEARCHING = auto()
    BLOCKED = auto()
    STOPPED = auto()  # for a moment after a goal has ended


class Phase(Enum):
    """A headline, the alert that goes with it, and the reason to give if no node has one."""

    NO_PICTURE = "No camera picture", Alert.IDLE, "The tracker sends nothing"
    NO_TARGET = "Choose a target", Alert.IDLE, "Tap a person, or drag a box round a thing"
    READY = "Ready to follow", Alert.IDLE, ""
    HIDDEN = "The target is out of sight", Alert.IDLE, ""
    LOST = "The target is lost", Alert.IDLE, "Choose it again"
    STARTING = "Starting", Alert.FOLLOWING, ""
    FOLLOWING = "Following", Alert.FOLLOWING, ""
    BEHIND = "Falling behind", Alert.BEHIND, "Walk more slowly, or wait for the robot"
    SEARCHING = "Looking for the target", Alert.SEARCHING, "Go back to where the robot can see you"
    BLOCKED = "The way is blocked", Alert.BLOCKED, "The robot finds no safe way to the target"
    WAITING = "Waiting", Alert.BLOCKED, "The robot is waiting for its sensors"
    DRIVEN = "Another program is driving", Alert.IDLE, "Stop works for it too"

    def __init__(self, headline: str, alert: Alert, reason: str) -> None:
        self.headline, self.alert, self.reason = headline, alert, reason
