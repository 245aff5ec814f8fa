from pathlib import Path

import pytest

from tracking_bringup.description import Arguments, describe
from tracking_bringup.discovery import LOOPBACK, OPEN, PEERS, PROFILE, RANGE

EMPTY = '<profiles><participant is_default_profile="true"> <rtps/> </participant></profiles>'


@pytest.fixture
def reach(monkeypatch):
    def described(environment, **arguments):
        for name in (RANGE, PROFILE, *PEERS, "ROS_DISTRO", "ROS_LOCALHOST_ONLY"):
            monkeypatch.delenv(name, raising=False)
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        found = describe(Arguments(**arguments))
        return Path(found.environment[PROFILE]).name, "\n".join(found.notices)

    return described


@pytest.mark.parametrize(
    ("environment", "arguments", "profile", "words"),
    [
        ({}, {}, LOOPBACK, "stays on this machine"),
        ({}, {"console": "lan"}, LOOPBACK, "stays on this machine"),
        ({}, {"part": "matting"}, LOOPBACK, "stays on this machine"),
        ({RANGE: "SUBNET", "ROS_DISTRO": "jazzy"}, {}, LOOPBACK, "stays on this machine"),
        ({PROFILE: f"/ws/bringup/config/{OPEN}"}, {}, LOOPBACK, "stays on this machine"),
        ({PEERS[0]: "192.0.2.9"}, {"discovery": "localhost"}, LOOPBACK, "stays on this machine"),
        ({RANGE: "LOCALHOST"}, {"profile": "generic"}, LOOPBACK, f"as your {RANGE} says"),
        ({}, {"part": "base"}, OPEN, "because part base works with another machine: anyone"),
        ({}, {"profile": "generic"}, OPEN, "drivers may be on another machine: anyone"),
        ({RANGE: "LOCALHOST"}, {"discovery": "subnet"}, OPEN, "the whole subnet"),
        ({RANGE: "SUBNET"}, {}, OPEN, f"as your {RANGE} says"),
        ({PEERS[1]: "192.0.2.9:11811"}, {}, OPEN, f"as your {PEERS[1]} says"),
        ({PEERS[0]: "192.0.2.9", RANGE: "LOCALHOST"}, {}, "", f"as your {PEERS[0]} says"),
    ],
)
def test_it_reaches_only_as_far_as_needed(reach, environment, arguments, profile, words):
    name, notices = reach(environment, **arguments)
    assert name == profile
    assert words in notices


def test_an_inherited_profile_wins_only_if_it_sets_something_and_never_in_silence(reach, tmp_path):
    own = tmp_path / "own.xml"
    own.write_text(EMPTY)
    assert reach({PROFILE: own}, profile="generic")[0] == OPEN
    assert reach({PROFILE: ""}, profile="generic")[0] == OPEN
    own.write_text(EMPTY.replace("<rtps/>", "<rtps><name>mine</name></rtps>"))
    name, notices = reach({PROFILE: own}, profile="generic")
    assert name == "own.xml"
    assert f"your {PROFILE} is used in place of" in notices
