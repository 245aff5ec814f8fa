"""Run by test_two_machines, as root of a fresh network namespace: the robot's laptop."""

import re
import subprocess
import sys
import time
from pathlib import Path

import rclpy

from tracking_system_tests.harness import ROBOT, Program, User, running, until
from tracking_system_tests.machines import OtherMachine, ip
from tracking_system_tests.standin import Habits, StandIn

with OtherMachine() as workstation:
    workstation.plug_in()
    there = workstation.shell
    rclpy.init()
    robot, user = StandIn(Habits(compressed=True)), User()
    room, options = robot.room, ("--profile", sys.argv[1], "--no-matting")
    with (
        running(robot, user),
        Program(*ROBOT, *options, "--part", "base", "--console", "lan") as base,
        Program(*there, *ROBOT, *options, "--part", "vision"),
    ):
        user.wait_until_active()
        user.select()
        link = re.findall(r"http://\S+", base.output)[-1]
        subprocess.run([*there, sys.executable, Path(__file__).with_name("phone.py"), link])
        assert room.x > 0
        until(lambda: not user.guard.armed, "the guard to disarm")
        room.commands.clear()
        user.follow()
        until(lambda: room.commands and room.commands[-1][1] > 0.1, "the robot to move")
        room.walking = 0.3
        ip("link set other down", *there)
        until(lambda: not any(room.commands[-1][1:]), "a zero", patience=3)
        stopped_at = room.x
        time.sleep(1)
        print(f"moved {abs(room.x - stopped_at):.1f} m after the zero")
