import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turtlebot_tracking.console.phases import Alert, Phase
from turtlebot_tracking.console.status import BUSY, STEADYING_TIME, Reports, StatusFilter
from turtlebot_tracking.tracking.states import Status

TICK = 0.15


def going(feedback="following", **others):
    return Reports(Status.TRACKING, under_way=True, feedback=feedback, **others)


def shown(reports):
    status = StatusFilter()
    return [status.update(TICK * tick, report) for tick, report in enumerate(reports)]


@pytest.mark.parametrize("other", [going(guard_reason="a drop"), going("waiting")])
@pytest.mark.parametrize("ticks", [1, 2, 3, 4])
def test_two_reports_in_turn_do_not_flicker(other, ticks):
    assert len(set(shown(([going()] * ticks + [other] * ticks) * 30)[20:])) == 1


@given(st.lists(st.sampled_from(list(BUSY)), min_size=1, max_size=80))
def test_each_headline_stays_long_enough_to_read(states):
    runs = [len(list(run)) for _, run in itertools.groupby(shown(map(going, states)))]
    assert all(length * TICK >= STEADYING_TIME - 1e-6 for length in runs[:-1])


@pytest.mark.parametrize(
    ("report", "alert"),
    [
        (going("searching"), Alert.SEARCHING),
        (going("blocked"), Alert.BLOCKED),
        (going("waiting"), Alert.BLOCKED),
        (going(range=2.6, too_far=2.2), Alert.BEHIND),
    ],
)
def test_a_lasting_trouble_is_an_alert_within_a_window(report, alert):
    assert shown([going()] * 20 + [report] * 9)[-1].alert is alert


def test_a_robot_that_is_catching_up_is_not_behind():
    reports = [going(range=metres, too_far=2.2) for metres in np.arange(4, 1.2, -0.5 * TICK)]
    assert {wording.alert for wording in shown(reports)} == {Alert.FOLLOWING}


def test_a_stop_shows_at_once_and_its_reason_goes_away():
    stopped = Reports(Status.TRACKING, outcome="Stop was pressed")
    words = shown([going()] * 20 + [stopped] * 500)
    assert words[20] == (Phase.READY, "Stopped: Stop was pressed", Alert.STOPPED)
    assert words[-1] == (Phase.READY, "", Alert.IDLE)


def test_a_goal_that_was_refused_between_two_ticks_is_still_explained():
    refused = Reports(Status.TRACKING, outcome="the bumper is pressed", last_end="b")
    words = shown([Reports(Status.TRACKING, last_end="a")] * 20 + [refused])
    assert words[-1] == (Phase.READY, "Stopped: the bumper is pressed", Alert.STOPPED)


def test_every_phase_has_a_next_step_which_no_reason_replaces():
    assert all(phase.step for phase in Phase)
    lost = Reports(Status.LOST, outcome="lost the target")
    phase, reason, _ = shown([going()] * 20 + [lost] * 20)[-1]
    assert phase.step == "Stand in front of the robot and tap yourself"
    assert reason == "Stopped: lost the target"


def test_a_goal_that_is_slow_to_start_sounds_no_alarm_unless_that_lasts():
    assert {w.alert for w in shown([going("waiting")] * 15 + [going()] * 20)} == {Alert.FOLLOWING}
    assert {w.alert for w in shown([going(range=2.6, too_far=2.2)] * 19)} == {Alert.FOLLOWING}
    assert shown([going("waiting")] * 32)[-1].alert is Alert.BLOCKED


def test_standing_still_for_its_person_is_a_call_and_not_the_alarm_of_a_search():
    assert shown([going("searching")] * 20)[-1].phase is Phase.EXPECTING
    parked = going("searching", is_parked=True)
    assert shown([going()] * 20 + [parked] * 20)[-1][::2] == (Phase.PARKED, Alert.CALLING)


def test_a_low_battery_is_signalled_each_minute_but_hides_no_warning():
    def alerts(report):
        return [name for name, _ in itertools.groupby(w.alert for w in shown([report] * 900))]

    assert alerts(going(is_battery_low=True)) == [Alert.BATTERY, Alert.FOLLOWING] * 3
    assert alerts(going("blocked", is_battery_low=True))[-1] is Alert.BLOCKED
    assert alerts(going("blocked", is_battery_low=True)).count(Alert.BATTERY) == 1
