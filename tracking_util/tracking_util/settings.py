"""Parameters, declared once as fields of frozen dataclasses. Imports no ROS."""

import dataclasses
import difflib
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from tracking_util.plugins import NoSettings, Plugin, PluginError, Seam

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
    live: bool = False  # may change while the node runs
    seam: Seam | None = None  # the value names a plug-in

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
    live: bool = False,
) -> T:
    metadata = {"setting": Setting(default, description, unit, limits, choices, live)}
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


def plugin(default: str, description: str, seam: Seam) -> Plugin:
    """A setting that names a plug-in. Under its name come the plug-in's own: `controller.gain`."""

    def chosen() -> Plugin:
        kind = seam.find(default)
        return Plugin(seam.name, default, kind, _own_settings(kind)())

    metadata = {"setting": Setting(default, description, seam=seam)}
    return dataclasses.field(default_factory=chosen, metadata=metadata)


def _own_settings(kind: type) -> Any:
    found = getattr(kind, "Settings", NoSettings)
    if not dataclasses.is_dataclass(found):
        raise SettingError(f"{kind.__name__}.Settings is not a dataclass")
    return found


def _plugin_class(name: str, item: Setting, values: Mapping[str, object]) -> type:
    assert item.seam
    try:
        return item.seam.find(str(item.checked(name, values.get(name, item.default))))
    except PluginError as error:
        raise SettingError(f"parameter {name}: {error}") from None


def _declared(field: dataclasses.Field[Any]) -> Setting | None:
    """A plug-in may also give a plain default. None for a field that is itself a dataclass."""
    if "setting" in field.metadata:
        return field.metadata["setting"]
    if isinstance(field.default, bool | int | float | str):
        return Setting(field.default, "")
    if not dataclasses.is_dataclass(field.type):
        raise SettingError(f"the setting {field.name} needs a number, a flag or text as default")
    return None


def _names(
    kind: Any, prefix: str, values: Mapping[str, object]
) -> Iterator[tuple[str, Setting | None]]:
    yield from ((prefix + name, None) for name in getattr(kind, "RETIRED", ()))
    for field in dataclasses.fields(kind):
        name, item = prefix + field.name, _declared(field)
        if item is None:
            yield from _names(field.type, f"{name}.", values)
            continue
        yield name, item
        if item.seam:
            own = _own_settings(_plugin_class(name, item, values))
            yield from _names(own, f"{name}.", values)


def settings_of(
    kind: Any, prefix: str = "", values: Mapping[str, object] | None = None
) -> Iterator[tuple[str, Setting]]:
    """Every setting by dotted name, with those of the plug-ins that `values` choose."""
    return ((name, item) for name, item in _names(kind, prefix, values or {}) if item)


def retired_in(kind: Any, values: Mapping[str, object]) -> set[str]:
    """The names in `values` that a dataclass lists as `RETIRED`: old files may still give them."""
    retired = {name for name, item in _names(kind, "", values) if not item and name in values}
    for name in sorted(retired):
        _warn_of(name)
    return retired


@cache
def _warn_of(name: str) -> None:
    logging.warning("the parameter %s no longer has any effect; remove it from your file", name)


def unknown(name: str, known: list[str]) -> SettingError:
    near = difflib.get_close_matches(name, known, 1)
    hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(dict.fromkeys(known))}"
    return SettingError(f"there is no parameter {name}; {hint}")


def build(kind: type[T], values: Mapping[str, object]) -> T:
    """Settings from dotted names, with defaults for those left out."""
    known, retired = dict(settings_of(kind, values=values)), retired_in(kind, values)
    for name in values:
        if name not in known and name not in retired:
            raise unknown(name, list(known))
    checked = {
        name: item.checked(name, values.get(name, item.default)) for name, item in known.items()
    }

    def value_of(name: str, field: dataclasses.Field[Any]) -> object:
        if name not in known:
            return assemble(field.type, f"{name}.")
        if seam := known[name].seam:
            chosen = _plugin_class(name, known[name], values)
            own = assemble(_own_settings(chosen), f"{name}.")
            return Plugin(seam.name, str(checked[name]), chosen, own)
        return checked[name]

    def assemble(part: Any, prefix: str) -> Any:
        return part(**{f.name: value_of(prefix + f.name, f) for f in dataclasses.fields(part)})

    return assemble(kind, "")
