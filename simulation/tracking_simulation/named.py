"""Scenarios by the names that users type: a family, a shipped scenario, or a file."""

from pathlib import Path

import yaml
from ament_index_python import get_package_share_path

from tracking_simulation.generator.layouts import FAMILIES
from tracking_simulation.generator.scenarios import generate
from tracking_simulation.scenario import Scenario, load, scenario_of


def shipped() -> dict[str, Path]:
    worlds = get_package_share_path("tracking_simulation") / "worlds"
    return {path.stem: path for path in sorted(worlds.glob("*.yaml"))}


def scenario_named(name: str, seed: int) -> Scenario:
    if name in FAMILIES:
        return scenario_of(yaml.safe_load(generate(name, seed)), name, seed)
    return load(shipped().get(name, Path(name)), seed)
