"""Debian's real rosmaster, and ros1_robot.py as the drivers of a TurtleBot."""

import os
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import cv2
import pytest

from tracking_system_tests import room
from tracking_system_tests.harness import Program
from tracking_system_tests.standin import portrait

PYTHON = "/usr/bin/python3"
CLEAN = {"PATH": os.defpath, "ROS_IP": "127.0.0.1", "PYTHONDONTWRITEBYTECODE": "1"}
MASTER = "import sys, rosmaster; rosmaster.rosmaster_main(['', '--core', '-p', sys.argv[1]])"


def has_ros1():
    probe = [PYTHON, "-c", "import rospy, rosmaster, cv_bridge, nav_msgs, dynamic_reconfigure"]
    return (
        Path(PYTHON).exists()
        and not subprocess.run(probe, env=CLEAN, capture_output=True).returncode
    )


NEEDS_ROS1 = pytest.mark.skipif(
    not has_ros1(), reason="Debian's ROS 1 packages are not installed; .ci/run lists them"
)


class Netbook(ExitStack):
    def __init__(self, folder):
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.uri, self.picture = f"http://127.0.0.1:{self.port}", folder / "person.png"
        own = {"ROS_MASTER_URI": self.uri, "ROS_HOME": str(folder)}
        self.env = CLEAN | own | {"PYTHONPATH": str(Path(room.__file__).parent)}
        cv2.imwrite(str(self.picture), portrait())

    def start_master(self):
        self.master = self.enter_context(Program(PYTHON, "-c", MASTER, self.port, env=self.env))

    def start_drivers(self):
        script = Path(__file__).with_name("ros1_robot.py")
        drivers = Program(PYTHON, script, self.picture, env=self.env, stdin=subprocess.PIPE)
        self.drivers = self.enter_context(drivers)

    def do(self, *lines):
        self.drivers.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
        self.drivers.process.stdin.flush()

    def said(self, topic):
        lines = [line.split() for line in self.drivers.output.split("\n")[:-1]]
        return [tuple(map(float, line[1:])) for line in lines if line[:1] == [topic]]

    def person(self):
        return self.said("person")[-1]

    def velocities(self):
        return self.said("velocity")

    def is_moving(self):
        return any(linear > 0.05 for linear, *_ in self.velocities()[-1:])
