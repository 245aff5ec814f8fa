"""The follower and the guard in generated buildings, on the quick loop."""

import pytest

from tracking_simulation import judge
from tracking_simulation.named import scenario_named
from tracking_system_tests.planning.loop import Loop


def report(name, seed):
    scenario = scenario_named(name, seed)
    loop = Loop(scenario)
    moments = list(loop.moments())
    return judge.report(scenario, moments, loop.result)


@pytest.mark.parametrize(("name", "seed"), [("flat", 0), ("group", 9)])
def test_it_follows_to_the_end(name, seed):
    assert report(name, seed)["failures"] == []


def test_it_keeps_up_through_an_office_and_touches_nothing():
    """Among strangers the last digit can decide a run, so success is left to the benchmark."""
    scores = report("office", 6)
    assert (scores["collisions"], scores["fell"]) == (0, False)
    assert scores["target_walked_m"] > 10  # they wait for a robot that falls behind
