"""The launch files, wherever upstream's launch_ros and ros2cli are installed."""

import os
import signal
import subprocess
import time

import pytest
from std_srvs.srv import Trigger

from tracking_interfaces.srv import Matte
from tracking_system_tests.harness import Program, User, running, until

pytestmark = pytest.mark.needs("ros2 launch")
LAUNCH = ("ros2", "launch", "tracking_bringup")


@pytest.mark.parametrize("composed", ["false", "true"])
def test_the_robot_follows(rig, profile, composed):
    name = f"launched_{composed}"
    arguments = (f"profile:={profile}", f"namespace:={name}", f"composed:={composed}")
    command = (*LAUNCH, "robot.launch.py", *arguments, "matting:=false", "console:=off")
    with rig(command=command, namespace=name) as system:
        assert "ROS 2 discovery stays on this machine" in system.program.output
        call = ["ros2", "service", "call", f"/{name}/toggle", "std_srvs/srv/Trigger"]
        until(lambda: b"starting in 3 s" in subprocess.check_output(call, timeout=60), "a start")
        until(system.is_moving, "the robot to move")
        system.room.walking = 0.25
        call[3] = f"/{name}/stop"
        subprocess.run(call, check=True, timeout=60)
        assert system.halts_and_stays()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP])
def test_a_goal_from_the_command_line_ends_with_its_sender(rig, ending):
    name = f"sender_{ending.name}"
    goal = (f"/{name}/follow", "tracking_interfaces/action/Follow", "{distance: 1.5}")
    with rig("--composed", namespace=name) as system:
        system.user.select()
        with Program("ros2", "action", "send_goal", *goal) as sender:
            until(system.is_moving, "the robot to move")
            system.room.walking = 0.15
            time.sleep(5)
            assert system.user.guard.armed
            sender.process.send_signal(ending)
            until(lambda: not system.user.guard.armed, "the guard to disarm", patience=10)
        assert "the command that sent the goal has gone" in system.user.guard.reason


def test_a_second_launch_is_refused(rig, profile):
    arguments = (f"profile:={profile}", "namespace:=twice", "matting:=false")
    with (
        rig("--composed", namespace="twice"),
        Program(*LAUNCH, "robot.launch.py", *arguments) as second,
    ):
        assert second.process.wait(60)
        assert "already runs guard, tracker, follower" in second.output


def test_matting_alone(tmp_path):
    (tmp_path / "own.yaml").write_text(f"matting: {{ros__parameters: {{folder: {tmp_path}}}}}")
    user, arguments = User("alone"), ("namespace:=alone", f"params_file:={tmp_path}/own.yaml")
    with running(user), Program(*LAUNCH, "matting.launch.py", *arguments):
        user.insist(Trigger, "lifecycle_manager_matting/is_active")
        assert user.call(Matte, "matte").error_code == Matte.Response.NO_IMAGE


def test_the_simulation_lists_its_arguments():
    shown = subprocess.check_output([*LAUNCH, "simulation.launch.py", "--show-args"], text=True)
    assert "'world'" in shown


def test_the_simulation_says_that_its_package_is_missing():
    prefixes = os.environ["AMENT_PREFIX_PATH"].split(os.pathsep)
    kept = os.pathsep.join(p for p in prefixes if not p.endswith("tracking_simulation"))
    environment = os.environ | {"AMENT_PREFIX_PATH": kept}
    with Program(*LAUNCH, "simulation.launch.py", env=environment) as launch:
        assert launch.process.wait(60)
        assert "needs tracking_simulation, which is not installed" in launch.output
        assert "process started" not in launch.output
