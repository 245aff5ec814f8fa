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
    CALLING = auto()  # it has a goal, and stands still until it sees its person
    PAUSED = auto()
    COUNTDOWN = auto()
    # For a moment after a countdown:
    CHOSEN = auto()  # it took the person in front
    RECOGNISED = auto()  # it took the person whom it knew
    NOBODY = auto()
    BATTERY = auto()  # for a moment now and then, while a battery is low


STAND_IN_FRONT = "Stand in front of the robot"


class Phase(Enum):
    """A headline, its alert, the next step, and the reason to give if no node has one."""

    NO_PICTURE = "No camera picture", Alert.IDLE, "Check the camera", "The tracker sends nothing"
    NO_TARGET = "Choose a target", Alert.IDLE, "Tap a person, or drag a box round a thing"
    READY = "Ready to follow", Alert.IDLE, "Press Follow"
    HIDDEN = "The target is out of sight", Alert.IDLE, "Press Follow, and step into view"
    LOST = "The target is lost", Alert.IDLE, f"{STAND_IN_FRONT} and tap yourself"
    PAUSED = "Paused", Alert.PAUSED, "Press Resume, or the robot's button"
    COUNTDOWN = "Get ready", Alert.COUNTDOWN, f"{STAND_IN_FRONT}, alone and 2 m away"
    STARTING = "Starting", Alert.FOLLOWING, "Walk ahead slowly"
    FOLLOWING = "Following", Alert.FOLLOWING, "Walk ahead slowly"
    BEHIND = "Falling behind", Alert.BEHIND, "Walk more slowly, or wait for the robot"
    EXPECTING = (
        "Waiting to see you",
        Alert.CALLING,
        f"{STAND_IN_FRONT}, or press Stop and tap yourself",
    )
    SEARCHING = "Looking for the target", Alert.SEARCHING, "Go back to where the robot can see you"
    PARKED = "Waiting where it lost you", Alert.CALLING, "Go back to where the robot can see you"
    BLOCKED = (
        "The way is blocked",
        Alert.BLOCKED,
        "Clear the way, or lead the robot round",
        "The robot finds no safe way to the target",
    )
    WAITING = (
        "Waiting",
        Alert.BLOCKED,
        "If this lasts, check the sensors",
        "The robot is waiting for its sensors",
    )
    DRIVEN = "Another program is driving", Alert.IDLE, "Stop works for it too"

    def __init__(self, headline: str, alert: Alert, step: str, reason: str = "") -> None:
        self.headline, self.alert, self.step, self.reason = headline, alert, step, reason
