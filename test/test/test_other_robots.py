"""Parts that need packages of a full ROS 2 install, or of a robot's own."""

import math

import pytest
from geometry_msgs.msg import Quaternion, TransformStamped
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from tracking_bringup.drivers import KobukiDriver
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
    base.create_timer(0.05, lambda: hazards.publish(found))
    habits = Habits(size=(384, 216), laser=True, stamped_velocity=True, topics=topics)
    options = "--composed", "--profile", "turtlebot4", "--params", tmp_path / "own.yaml"
    with running(base), rig(*options, habits=habits, namespace="four") as system:
        result = system.set_off()
        found.detections = [messages.HazardDetection(type=messages.HazardDetection.BUMP)]
        assert "bumper" in until(result, "the result").message
        assert system.halts_and_stays()


@pytest.mark.needs("kobuki_ros_interfaces")
def test_kobukis_ros_2_driver_gives_hazards_and_the_battery_and_takes_alerts():
    from kobuki_ros_interfaces.msg import Led, SensorState, Sound

    base, heard = Node("kobuki"), {}
    kinds = {"hazards": Hazards, "battery_state": BatteryState, "commands/sound": Sound}
    for topic, kind in (kinds | {"commands/led1": Led, "commands/led2": Led}).items():
        base.create_subscription(kind, topic, lambda m, t=topic: heard.update({t: m}), 10)
    sensors = base.create_publisher(SensorState, "sensors/core", 10)
    alerts = base.create_publisher(String, "alert", 10)
    base.create_timer(0.1, lambda: sensors.publish(SensorState(cliff=2, battery=165)))
    base.create_timer(0.1, lambda: alerts.publish(String(data="searching")))
    with running(base, KobukiDriver()):
        until(lambda: len(heard) == 5, "every topic")
    assert heard["hazards"].cliff
    assert heard["battery_state"].percentage == pytest.approx(1)
    assert (heard["commands/led1"].value, heard["commands/sound"].value) == (Led.RED, Sound.ERROR)
