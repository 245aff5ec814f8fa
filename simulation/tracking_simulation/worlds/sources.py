"""Scenarios by the names that users type: a family, a shipped scenario, a file, or a map."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tracking_simulation.worlds.generator.layouts import FAMILIES
from tracking_simulation.worlds.generator.scenarios import generate, generate_on_map
from tracking_simulation.worlds.maps import is_map, read_map
from tracking_simulation.worlds.scenario import FLOOR, Scenario, read, scenario_of
from tracking_util.errors import InputError
from tracking_util.share import share_folder


def shipped() -> dict[str, Path]:
    worlds = share_folder("tracking_simulation") / "worlds"
    return {path.stem: path for path in sorted(worlds.glob("*.yaml"))}


@dataclass(frozen=True)
class Source:
    """All that was read for a name, so that any machine can make its scenarios."""

    name: str
    document: dict[str, Any]  # empty for a family, and without a target for a map

    @classmethod
    def named(cls, name: str) -> "Source":
        if name in FAMILIES:
            return cls(name, {})
        path = shipped().get(name, Path(name))
        if not path.is_file():
            choices = ", ".join([*FAMILIES, *shipped()])
            raise InputError(f"{name} is neither a file nor one of {choices}")
        if is_map(path):
            return cls(path.stem, {"map": str(path.resolve()), FLOOR: read_map(path)})
        return cls(path.stem, read(path))

    @property
    def is_generated(self) -> bool:
        return "target" not in self.document

    def drawn(self, seed: int) -> dict[str, Any]:
        """The document of the scenario with that seed."""
        if not self.document:
            return generate(self.name, seed)
        return generate_on_map(self.document, seed) if self.is_generated else self.document


def text_of(document: dict[str, Any]) -> str:
    """As a scenario file."""
    fields = {key: value for key, value in document.items() if key != FLOOR}
    return yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, width=100)


def scenario_named(name: str, seed: int) -> Scenario:
    source = Source.named(name)
    return scenario_of(source.drawn(seed), source.name, seed)
