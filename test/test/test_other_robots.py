"""Parts that need packages of a full ROS 2 install, or of a robot's own."""

import math
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Quaternion, TransformStamped
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import BatteryState, Joy
from std_msgs.msg import String

from tracking_bringup.nodes.drivers import DOCKED, Create3Driver, KobukiDriver
from tracking_bringup.profiles import load_profile
from tracking_interfaces.msg import Hazards
from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import running, until
from tracking_system_tests.standin import Habits


def transform(frame, place, angles):
    moved = TransformStamped(child_frame_id=frame)
    moved.header.frame_id, translation = "base_link", moved.transform.translation
    translation.x, translation.y, translation.z = place
    x, y, z, w = Rotation.from_euler("xyz", angles).as_quat()
    moved.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
    return moved


@pytest.mark.needs("tf2_ros")
def test_the_sensors_places_may_come_from_tf(rig, tmp_path):
    import tf2_ros

    wrong = "{tf_frame: base_link, camera.height: 0.8, scan.enabled: true}"
    (tmp_path / "own.yaml").write_text(f"/**: {{ros__parameters: {wrong}}}")
    options, publisher = ("--composed", "--params", tmp_path / "own.yaml"), Node("state_publisher")
    with rig(*options, habits=Habits(laser=True), namespace="framed") as system, running(publisher):
        system.user.insist(SelectTarget, "select_target")
        result = until(system.user.follow(time_limit=2.0), "the result")
        assert "TF has no static transform from 'base_link' to 'camera_optical'" in result.message
        broadcaster = tf2_ros.StaticTransformBroadcaster(publisher)
        broadcaster.sendTransform(
            [
                transform("camera_optical", (-0.087, 0.0, 0.297), (-math.pi / 2, 0, -math.pi / 2)),
                transform("laser", (0.0, 0.0, 0.2), (0, 0, math.pi / 2)),
            ]
        )
        assert not system.set_off()()


@pytest.mark.needs("irobot_create_msgs")
def test_the_turtlebot4_profile_follows_and_stops_at_its_bumper(rig, tmp_path):
    from irobot_create_msgs import msg as messages

    # The stand-in's camera is a TurtleBot 2's.
    (tmp_path / "own.yaml").write_text("/**: {ros__parameters: {camera.height: 0.297}}")
    topics = {**load_profile("turtlebot4").topics, "hazards": "unheard"}
    base, found = Node("create3", namespace="four"), messages.HazardDetectionVector()
    hazards = base.create_publisher(messages.HazardDetectionVector, "hazard_detection", 1)
    buttons = base.create_publisher(messages.InterfaceButtons, "interface_buttons", 10)

    def send(publisher, message):
        message.header.stamp = base.get_clock().now().to_msg()
        publisher.publish(message)

    base.create_timer(0.05, lambda: send(hazards, found))
    habits = Habits(size=(384, 216), laser=True, stamped_velocity=True, topics=topics)
    options = "--composed", "--button", "--profile", "turtlebot4", "--params", tmp_path / "own.yaml"
    with running(base), rig(*options, habits=habits, namespace="four") as system:
        result = system.set_off()
        for is_stopping in (True, False):
            time.sleep(1.5)
            system.room.meet()
            for is_pressed in (True, False):
                button = messages.Button(is_pressed=is_pressed)
                send(buttons, messages.InterfaceButtons(button_2=button))
                time.sleep(0.15)
            until(result if is_stopping else system.is_moving, "the button to be obeyed")
        found.detections = [messages.HazardDetection(type=messages.HazardDetection.BUMP)]
        until(lambda: "bumper" in system.user.guard.reason, "the bumper to stop it", patience=4)
        assert system.halts_and_stays()


@pytest.mark.needs("kobuki_ros_interfaces")
def test_kobukis_ros_2_driver_gives_hazards_and_the_battery_and_takes_alerts():
    from kobuki_ros_interfaces.msg import Led, SensorState, Sound

    base, heard = Node("kobuki"), {}
    kinds = {
        "hazards": Hazards,
        "battery_state": BatteryState,
        "button": Joy,
        "commands/sound": Sound,
    }
    for topic, kind in (kinds | {"commands/led1": Led, "commands/led2": Led}).items():
        base.create_subscription(kind, topic, lambda m, t=topic: heard.update({t: m}), 10)
    sensors = base.create_publisher(SensorState, "sensors/core", 10)
    alerts = base.create_publisher(String, "alert", 10)
    state = SensorState(cliff=2, battery=165, buttons=SensorState.BUTTON0)
    base.create_timer(0.1, lambda: sensors.publish(state))
    base.create_timer(0.1, lambda: alerts.publish(String(data="searching")))
    with running(base, KobukiDriver()):
        until(lambda: len(heard) == 6, "every topic")
    assert heard["hazards"].cliff
    assert list(heard["button"].buttons) == [1]
    assert heard["battery_state"].percentage == pytest.approx(1)
    assert (heard["commands/led1"].value, heard["commands/sound"].value) == (Led.RED, Sound.ERROR)


@pytest.mark.needs("irobot_create_msgs")
def test_a_create_3_sounds_alerts_gets_its_lights_back_and_says_that_it_is_docked():
    from irobot_create_msgs.msg import AudioNoteVector, DockStatus, LightringLeds

    base, heard, word = Node("create3"), {}, ["countdown"]
    kinds = {"cmd_audio": AudioNoteVector, "cmd_lightring": LightringLeds}
    for topic, kind in (kinds | {"/diagnostics": DiagnosticArray}).items():
        base.create_subscription(kind, topic, lambda m, t=topic: heard.update({t: m}), 10)
    dock = base.create_publisher(DockStatus, "dock_status", 1)
    alerts = base.create_publisher(String, "alert", 10)
    base.create_timer(0.1, lambda: dock.publish(DockStatus(is_docked=True)))
    base.create_timer(0.1, lambda: alerts.publish(String(data=word[0])))
    with running(base, Create3Driver()):
        until(lambda: len(heard) == 3 and heard["/diagnostics"].status[0].message == DOCKED, "all")
        assert [note.frequency for note in heard["cmd_audio"].notes] == [660]
        assert sorted(led.red for led in heard["cmd_lightring"].leds) == [0] * 3 + [255] * 3
        word[0] = "idle"
        until(lambda: not heard["cmd_lightring"].override_system, "the lights to be handed back")
