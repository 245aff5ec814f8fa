from dataclasses import dataclass, field

import pytest

from tracking_util.settings import SettingError, build, setting


@dataclass(frozen=True)
class Inner:
    height: float = setting(0.3, "Height", "m", (0.1, 2))


@dataclass(frozen=True)
class Outer:
    mode: str = setting("a", "Mode", choices=("a", "b"))
    count: int = setting(1, "Count")
    camera: Inner = field(default_factory=Inner)


def test_defaults_and_dotted_names():
    assert build(Outer, {}) == Outer()
    assert build(Outer, {"camera.height": 1, "mode": "b"}) == Outer("b", 1, Inner(1.0))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"camera.hieght": 1.0}, "did you mean camera.height"),
        ({"camera.height": 3.0}, "camera.height is 3.0; it must be 0.1 to 2 m"),
        ({"camera.height": float("nan")}, "camera.height is nan"),
        ({"camera.height": True}, "camera.height must be of type float"),
        ({"count": 1.5}, "count must be of type int"),
        ({"mode": "c"}, "choose a, b"),
    ],
)
def test_a_wrong_value_is_named(values, message):
    with pytest.raises(SettingError, match=message):
        build(Outer, values)
