import sys
import time
from dataclasses import dataclass
from types import ModuleType

import pytest

from tracking_util.plugins import Plugin, PluginError, Seam
from tracking_util.settings import SettingError, build, plugin, setting, settings_of


class Doubler:
    @dataclass(frozen=True)
    class Settings:
        gain: float = setting(2.0, "The factor", "", (0, 10))
        plain: int = 3

    def __init__(self, settings):
        self.settings = settings

    def apply(self, value):
        return self.settings.gain * value


class Bare:
    def __init__(self, settings):
        pass

    def apply(self, value):
        return value


sys.modules["parts"] = ModuleType("parts")
vars(sys.modules["parts"]).update(Doubler=Doubler, Bare=Bare)
FILTER = Seam("filter", ("apply",), {"bare": "parts:Bare"})


@dataclass(frozen=True)
class Settings:
    filter: Plugin = plugin("bare", "The filter", FILTER)


def test_a_plug_in_brings_its_own_settings():
    values = {"filter": "parts:Doubler", "filter.gain": 4}
    assert build(Settings, values).filter.create().apply(2) == 8
    assert list(dict(settings_of(Settings, values=values))) == [*values, "filter.plain"]
    assert Settings().filter.create().apply(2) == 2


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"filter": "bear"}, "there is no filter 'bear'; give bare, module:Class"),
        ({"filter": "nowhere:Thing"}, "cannot load the filter nowhere:Thing"),
        ({"filter": "pathlib:Path"}, "has no method apply"),
        ({"filter": "os:getcwd"}, "is not a class"),
        ({"filter.gain": 1.0}, "there is no parameter filter.gain"),
        ({"filter": "parts:Doubler", "filter.gain": 11}, "filter.gain is 11.0; it must be 0 to 10"),
        ({"filter": "parts:Doubler", "filter.plain": "x"}, "filter.plain must be of type int"),
    ],
)
def test_a_wrong_choice_is_explained(values, message):
    with pytest.raises(SettingError, match=message):
        build(Settings, values)


def test_a_failing_or_slow_call_is_named():
    chosen = Settings().filter
    with pytest.raises(PluginError, match="the filter bare failed: KeyError"), chosen.supervised():
        raise KeyError
    with pytest.raises(PluginError, match="the filter bare took"), chosen.supervised(0.001):
        time.sleep(0.01)
