"""Run by test_two_machines, as root of a fresh network namespace: the robot's laptop."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import rclpy

from tracking_system_tests.harness import ROBOT, Program, User, running, until
from tracking_system_tests.standin import Habits, StandIn


def ip(words, *prefix):
    subprocess.run([*prefix, "ip", *words.split()], check=True)


# Shared memory would reach across the cut, so the workstation gets a /dev/shm of its own.
HOLDER = "mount -t tmpfs none /dev/shm && echo ready && exec sleep 600"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"  # the only link leads to the workstation
del os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]
with Program("unshare", "--net", "--mount", "sh", "-c", HOLDER) as holder:
    until(lambda: "ready" in holder.output, "the workstation")
    there = ("nsenter", "--net", "--mount", "--target", str(holder.process.pid))
    ip(f"link add laptop type veth peer name workstation netns {holder.process.pid}")
    for name, number, prefix in (("laptop", 1, ()), ("workstation", 2, there)):
        for words in (
            "link set lo up",
            f"addr add 192.0.2.{number}/24 dev {name}",
            f"link set {name} up",
            f"route add default dev {name}",
        ):
            ip(words, *prefix)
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
        ip("link set workstation down", *there)
        until(lambda: not any(room.commands[-1][1:]), "a zero", patience=3)
        stopped_at = room.x
        time.sleep(1)
        print(f"moved {abs(room.x - stopped_at):.1f} m after the zero")
