"""All that decides a run's result, so that any machine can run it."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tracking_bringup.parameter_values import Values, settings_from
from tracking_simulation import provenance, systems
from tracking_simulation.robot.hardware import Hardware
from tracking_simulation.worlds.scenario import DISTANCE, Scenario, scenario_of
from tracking_simulation.worlds.sources import Source
from turtlebot_tracking.safety.guard import GuardSettings

GAZEBO, QUICK = ENGINES = "gazebo", "quick"


@dataclass(frozen=True)
class Job:
    source: Source
    seed: int
    parameters: Values
    system: str = "ours"
    engine: str = GAZEBO
    width: int = 640
    person: str = "waits"
    truth: tuple[str, ...] = ()
    record: bool = False
    video: bool = True

    @property
    def folder(self) -> str:
        return f"{self.source.name}-{self.seed}"

    @cached_property
    def document(self) -> dict[str, Any]:
        return self.source.drawn(self.seed)

    @cached_property
    def scenario(self) -> Scenario:
        guard = settings_from(GuardSettings, self.parameters["guard"])
        hardware = Hardware(guard.base, guard.camera, guard.scan)
        scenario = scenario_of(self.document, self.source.name, self.seed, hardware, self.person)
        distance = scenario.goal_distance or self.parameters["follower"].get("distance", DISTANCE)
        return dataclasses.replace(scenario, distance=distance)

    def fingerprint(self) -> str:
        """It changes with the job, our code, and the plug-ins and models that it names."""
        code = provenance.digest(self.parameters, systems.modules(self.system))
        text = json.dumps([dataclasses.asdict(self), code], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def description(self) -> dict[str, Any]:
        """What a report says about how its run was made."""
        return {
            "system": self.system,
            "engine": self.engine,
            "width": self.width,
            "person": self.person,
            "truth": list(self.truth),
            **systems.description(self.system, self.parameters),
            "commit": provenance.commit(),
        }
