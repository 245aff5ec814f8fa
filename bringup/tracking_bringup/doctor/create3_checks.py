"""The doctor's checks of what a TurtleBot 4 does by itself, whatever the guard says."""

from collections.abc import Iterator, Mapping
from typing import Any

from tracking_bringup.doctor.findings import Finding

VIOLENT = ("reflexes.REFLEX_PANIC", "reflexes.REFLEX_STUCK")
BUTTON = "buttons.create3_2"
BACKING_AWAY = "the Create 3 may back away from a bump or an edge by itself, even after Stop"


def check_reflexes(motion_control: Mapping[str, Any]) -> Iterator[Finding]:
    """From that node's parameters, which are empty if it cannot be asked."""
    if not motion_control:
        yield Finding(f"{BACKING_AWAY}; see for yourself that {' and '.join(VIOLENT)} are off")
    elif not motion_control.get("reflexes_enabled", True):
        yield Finding("the Create 3's reflexes are off")
    elif enabled := [name for name in VIOLENT if motion_control.get(name)]:
        yield Finding(
            "a Create 3 that is held makes violent moves by itself, which Stop does not end",
            f"set {' and '.join(enabled)} to false in the parameters of its motion_control",
        )
    else:
        yield Finding(BACKING_AWAY)


def check_button(turtlebot4_node: Mapping[str, Any]) -> Iterator[Finding]:
    if driving := [job for job in turtlebot4_node.get(BUTTON) or [] if "Wall Follow" in job]:
        yield Finding(
            f"button 2 also starts {driving[0]}, which drives past the guard",
            f'set {BUTTON} to ["Undock"] in turtlebot4.yaml',
        )
