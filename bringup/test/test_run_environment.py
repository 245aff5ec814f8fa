"""What `./run` installs for a command, and what of the user's environment it passes on."""

import os
import sys

import pytest

from provision import commands, layout, stages


@pytest.mark.parametrize("words", [["--engine", "quick"], ["--engine=quick"]])
def test_the_quick_engine_needs_neither_ros_nor_gazebo(words):
    assert commands.needs_of("scenario", ["walk", *words]) == (stages.VISION, stages.SIMULATION)
    assert stages.GAZEBO in commands.needs_of("scenario", ["quick"])


@pytest.mark.parametrize("command", ["track", "robot"])
def test_plugin_folders_are_passed_on_and_other_libraries_are_not(
    command, tmp_path, monkeypatch, capsys
):
    ros, venv = "/opt/ros/jazzy/lib/python3.12/site-packages", "/v/lib/python3.13/site-packages"
    named = [ros, "plugins", "/usr/lib/python3/dist-packages", "", venv, "/my plug-ins"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(named))
    monkeypatch.setattr(commands, "ensure", lambda needs: None)
    monkeypatch.setattr(commands.signal, "pthread_sigmask", lambda *_: None)

    def start(program, words, environment):
        raise SystemExit(environment["PYTHONPATH"].split(os.pathsep))

    monkeypatch.setattr(os, "execve", start)
    monkeypatch.setattr(os, "execvpe", start)
    with pytest.raises(SystemExit) as started:
        commands.main([command])
    ours = [str(layout.ROOT / name) for name in layout.ROS_FREE_PACKAGES] * (command == "track")
    assert started.value.code == [*ours, str(tmp_path / "plugins"), "/my plug-ins"]
    assert venv in capsys.readouterr().err
    assert "plugins" not in layout.environment()["PYTHONPATH"].replace(str(layout.ROOT), "")


def test_an_installers_output_is_shown_only_if_it_fails(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(layout, "SETUP_LOG", tmp_path / "setup.log")
    stages._call(sys.executable, "-c", "print('Collecting av')")
    assert capfd.readouterr() == ("", "")
    assert stages._activity(layout.SETUP_LOG.read_text()) == "fetching av"
    with pytest.raises(stages.SetupError, match=r"setup\.log"):
        stages._call(sys.executable, "-c", "raise SystemExit('no network')")
    assert capfd.readouterr() == ("", "no network\n")
