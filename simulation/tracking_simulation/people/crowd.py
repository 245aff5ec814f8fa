"""Everyone who walks in a scenario."""

from collections.abc import Sequence
from typing import Protocol

from tracking_simulation.people.pedestrians import AvoidingCrowd
from tracking_simulation.people.walkers import RobotState, ScriptedCrowd, Walker
from tracking_simulation.worlds.scenario import Scenario


class Crowd(Protocol):
    @property
    def walkers(self) -> Sequence[Walker]:
        """The target first."""

    def step(self, robot: RobotState | None) -> None:
        """One frame."""


def crowd_of(scenario: Scenario) -> Crowd:
    return AvoidingCrowd(scenario) if scenario.people_navigate else ScriptedCrowd(scenario)
