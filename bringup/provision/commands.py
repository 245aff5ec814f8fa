"""The commands of `./run`: what each needs, and the program that it hands over to."""

import os
import signal
import sys
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from provision import layout
from provision.checks import run_checks
from provision.stages import (
    BUILD,
    CHECKS,
    GAZEBO,
    GUARD,
    PEERS,
    SIMULATION,
    TORCH,
    VISION,
    SetupError,
    Stage,
    ensure,
    is_ready,
)

HELP = Path(__file__).with_name("help")  # each command's, for when it cannot run yet


class Command(NamedTuple):
    summary: str
    needs: tuple[Stage, ...]
    program: tuple[str, ...] = ()  # a module and its first arguments


NODES = (BUILD, GUARD)
WORLD = (*NODES, GAZEBO, SIMULATION)
QUICK_WORLD = (VISION, SIMULATION)
SCENARIO = "tracking_simulation.command"
COMMANDS = {
    "demo": Command("follow a person in Gazebo", WORLD, (SCENARIO, "demo")),
    "test": Command("ruff, mypy and colcon test", (CHECKS, PEERS, TORCH, *WORLD)),
    "track": Command("track in a video, a bag or a webcam", (VISION,), ("turtlebot_tracking",)),
    "matte": Command("cut people out of pictures", (VISION,), ("matting_service",)),
    "scenario": Command("run one Gazebo scenario", WORLD, (SCENARIO,)),
    "compare": Command(
        "compare folders of scenario runs", QUICK_WORLD, ("tracking_simulation.compare",)
    ),
    "robot": Command("start the nodes on a robot", NODES, ("tracking_bringup.robot",)),
    "matting": Command("start the matting service alone", (BUILD,), ("tracking_bringup.matting",)),
    "service": Command("start the robot's nodes at power-on", NODES, ("tracking_bringup.service",)),
    "doctor": Command(
        "say why the robot cannot follow", (BUILD,), ("tracking_bringup.doctor.command",)
    ),
    "follow": Command(
        "select a target and follow it", (BUILD,), ("turtlebot_tracking.commands.follow",)
    ),
    "replay": Command(
        "run the nodes on a recording", NODES, ("tracking_bringup.recording.command",)
    ),
    "train": Command("train or fine-tune a network", (TORCH,), ("tracking_training",)),
    "evaluate": Command(
        "score a tracker on labelled videos", (VISION,), ("tracking_training.evaluation.command",)
    ),
    "convert": Command(
        "turn a Caffe GOTURN into ONNX", (VISION,), ("tracking_models.converters.goturn",)
    ),
    "bench": Command(
        "measure the figures in the docs", (PEERS, TORCH, *WORLD), ("tracking_system_tests",)
    ),
    "exec": Command("run anything with ROS and the workspace sourced", (BUILD,)),
}


def _usage() -> str:
    lines = [f"  {name:10}{command.summary}" for name, command in COMMANDS.items()]
    return "\n".join(["usage: ./run COMMAND [--help] ...", "", *lines])


def _asks_for_help(name: str, words: list[str]) -> bool:
    """After the program that `exec` runs, or after `--`, the option is not ours."""
    ours = words[:1] if name == "exec" else takewhile(lambda word: word != "--", words)
    return any(word in ("-h", "--h", "--he", "--hel", "--help") for word in ours)


def needs_of(name: str, words: list[str]) -> tuple[Stage, ...]:
    """Some options change what must be installed."""
    options = {*words, *map("=".join, pairwise(words))}
    if name == "scenario" and "--engine=quick" in options:
        return QUICK_WORLD
    if name == "matte" and "--method=paper" in options:
        return (VISION, TORCH)
    return COMMANDS[name].needs


def _with_plugins(environment: dict[str, str]) -> dict[str, str]:
    """Only the command sees the user's folders. Set-up would take what is in them as installed."""
    folders, libraries = layout.user_folders()
    if libraries:
        left_out = ", ".join(libraries)
        print(f"note: ./run has its own Python, and does not search {left_out}", file=sys.stderr)
    path = filter(None, [environment["PYTHONPATH"], *folders])
    return {**environment, "PYTHONPATH": os.pathsep.join(path)}


def main(words: list[str]) -> None:
    if words[:1] in (["-h"], ["--help"]):
        print(_usage())
        return
    if not words or words[0] not in COMMANDS or words == ["exec"]:
        sys.exit(_usage())
    name, *rest = words
    command, needs = COMMANDS[name], needs_of(name, rest)
    helping = _asks_for_help(name, rest)
    if helping and not (command.program and is_ready(needs)):
        print((HELP / f"{name}.txt").read_text(), end="")
        return
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        ensure(needs)
        if name == "test":
            sys.exit(run_checks(rest))
    except SetupError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Set-up resumes when you run the command again.")
    program = (
        rest if name == "exec" else layout.module("tracking_util.startup", *command.program, *rest)
    )
    if command.program:  # Python would answer Ctrl-C with a traceback while it starts
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    if BUILD in needs:
        os.execvpe("bash", layout.sourced(*program), _with_plugins(layout.ros_environment()))
    os.execve(program[0], list(program), _with_plugins(layout.environment()))
