import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.errors import InputError
from turtlebot_tracking.console.hands_free.button import Button, Press
from turtlebot_tracking.console.hands_free.choice import Candidate, alone_in_front

SAMPLE = 0.02  # s, as a Kobuki reports
UP, DOWN, LATE_UP, LATE_DOWN, SILENT = "up", "down", "late up", "late down", "silent"


def presses(*spans):
    """Each span is what the base reports, and for how many seconds."""
    button, found = Button(), []
    states = [state for state, seconds in spans for _ in range(round(seconds / SAMPLE))]
    for index, state in enumerate([*states, *[UP] * 100]):
        if state != SILENT:
            is_down, is_fresh = state in (DOWN, LATE_DOWN), state in (UP, DOWN)
            if button.hear(index * SAMPLE, is_down=is_down, is_fresh=is_fresh):
                found.append("contact")
        found += [button.press(index * SAMPLE)] if index % 7 == 0 else []
    return list(filter(None, found))


@given(st.floats(0.04, 1.4))
def test_a_clean_press_is_one_click(seconds):
    assert presses((UP, 1), (DOWN, seconds)) == ["contact", Press.CLICK]


@pytest.mark.parametrize(
    "spans",
    [
        [(UP, 1), (DOWN, 0.02)],
        [(UP, 1), (DOWN, 2)],
        [(DOWN, 0.2)],
        [(DOWN, 9)],
        [(UP, 1), (LATE_DOWN, 0.2)],
        [(UP, 1), (DOWN, 0.2), (LATE_UP, 0.1)],
        [(UP, 1), (LATE_UP, 0.1), (DOWN, 0.2)],
        [(UP, 1), (SILENT, 5), (DOWN, 0.2)],
        [(UP, 1), (DOWN, 0.2), (SILENT, 5)],
    ],
)
def test_a_glitch_or_a_held_or_stale_press_can_only_stop(spans):
    assert presses(*spans) == ["contact"]


@given(st.lists(st.tuples(st.floats(0.02, 1), st.floats(0.02, 0.26)), min_size=2, max_size=8))
def test_a_bouncing_press_is_never_a_click(contacts):
    spans = [span for down, up in contacts for span in ((DOWN, down), (UP, up))]
    assert set(presses((UP, 1), *spans)) == {"contact"}


def test_a_long_hold_is_told_once_and_is_no_click():
    assert presses((UP, 1), (DOWN, 9)) == ["contact", Press.HOLD]


def person(number, reach, bearing=0.0, speed=0.0, unseen=0.0):
    return Candidate(number, reach, np.radians(bearing), speed, unseen)


def test_it_takes_whoever_stands_alone_in_front():
    assert alone_in_front([person(1, 4.5), person(2, 2, 10), person(3, 1, unseen=1.5)], 3) == 2


@pytest.mark.parametrize(
    ("people", "why"),
    [
        ([], "nobody stood within 3 m"),
        ([person(1, 3.5)], "nobody stood within 3 m"),
        ([person(1, 1.2), person(2, 2.8, 28)], "more than one"),
        ([person(1, 2.8), person(2, 3.4)], "more than one"),
        ([person(1, 2), person(2, 2.5, unseen=0.6)], "more than one"),
        ([person(1, 2), person(2, math.nan)], "too near"),
        ([person(1, 2, speed=1)], "stood still"),
        ([person(1, 2, 29)], "straight ahead"),
    ],
)
def test_in_doubt_it_takes_nobody(people, why):
    with pytest.raises(InputError, match=why):
        alone_in_front(people, 3)
