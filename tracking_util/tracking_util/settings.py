"""Parameters, declared once as fields of frozen dataclasses. Imports no ROS."""

import dataclasses
import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


class SettingError(ValueError):
    pass


@dataclass(frozen=True)
class Setting:
    default: Any
    description: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def checked(self, name: str, value: object) -> object:
        kind = type(self.default)
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind:
            raise SettingError(f"parameter {name} must be of type {kind.__name__}, not {value!r}")
        if self.limits and isinstance(value, int | float):
            low, high = self.limits
            if not low <= value <= high:
                allowed = f"{low:g} to {high:g} {self.unit}".strip()
                raise SettingError(f"parameter {name} is {value}; it must be {allowed}")
        if self.choices and value not in self.choices:
            raise SettingError(f"parameter {name} is {value!r}; choose {', '.join(self.choices)}")
        return value


def setting(
    default: T,
    description: str,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    *,
    choices: tuple[str, ...] = (),
) -> T:
    metadata = {"setting": Setting(default, description, unit, limits, choices)}
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


def settings_of(kind: Any, prefix: str = "") -> Iterator[tuple[str, Setting]]:
    """Every setting by name. A field that is itself a dataclass gives dotted names."""
    for field in dataclasses.fields(kind):
        if "setting" in field.metadata:
            yield prefix + field.name, field.metadata["setting"]
        else:
            yield from settings_of(field.type, f"{prefix}{field.name}.")


def unknown(name: str, known: list[str]) -> SettingError:
    near = difflib.get_close_matches(name, known, 1)
    hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(dict.fromkeys(known))}"
    return SettingError(f"there is no parameter {name}; {hint}")


def build(kind: type[T], values: Mapping[str, object]) -> T:
    """Settings from dotted names, with defaults for those left out."""
    known = dict(settings_of(kind))
    for name in values:
        if name not in known:
            raise unknown(name, list(known))
    checked = {
        name: item.checked(name, values.get(name, item.default)) for name, item in known.items()
    }

    def assemble(part: Any, prefix: str) -> Any:
        return part(
            **{
                field.name: checked[prefix + field.name]
                if "setting" in field.metadata
                else assemble(field.type, f"{prefix}{field.name}.")
                for field in dataclasses.fields(part)
            }
        )

    return assemble(kind, "")
