"""A file as users stored it with release 0.1.0. This sample never changes."""

from pathlib import Path

from tracking_simulation.worlds.scenario import load


def test_a_scenario():
    scenario = load(Path(__file__).with_name("format_1") / "scenario.yaml", 0)
    assert len(scenario.routes[0].waypoints) == 5
    assert (len(scenario.light), len(scenario.faults)) == (5, 3)
