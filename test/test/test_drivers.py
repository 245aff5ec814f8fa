"""The robot reaches the same place whatever its drivers send."""

import sys
import time

import pytest
from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from tracking_system_tests.harness import Program, running, until
from tracking_system_tests.standin import Habits, StandIn

DOCTOR = (sys.executable, "-m", "tracking_bringup.doctor")
REALSENSE = {
    f"camera/{ours}/{part}": f"camera/camera/{theirs}/{part}"
    for ours, theirs in (("color", "color"), ("depth", "aligned_depth_to_color"))
    for part in ("image_raw", "camera_info")
}
CASES = {
    "unstamped_bayer_metres": (
        Habits(colour="bayer_grbg8", depth="32FC1", clock_offset=None),
        [],
        "",
    ),
    "offset_best_effort": (
        Habits(clock_offset=-3600.0, best_effort=True, topics=REALSENSE),
        ["--profile", "realsense", "--composed"],
        "",
    ),
    "compressed_stamped": (
        Habits(compressed=True, stamped_velocity=True),
        [],
        "/**: {ros__parameters: {camera.compressed: true, stamped: true}}",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_settles_at_the_set_distance(rig, tmp_path, case):
    habits, options, parameters = CASES[case]
    (tmp_path / "own.yaml").write_text(parameters)
    with rig(*options, "--params", tmp_path / "own.yaml", habits=habits, namespace=case) as system:
        system.set_off()
        system.room.walking = 0.0
        until(lambda: system.room.target[0] - system.room.x < 1.3 and system.is_still(), "arrival")
        assert system.room.target[0] - system.room.x == pytest.approx(1.2, abs=0.15)


def test_two_robots_do_not_disturb_each_other(rig):
    with rig("--composed", namespace="one") as one, rig("--composed", namespace="two") as two:
        one.set_off()
        time.sleep(1)
        assert two.room.commands == []
        assert two.user.target.status == two.user.target.NO_TARGET


def diagnosis(*options):
    with Program(*DOCTOR, *options) as doctor:
        doctor.process.wait(60)
        assert doctor.output.endswith(("to mend\n", "Ready to follow\n"))
        return [line for line in doctor.output.splitlines() if line.startswith("WRONG")]


def test_the_doctor_names_what_is_wrong(profile, tmp_path):
    habits = Habits(rate=3, clock_offset=-2.0, stamped_velocity=True, topics={"odom": "wheels"})
    (tmp_path / "own.yaml").write_text("tracker: {ros__parameters: {model: gone.onnx}}")
    robot, sulky = StandIn(habits, "ill"), Node("sulky", namespace="ill")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    sulky.create_subscription(TwistStamped, "cmd_vel", print, latched)
    robot.blind = True
    with running(robot, sulky):
        options = ("--profile", profile, "--namespace", "ill", "--params", tmp_path / "own.yaml")
        wrong = "\n".join(diagnosis(*options))
    for words in (
        "/ill/odom is silent",
        "too low a rate",
        "clock offset",
        "no valid depth",
        "TwistStamped",
        "QoS mismatch with sulky",
        "gone.onnx",
        "guard is not running",
    ):
        assert words in wrong


def test_the_doctor_finds_nobody_listening(profile):
    assert "WRONG nobody is subscribed to /empty/cmd_vel" in diagnosis(
        "--profile", profile, "--namespace", "empty"
    )


def test_the_doctor_passes_a_sound_robot(rig, profile):
    with rig("--composed", namespace="sound", habits=Habits(rate=20)):
        wrong = diagnosis("--profile", profile, "--namespace", "sound")
    assert [line for line in wrong if "matting" not in line] == []
