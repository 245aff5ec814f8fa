"""Everyone who walks in a scenario."""

from collections.abc import Sequence
from typing import Protocol

from tracking_simulation.pedestrians import AvoidingCrowd
from tracking_simulation.scenario import Scenario
from tracking_simulation.walkers import RobotState, ScriptedCrowd, Walker


class Crowd(Protocol):
    @property
    def walkers(self) -> Sequence[Walker]:
        """The target first."""

    def step(self, robot: RobotState | None) -> None:
        """One frame."""


def crowd_of(scenario: Scenario) -> Crowd:
    return AvoidingCrowd(scenario) if scenario.people_navigate else ScriptedCrowd(scenario)
