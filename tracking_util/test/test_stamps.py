import pytest

from tracking_util.ros.stamps import Ages, ClockSettings, StampError


def test_a_stream_that_is_late_from_its_first_message_is_refused_for_ever():
    ages = Ages("depth", "camera", ClockSettings())
    for now in range(100, 2000):
        with pytest.raises(StampError, match=r"depth arrives 1\.0 s late.*clock\.foreign_camera"):
            ages.of(now - 1, now, now)


def test_a_moderate_age_is_passed_on_and_the_future_is_not():
    ages = Ages("depth", "camera", ClockSettings())
    assert ages.of(99.7, 100, 5) == pytest.approx(0.3)
    with pytest.raises(StampError, match="in the future"):
        ages.of(102, 101, 6)


def test_a_declared_clock_may_be_far_off_but_a_later_delay_still_shows():
    ages = Ages("depth", "camera", ClockSettings(foreign_camera=True))
    with pytest.raises(StampError, match="being measured"):
        ages.of(7, 100, 0)
    assert ages.of(8, 101, 1) == 0
    for now in range(3, 2000):
        with pytest.raises(StampError, match=r"1\.0 s late"):
            ages.of(6 + now, 100 + now, now)
