"""The launch files, wherever upstream's launch_ros and ros2cli are installed."""

import importlib.util
import shutil
import subprocess

import pytest
from std_srvs.srv import Trigger

from tracking_interfaces.srv import Matte
from tracking_system_tests.harness import Program, User, running

pytestmark = pytest.mark.skipif(
    not (shutil.which("ros2") and importlib.util.find_spec("launch_ros")),
    reason="needs ros2cli and launch_ros, which a full ROS 2 install has",
)
LAUNCH = ("ros2", "launch", "tracking_bringup")


@pytest.mark.parametrize("composed", ["false", "true"])
def test_the_robot_follows(rig, profile, composed):
    name = f"launched_{composed}"
    arguments = (f"profile:={profile}", f"namespace:={name}", f"composed:={composed}")
    command = (*LAUNCH, "robot.launch.py", *arguments, "matting:=false", "console:=off")
    with rig(command=command, namespace=name) as system:
        system.set_off()
        subprocess.run(
            ["ros2", "service", "call", f"/{name}/stop", "std_srvs/srv/Trigger"],
            check=True,
            timeout=60,
        )
        assert system.halts_and_stays()


def test_matting_alone(tmp_path):
    (tmp_path / "own.yaml").write_text(f"matting: {{ros__parameters: {{folder: {tmp_path}}}}}")
    user, arguments = User("alone"), ("namespace:=alone", f"params_file:={tmp_path}/own.yaml")
    with running(user), Program(*LAUNCH, "matting.launch.py", *arguments):
        user.insist(Trigger, "lifecycle_manager_matting/is_active")
        assert user.call(Matte, "matte").error_code == Matte.Response.NO_IMAGE


def test_the_simulation_lists_its_arguments():
    shown = subprocess.check_output([*LAUNCH, "simulation.launch.py", "--show-args"], text=True)
    assert "'world'" in shown
