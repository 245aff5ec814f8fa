"""The service's commands, with a home of their own, and scripts in place of systemd's programs."""

import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tracking_bringup import service
from tracking_bringup.unit_file import unit_text

NEEDS_SYSTEMD = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd")
UNIT = "turtlebot-follower-lab.service"


@pytest.fixture
def home(tmp_path, monkeypatch, capsys):
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"):
        (tmp_path / name).mkdir(mode=0o700)
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr("tracking_util.commands._interrupt_on_signals", lambda: None)
    calls = tmp_path / "calls"

    def program(name, ending="exit 0"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >>{calls}\n{ending}\n')
        (tmp_path / name).chmod(0o755)

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["service", *map(str, words), "--namespace", "lab"])
        with pytest.raises(SystemExit) as ended:
            service.main()
        return ended.value.code, "".join(capsys.readouterr())

    program("systemctl")
    program("loginctl")
    unit = tmp_path / "XDG_CONFIG_HOME" / "systemd" / "user" / UNIT
    return SimpleNamespace(program=program, command=command, calls=calls, unit=unit)


def token_in(output):
    return re.search(r"http://\S+:8080/\?token=(\S+)", output)[1]


def test_one_command_installs_it_and_one_removes_it(home, tmp_path):
    status, output = home.command("install", "--no-matting", "--ros1-master", "http://robot:11311")
    assert status == 0
    assert home.calls.read_text().splitlines() == [
        "systemctl --user daemon-reload",
        f"systemctl --user enable {UNIT}",
        f"systemctl --user restart {UNIT}",
        "loginctl --no-ask-password enable-linger",
    ]
    options = '"run" "--namespace=lab" "--ros1-master=http://robot:11311" "--no-matting"\n'
    assert options in home.unit.read_text()
    assert token_in(output) not in home.unit.read_text()
    assert home.command("remove")[0] == 0
    assert f"disable --now {UNIT}" in home.calls.read_text()
    assert [path for path in tmp_path.glob("XDG*/**/*") if path.is_file()] == []


def test_the_link_lasts_until_it_is_renewed_and_is_the_users_alone(home):
    token = token_in(home.command("install")[1])
    assert token_in(home.command("install", "--composed")[1]) == token
    assert token_in(home.command("link")[1]) == token
    assert token_in(home.command("link", "--renew")[1]) != token
    stored = service.Service("lab").token()
    assert (stored.stat().st_mode & 0o777, stored.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_mistakes_and_failures_are_named_and_lose_nothing(home):
    assert "not installed" in home.command("link")[1]
    assert "neither a file nor" in home.command("install", "--profile", "gone")[1]
    assert not home.unit.exists()
    home.unit.parent.mkdir(parents=True)
    home.unit.write_text("[Unit]\nDescription=mine\n")
    assert [home.command(word)[0] for word in ("install", "remove")] == [1, 1]
    assert "mine" in home.unit.read_text()
    home.program("loginctl", "exit 1")
    assert "sudo loginctl enable-linger" in home.command("install", "--overwrite")[1]
    home.program("systemctl", "echo no bus >&2; exit 1")
    assert (
        "was not started: `systemctl --user daemon-reload` failed: no bus"
        in (home.command("install")[1])
    )
    assert home.command("remove")[0] == 1
    assert home.unit.exists()


def verified(unit):
    """What systemd's verifier complains of, and how it has understood the unit."""
    command = ["systemd-analyze", "--user", "verify", unit]
    quiet = subprocess.run(command, capture_output=True, text=True)
    debug = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    dump = subprocess.run(command, capture_output=True, text=True, env=debug).stdout
    return [quiet.returncode, *(line for line in quiet.stderr.splitlines() if UNIT in line)], dump


@NEEDS_SYSTEMD
def test_systemd_accepts_the_unit_which_waits_for_nothing_and_always_comes_back(home):
    home.command("install", "--profile", "generic", "--console", "lan")
    complaints, dump = verified(home.unit)
    assert complaints == [0]
    assert "Restart: always" in dump
    assert not re.search("(After|Wants|Requires): network", dump)


@NEEDS_SYSTEMD
def test_users_text_stays_text(home, tmp_path):
    text = 'für %h "a" \\ b\nExecStop=/bin/false'
    (tmp_path / UNIT).write_text(unit_text(["true", f"{text} $HOME", ";"], text, {"ROS_X": text}))
    complaints, dump = verified(tmp_path / UNIT)
    assert complaints == [0]
    assert f"Environment: ROS_X={text}\n" in dump
    assert "-> ExecStop:" not in dump
    assert dump.count("Command Line:") == 1
    assert "$$HOME" in dump.replace("\\$", "$")
