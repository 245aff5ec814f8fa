"""The robot reaches the same place whatever its drivers send."""

import re
import subprocess
import sys
import time

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import Program, running, until
from tracking_system_tests.room import Room
from tracking_system_tests.standin import Habits, StandIn, portrait

DOCTOR = (sys.executable, "-m", "tracking_bringup.doctor.command")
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
        "/**: {ros__parameters: {clock.foreign_camera: true}}",
    ),
    "late_depth": (Habits(depth_delay=0.2), ["--composed"], ""),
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


def diagnosis(*options, typed=""):
    with Program(*DOCTOR, *options, stdin=subprocess.PIPE) as doctor:
        doctor.process.stdin.write(typed.encode())
        doctor.process.stdin.close()
        doctor.process.wait(60)
        assert doctor.output.endswith(("to mend\n", "Ready to follow\n"))
        return [line for line in doctor.output.splitlines() if line.startswith("WRONG")]


def test_a_camera_may_restart_at_another_shape(rig):
    with rig("--composed", namespace="reshaped") as system:
        system.set_off()
        system.robot.room = system.room = Room(portrait(), (384, 216))
        until(lambda: not system.user.guard.armed, "the goal to end")
        system.set_off()
        system.room.walking = 0.0
        until(lambda: system.room.target[0] - system.room.x < 1.3 and system.is_still(), "arrival")


def test_a_laser_stops_the_robot_for_what_the_camera_misses(rig, tmp_path):
    (tmp_path / "own.yaml").write_text("guard: {ros__parameters: {scan.enabled: true}}")
    options = "--composed", "--params", tmp_path / "own.yaml"
    with rig(*options, habits=Habits(laser=True), namespace="laser") as system:
        system.set_off()
        system.robot.silent.add("scan")
        assert system.halts_and_stays()
        until(lambda: system.user.guard.reason == "no fresh scan", "the reason")
        system.robot.glass = 0.24
        system.robot.silent.clear()
        time.sleep(1)
        assert system.halts_and_stays()
        system.robot.glass = 9.0
        until(system.is_moving, "the robot to go on")


def test_a_robot_that_never_moved_says_why(rig):
    with rig("--composed", habits=Habits(depth_delay=1.0), namespace="stale") as system:
        system.user.insist(SelectTarget, "select_target")
        result = until(system.user.follow(time_limit=3.0), "the result")
        assert result.error_code == result.NO_INPUT
        assert re.search(r"did not move.*depth image arrives 1\.\d s late", result.message)
        assert not any(any(command[1:]) for command in system.room.commands)
        until(lambda: system.user.guard.reason.startswith("the goal ended"), "the guard's reason")


def test_the_doctor_names_an_uncalibrated_camera_mirrored_depth_and_a_foreign_clock(profile):
    robot = StandIn(Habits(calibrated=False), "raw")
    robot.mirrored_depth, robot.room.target[1] = True, 0.7
    with running(robot, StandIn(Habits(clock_offset=-2), "off")):
        raw, off = (diagnosis("--profile", profile, "--namespace", n) for n in ("raw", "off"))
    assert "WRONG the depth camera_info has the identity" in "\n".join(raw)
    assert "WRONG depth is a mirror image of colour" in raw
    assert "WRONG the depth image arrives 2.0 s late" in off


def test_the_doctor_names_what_is_wrong(profile, tmp_path):
    habits = Habits(rate=3, stamped_velocity=True, topics={"odom": "wheels"})
    (tmp_path / "own.yaml").write_text("tracker: {ros__parameters: {model: gone.onnx}}")
    robot, sulky = StandIn(habits, "ill"), Node("sulky", namespace="ill")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    sulky.create_subscription(TwistStamped, "cmd_vel", print, latched)
    sulky.create_publisher(TwistStamped, "cmd_vel", 1)
    with running(robot, sulky):
        options = ("--profile", profile, "--namespace", "ill", "--params", tmp_path / "own.yaml")
        wrong = "\n".join(diagnosis(*options))
    for words in (
        "/ill/odom is silent",
        "too low a rate",
        "TwistStamped",
        "QoS mismatch with sulky",
        "sulky also publishes /ill/cmd_vel",
        "gone.onnx",
        "guard is not running",
    ):
        assert words in wrong


def test_the_doctor_uses_the_running_guards_parameters(rig, profile, tmp_path):
    (tmp_path / "own.yaml").write_text("/**: {ros__parameters: {camera.height: 0.6}}")
    with rig("--composed", "--params", tmp_path / "own.yaml", namespace="tall") as system:
        options = "--profile", profile, "--namespace", "tall"
        assert "WRONG the depth image shows no floor 0.60 m below the camera" in diagnosis(*options)
        system.robot.blind = True
        assert "WRONG there is no valid depth" in diagnosis(*options, "--drive", typed="yes\n")
        assert system.room.commands == []


def test_the_doctor_passes_a_slow_laser_and_finds_a_teleop_and_nobody_listening(profile, tmp_path):
    (tmp_path / "own.yaml").write_text("guard: {ros__parameters: {scan.enabled: true}}")
    robot = StandIn(Habits(laser=True, rate=5.5, topics={"cmd_vel": "wheels"}), "slow")
    teleop = Node("teleop", namespace="slow")
    velocity = teleop.create_publisher(Twist, "cmd_vel", 1)
    teleop.create_timer(0.1, lambda: velocity.publish(Twist()))
    with running(robot, teleop):
        wrong = diagnosis(
            "--profile", profile, "--namespace", "slow", "--params", tmp_path / "own.yaml"
        )
    assert "WRONG nobody is subscribed to /slow/cmd_vel" in wrong
    assert "WRONG teleop also publishes /slow/cmd_vel, past the guard" in wrong
    assert not [line for line in wrong if line.startswith("WRONG /slow/scan comes at")]


def test_the_doctor_names_what_a_stock_turtlebot_4_does_by_itself():
    base = Node("motion_control", namespace="tb4/_do_not_use")
    panel = Node("turtlebot4_node", namespace="tb4")
    base.declare_parameters("reflexes", [("REFLEX_PANIC", True), ("REFLEX_STUCK", False)])
    panel.declare_parameter("buttons.create3_2", ["Undock", "Wall Follow Right", "2000"])
    with running(base, panel):
        wrong = "\n".join(diagnosis("--profile", "turtlebot4", "--namespace", "tb4"))
    assert "makes violent moves by itself" in wrong
    assert "button 2 also starts Wall Follow Right" in wrong


def test_the_doctor_passes_a_sound_robot_and_drives_it(rig, profile):
    options = "--profile", profile, "--namespace", "sound", "--drive"
    with rig("--composed", namespace="sound", habits=Habits(rate=20)) as system:
        system.robot.create_publisher(Twist, "cmd_vel", 1)  # as a joystick that nobody touches
        assert diagnosis(*options, typed="yes\n") == []
        assert (system.room.x, system.room.yaw) == pytest.approx((0.08, 0.24), rel=0.4)
        assert max(linear for _, linear, _ in system.room.commands) <= 0.05
        assert not system.user.guard.armed
