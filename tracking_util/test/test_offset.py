import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.ros.clock_offset import ClockOffset


def settled(offset):
    clock = ClockOffset()
    for step in range(20):
        clock.observe(100 + step / 10 - offset, 100 + step / 10 + 0.02 * (step % 2))
    return clock


@given(st.floats(-1e6, 1e6))
def test_any_offset_is_found_and_a_later_delay_still_shows(offset):
    clock = settled(offset)
    assert clock.is_settled(102)
    assert clock.observe(102 - offset, 105)
    assert clock.offset == pytest.approx(offset, abs=0.01)


def test_reordered_and_frozen_stamps_are_refused():
    clock = settled(0)
    assert not clock.observe(101.5, 102)
    assert not clock.observe(101.9, 200)


@pytest.mark.parametrize("jump", [-50, 50])
def test_a_clock_that_was_set_is_trusted_only_after_a_while(jump):
    clock = settled(0)
    times = [102 + step / 10 for step in range(20)]
    trusted = [clock.observe(time + jump, time) and clock.is_settled(time) for time in times]
    assert (trusted[0], trusted[-1]) == (False, True)
    assert clock.offset == pytest.approx(-jump, abs=0.01)


def test_a_delay_is_never_taken_for_drift():
    clock = settled(0)
    for time in range(103, 4000):
        clock.observe(time - 1, time)
    assert clock.offset == pytest.approx(0, abs=0.01)


def test_drift_is_followed():
    clock = settled(0)
    for time in range(102, 4000):
        clock.observe(time - 2e-4 * (time - 102), time)
    assert clock.offset == pytest.approx(0.78, abs=0.01)


@pytest.mark.parametrize("step", [0.3, 0.9])
def test_a_small_step_back_is_over_within_a_second(step):
    clock = settled(0)
    for tick in range(50):
        in_order = clock.observe(101.92 + tick / 50 - step, 101.92 + tick / 50)
    assert in_order
    assert clock.is_settled(102.9)
    assert clock.offset == pytest.approx(step, abs=0.01)
