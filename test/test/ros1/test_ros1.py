"""The bridge and image conversion, against Debian's real rosmaster, rospy and cv_bridge."""

import pickle
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from nav_msgs.msg import Odometry
from netbook import CLEAN, NEEDS_ROS1, PYTHON, Netbook
from sensor_msgs.msg import BatteryState
from std_srvs.srv import Trigger

from tracking_bringup.nodes.settings import BridgeSettings
from tracking_bringup.ros1.checks import check_ros1
from tracking_system_tests.harness import ROBOT, Program, User, running, until
from tracking_util.ros.clock import seconds
from tracking_util.ros.pixels import COLOUR, to_bgr, to_metres

CONVERT = """
import pickle, sys, cv_bridge, sensor_msgs.msg
cases = [(sensor_msgs.msg.Image(**fields), to) for fields, to in pickle.load(sys.stdin.buffer)]
images = [cv_bridge.CvBridge().imgmsg_to_cv2(*case).tolist() for case in cases]
pickle.dump(images, sys.stdout.buffer)
"""


pytestmark = NEEDS_ROS1


@pytest.fixture
def bridged(tmp_path, request):
    """The bridge starts first, with no master to talk to."""
    transport = getattr(request, "param", "raw")
    (tmp_path / "own.yaml").write_text(
        f"/**: {{ros__parameters: {{transport: {transport}, port: 0}}}}"
    )
    name = f"r{time.monotonic_ns()}"
    user, options = User(name), ("--no-matting", "--namespace", name)
    with Netbook(tmp_path) as netbook, running(user):
        own = ("--ros1-master", netbook.uri, "--params", tmp_path / "own.yaml")
        with Program(*ROBOT, *options, *own) as program:
            user.wait_until_active()
            netbook.start_master()
            netbook.start_drivers()
            until(lambda: "connected" in program.output, "the bridge to connect")
            yield SimpleNamespace(
                netbook=netbook, user=user, program=program, name=name, transport=transport
            )


def set_off(bridged):
    bridged.user.select()
    result = bridged.user.follow()
    until(bridged.netbook.is_moving, "the robot to move")
    return result


@pytest.mark.parametrize("bridged", ["raw", "compressed"], indirect=True)
def test_a_closed_loop_on_our_clock(bridged):
    heard, netbook = [], bridged.netbook
    bridged.user.create_subscription(Odometry, "odom", lambda m: heard.append((time.time(), m)), 1)
    charge = []
    bridged.user.create_subscription(BatteryState, "battery_state", charge.append, 1)
    result = set_off(bridged)
    until(lambda: netbook.velocities()[-1][2] < 1.3 and not netbook.is_moving(), "arrival")
    assert netbook.velocities()[-1][2] == pytest.approx(1.2, abs=0.15)
    assert abs(np.median([now - seconds(m.header.stamp) for now, m in heard])) < 0.2
    assert heard[-1][1].header.frame_id == f"{bridged.name}/odom"
    listening = bridged.program.child("ros1_bridge").net_connections("tcp")
    assert {c.laddr.ip for c in listening if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    netbook.do("set bumper 2")
    assert "bumper" in until(result, "the result").message
    until(lambda: "sound 1" in netbook.drivers.output, "the beep for a stop")
    assert {"led1 1", "led2 1"} <= set(netbook.drivers.output.splitlines())
    assert (charge[-1].voltage, charge[-1].percentage) == pytest.approx((15.1, 0.6), abs=0.01)
    assert ("png_level 1" in netbook.drivers.output) == (bridged.transport == "compressed")


def test_zero_is_sent_for_a_dead_guard(bridged):
    set_off(bridged)
    bridged.program.child("guard").kill()
    until(lambda: bridged.netbook.velocities()[-1][:2] == (0, 0), "a zero", patience=3)
    assert bridged.netbook.velocities()[-1][2] > 1.5


def test_a_stall_ends_on_zero_and_restarts_are_survived(bridged):
    netbook = bridged.netbook
    set_off(bridged)
    netbook.drivers.process.suspend()
    time.sleep(1.5)
    bridged.user.call(Trigger, "stop")
    before = len(netbook.velocities())
    netbook.drivers.process.resume()
    time.sleep(1.5)
    late = netbook.velocities()[before:]
    assert sum(linear != 0 for linear, *_ in late) <= 10  # sent before the silence could be known
    assert netbook.velocities()[-1][:2] == (0, 0)
    for program in (netbook.drivers, netbook.master):
        program.process.kill()
    until(lambda: "cannot reach" in bridged.program.output.split("connected")[-1], "a complaint")
    netbook.start_master()
    netbook.start_drivers()
    until(lambda: bridged.program.output.endswith("connected\n"), "the bridge to reconnect")
    assert not set_off(bridged)()


def test_the_doctor_names_an_unreachable_master(tmp_path):
    uri = Netbook(tmp_path).uri
    with Program(
        sys.executable, "-m", "tracking_bringup.doctor.command", "--ros1-master", uri
    ) as doctor:
        assert doctor.process.wait(60) == 1
        assert f"WRONG ROS 1 master: cannot reach {uri}" in doctor.output


def test_the_doctor_finds_a_teleop_and_slow_compression(tmp_path):
    with Netbook(tmp_path) as netbook:

        def said(transport="raw"):
            found = check_ros1(BridgeSettings(master=netbook.uri, transport=transport))
            return "\n".join(map(str, found))

        netbook.start_master()
        netbook.start_drivers()
        until(lambda: "nothing overrides us" in (text := said()) and "WRONG" not in text, "health")
        until(lambda: "PNG level 9" in said("compressed"), "the slow compression")
        netbook.do("teleop")
        until(lambda: "mux obeys 'Teleoperation' and not us" in said(), "the teleop")


def test_conversion_matches_cv_bridge():
    random, cases = np.random.default_rng(0), []
    # ROS 1's cv_bridge has no YUYV, and refuses to take 8UC* for colour.
    for encoding, (_, channels, _) in COLOUR.items():
        if encoding not in ("8UC1", "8UC3", "yuv422_yuy2"):
            cases.append((encoding, random.integers(0, 256, (6, 8 * channels), "u1"), "bgr8"))
    cases.append(("16UC1", random.integers(1, 9000, (6, 8)).astype(">u2"), "passthrough"))
    cases.append(("32FC1", random.uniform(0.5, 4, (6, 8)).astype("<f4"), "passthrough"))
    messages = [
        {
            "height": 6,
            "width": 8,
            "encoding": encoding,
            "is_bigendian": int(pixels.dtype.byteorder == ">"),
            "step": pixels[0].nbytes,
            "data": pixels.tobytes(),
        }
        for encoding, pixels, _ in cases
    ]
    asked = pickle.dumps([(fields, case[2]) for fields, case in zip(messages, cases, strict=True)])
    answers = pickle.loads(subprocess.check_output([PYTHON, "-c", CONVERT], input=asked, env=CLEAN))
    for fields, (encoding, _, wanted), theirs in zip(messages, cases, answers, strict=True):
        if wanted == "bgr8":
            np.testing.assert_allclose(
                to_bgr(SimpleNamespace(**fields)), theirs, atol=1, err_msg=encoding
            )
        else:
            scale = 1000 if encoding == "16UC1" else 1
            np.testing.assert_allclose(
                to_metres(SimpleNamespace(**fields)) * scale, theirs, rtol=1e-6
            )
