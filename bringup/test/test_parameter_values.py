import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, replace

import pytest

from tracking_bringup.node_specs import NODES, NodeSpec
from tracking_bringup.profiles import node_parameters
from tracking_util.errors import InputError
from tracking_util.plugins import Plugin, Seam
from tracking_util.ros.stamps import ClockSettings
from tracking_util.settings import build, plugin, setting


class Plain:
    pass


class Loud:
    @dataclass(frozen=True)
    class Settings:
        gain: float = setting(1.0, "How loud", "", (0, 5))


@dataclass(frozen=True)
class SpeakerSettings:
    voice: Plugin = plugin("plain", "A voice", Seam("voice", (), {"plain": f"{__name__}:Plain"}))


LOUD = f"{__name__}:Loud"


@pytest.fixture
def speaker(monkeypatch, tmp_path):
    monkeypatch.setitem(NODES, "speaker", NodeSpec("tests", SpeakerSettings))

    def values(profile, own):
        (tmp_path / "profile.yaml").write_text(f"parameters: {{{profile}}}")
        (tmp_path / "own.yaml").write_text(f"speaker: {{ros__parameters: {{{own}}}}}")
        found = node_parameters(str(tmp_path / "profile.yaml"), str(tmp_path / "own.yaml"))
        assert found["guard"] == {}
        return found["speaker"]

    return values


@pytest.mark.parametrize(
    ("profile", "own"),
    [
        (f"voice: '{LOUD}', voice.gain: 2", ""),
        ("", f"voice.gain: 2, voice: '{LOUD}'"),
        (f"voice: '{LOUD}'", "voice: {gain: 2}"),
        ("voice.gain: 2", f"voice: '{LOUD}'"),
        (f"voice: '{LOUD}', voice.gain: 2", f"voice: '{LOUD}'"),
    ],
)
def test_a_plugin_is_chosen_and_tuned_in_either_file(speaker, profile, own):
    assert speaker(profile, own) == {"voice": LOUD, "voice.gain": 2}


def test_a_replaced_plugin_takes_its_settings_with_it(speaker):
    assert speaker(f"voice: '{LOUD}', voice.gain: 2", "voice: plain") == {"voice": "plain"}


@pytest.mark.parametrize(
    ("profile", "own", "complaint"),
    [
        ("voice.gain: 2", "", "profile.yaml: there is no parameter voice.gain"),
        (f"voice: '{LOUD}'", "voice.gian: 2", "own.yaml: .* did you mean voice.gain"),
        (f"voice: '{LOUD}'", "voice.gain: 9", "speaker: parameter voice.gain is 9"),
        ("voice: 'absent:Voice'", "", "cannot load the voice absent:Voice"),
    ],
)
def test_mistakes_in_a_plugins_settings_are_named(speaker, profile, own, complaint):
    with pytest.raises(InputError, match=complaint):
        speaker(profile, own)


def test_both_files_may_be_left_out():
    assert node_parameters() == {node: {} for node in NODES}


def test_no_name_has_two_meanings():
    """A profile gives a value to every node that has its name. Only the defaults may differ."""
    meanings = defaultdict(list)
    for spec in NODES.values():
        for name, item in spec.parameters({}).items():
            meanings[name].append(replace(item, default=type(item.default), live=False))
    assert len(meanings["camera.height"]) > 1
    assert [
        name for name, (first, *rest) in meanings.items() if any(o != first for o in rest)
    ] == []


def test_the_trackers_model_in_a_profile_is_not_mattings(tmp_path):
    (tmp_path / "own.yaml").write_text("parameters: {model: classic, detector: detr}")
    found = node_parameters(str(tmp_path / "own.yaml"))
    assert found["tracker"] == {"model": "classic", "detector": "detr"}
    assert found["matting"] == {}


def test_the_values_need_no_ros():
    banned = ("rclpy", "ament_index_python", "tracking_interfaces", "sensor_msgs", "std_msgs")
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({banned}));"
        "from tracking_bringup.profiles import node_parameters;"
        "print(node_parameters('turtlebot4')['guard']['base.max_speed'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0.3\n"


def test_a_retired_name_is_ignored_with_one_warning(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(ClockSettings, "RETIRED", ("drift",), raising=False)
    (tmp_path / "own.yaml").write_text("/**: {ros__parameters: {clock.drift: 1, margin: 0.1}}")
    assert node_parameters("", tmp_path / "own.yaml")["guard"] == {"margin": 0.1}
    assert build(ClockSettings, {}) == build(NODES["guard"].settings, {"clock.drift": 1}).clock
    assert [record.getMessage().split()[2] for record in caplog.records] == ["clock.drift"]
