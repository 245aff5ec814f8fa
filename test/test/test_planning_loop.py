"""The follower and the guard in generated buildings, on the quick loop."""

import pytest

from tracking_simulation import judge
from tracking_simulation.named import scenario_named
from tracking_system_tests.planning.loop import Loop


@pytest.mark.parametrize(("name", "seed"), [("flat", 0), ("group", 9), ("office", 6)])
def test_it_follows_to_the_end(name, seed):
    scenario = scenario_named(name, seed)
    loop = Loop(scenario)
    moments = list(loop.moments())
    assert judge.report(scenario, moments, loop.result)["failures"] == []
