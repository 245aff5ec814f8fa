"""Recording the real nodes, and replaying them."""

import csv
import json
import math
import os
import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.serialization import serialize_message
from rosbags import rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from tracking_bringup.nodes.container import COMPONENTS
from tracking_bringup.recording.bag_writer import BagWriter
from tracking_bringup.recording.lockstep import Lockstep
from tracking_bringup.recording.recorder import recording
from tracking_bringup.recording.spooler import Spooler
from tracking_bringup.recording.topics import Role, Topic
from tracking_interfaces.action import Follow
from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import until
from tracking_system_tests.room import Room
from tracking_system_tests.standin import portrait
from tracking_util.media.video import VideoReader
from tracking_util.pose import Velocity
from tracking_util.ros.clock import stamp_at
from tracking_util.ros.images import to_message
from turtlebot_tracking.io.bag_readers import open_bag
from turtlebot_tracking.io.bags import Bag
from turtlebot_tracking.nodes.conversions import heading, twist

FRAMES, PERIOD = 40, 0.1
VALUES = {
    "guard": {"require_hazards": False, "source_time_limit": 3.0},
    "tracker": {"detector_delay": PERIOD, "camera.x": -0.08},
    "follower": {"distance": 1.25, "controller_time_limit": 3.0},
}


class SteppedRobot(Node):
    """The stand-in's room on a simulated clock, with a user."""

    def __init__(self):
        super().__init__("robot", start_parameter_services=False)
        self.room, self.command = Room(portrait(), (320, 240)), Twist()
        self.clock = self.create_publisher(Clock, "/clock", 1)
        self.odometry = self.create_publisher(Odometry, "odom", 1)
        self.depth = self.create_publisher(Image, "camera/depth/image_raw", 1)
        self.colour = self.create_publisher(Image, "camera/color/image_raw", 1)
        self.create_subscription(Twist, "cmd_vel", lambda m: setattr(self, "command", m), 10)
        self.select = self.create_client(SelectTarget, "select_target")
        self.arm = self.create_client(Trigger, "arm")
        self.requests = self.create_publisher(Twist, "cmd_vel_requested", 1)
        self.stop = self.create_client(Trigger, "stop")
        self.follow = ActionClient(self, Follow, "follow")

    def step(self, frame, settle):
        room, header = self.room, Header(stamp=stamp_at(100 + PERIOD * frame))
        room.x += PERIOD * self.command.linear.x * math.cos(room.yaw)
        room.y += PERIOD * self.command.linear.x * math.sin(room.yaw)
        room.yaw += PERIOD * self.command.angular.z
        room.target = [2.2 + 0.02 * frame, 0.01 * frame]
        odometry, (colour, depth) = Odometry(header=header), room.images()
        pose = odometry.pose.pose
        pose.position.x, pose.position.y, pose.orientation = room.x, room.y, heading(room.yaw)
        for publisher, message in [
            (self.clock, Clock(clock=header.stamp)),
            (self.odometry, odometry),
            (self.depth, to_message(depth, "16UC1", header)),
            (self.colour, to_message(colour, "bgr8", header)),
        ]:
            publisher.publish(message)
            settle()


def drive(robot, nodes, lockstep):
    """A goal is cancelled, and a second is stopped. Then another program drives, as Nav2 would."""
    goals = []
    script = {
        2: lambda: robot.select.call_async(SelectTarget.Request()),
        3: lambda: goals.append(robot.follow.send_goal_async(Follow.Goal())),
        16: lambda: goals[0].result().cancel_goal_async(),
        18: lambda: nodes["tracker"].set_parameters([Parameter("people.period", value=0.3)]),
        19: lambda: robot.select.call_async(SelectTarget.Request(id=1)),
        20: lambda: robot.follow.send_goal_async(Follow.Goal(distance=1.1)),
        32: lambda: robot.stop.call_async(Trigger.Request()),
        34: lambda: robot.arm.call_async(Trigger.Request()),
        35: lambda: robot.requests.publish(twist(Velocity(0.0, 0.4))),
        38: lambda: robot.stop.call_async(Trigger.Request()),
    }
    for frame in range(FRAMES):
        robot.step(frame, lockstep.settle)
        script.get(frame, lambda: None)()
        lockstep.settle()


@pytest.fixture(scope="module")
def bag(tmp_path_factory, profile):
    path, robot, nodes = tmp_path_factory.mktemp("run") / "recording", SteppedRobot(), {}
    for name, kind in COMPONENTS.items():
        given = {**VALUES[name], "use_sim_time": True}
        nodes[name] = kind(parameter_overrides=[Parameter(n, value=v) for n, v in given.items()])
    with recording(path, VALUES, profile) as recorder:
        lockstep = Lockstep([robot, *nodes.values(), recorder])
        robot.clock.publish(Clock(clock=stamp_at(100)))
        lockstep.settle()
        for node in nodes.values():
            node.trigger_configure()
            node.trigger_activate()
        lockstep.settle_until(robot.follow.server_is_ready, "the follower")
        drive(robot, nodes, lockstep)
    for node in nodes.values():
        node.wind_down()
    for node in (robot, recorder, *nodes.values()):
        lockstep.remove(node)
    assert robot.room.x > 0.3
    return path


def replay(bag, output, *options):
    command = ["-m", "tracking_bringup.recording.command", bag, "--output", output, *options]
    subprocess.run([sys.executable, *map(str, command)], check=True, timeout=300)
    with (output / "commands.csv").open() as table:
        return json.loads((output / "replay.json").read_text()), list(csv.DictReader(table))


def test_another_library_reads_the_bag_from_its_own_definitions(bag):
    with AnyReader([bag]) as reader:
        last = {
            connection.topic: reader.deserialize(data, connection.msgtype)
            for connection, _, data in reader.messages()
            if "/msg/" in connection.msgtype
        }
        counts = {name: topic.msgcount for name, topic in reader.topics.items()}
    assert counts["/camera/color/image_raw"] == counts["/target"] == counts["/odom"] == FRAMES
    assert counts["/follow/_action/send_goal/_service_event"] == 2
    assert "/cmd_vel" not in counts  # playing the bag must not drive a robot
    assert last["/recorded/cmd_vel"].linear.x == 0
    assert last["/target"].selection == 2
    assert last["/guard/state"].reason == "stop was called"
    saved = yaml.safe_load((bag / "parameters.yaml").read_text())
    assert saved["follower"]["ros__parameters"] == VALUES["follower"]
    assert "stand-in" in (bag / "profile.yaml").read_text()


def test_track_takes_the_camera_from_the_recording(bag):
    frame = next(Bag(bag / "recording.mcap", None, None, None).frames(1))
    assert frame.surroundings.view.camera.x == -0.08


def test_a_replay_gives_the_recorded_commands(bag, tmp_path):
    report, rows = replay(bag, tmp_path)
    assert report["largest_linear_m_s"] == report["largest_angular_rad_s"] == 0
    assert report["differences"] == []
    assert max(float(row["replayed_linear"]) for row in rows) > 0.1
    assert float(rows[71]["replayed_angular"]) == 0.4
    assert not [note for note in report["notes"] if "recorded box" in note]
    assert all(row["replayed_reason"] == row["recorded_reason"] for row in rows[8:])
    assert len(list(VideoReader(tmp_path / "replay.mp4").frames())) == FRAMES


def test_a_bag_that_was_cut_off_replays_with_other_parameters(bag, tmp_path):
    cut = shutil.copy(bag / "recording.mcap", tmp_path)
    size = os.path.getsize(cut)
    os.truncate(cut, size * 4 // 5)
    os.truncate(cut, size)  # a file system may leave zeros
    report, rows = replay(cut, tmp_path, "--set", "base.max_speed=0.05")
    assert 2 < report["duration_s"] < 3.5
    assert "cut off" in report["notes"][-1]
    assert 0.3 < report["differences"][0]["from_s"] < 1.6
    assert max(float(row["replayed_linear"]) for row in rows) == 0.05


def test_a_recording_ends_whole_at_its_size_limit(tmp_path):
    topic = Topic("camera/color/image_raw", Image, Role.IMAGE)
    noise = np.random.default_rng(0).integers(256, size=(240, 320, 3), dtype=np.uint8)
    writer = BagWriter(tmp_path, {"parameters.yaml": ""})
    with closing(Spooler(writer, tmp_path, 0.005, 0)) as spooler:
        for index in range(200):
            image = to_message(noise + np.uint8(index), "bgr8", Header())
            spooler.put(topic, index + 1, serialize_message(image), wait=True)
    assert "record.max_size" in spooler.ending
    assert 3e6 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 5e6
    bag = open_bag(tmp_path)
    assert len(list(bag.messages(bag.topics))) == bag.topics[topic.bag_name].messages
    assert not bag.warning


def test_a_robots_recording_survives_a_killed_recorder(rig, tmp_path):
    settings = tmp_path / "settings.yaml"
    settings.write_text(f"recorder: {{ros__parameters: {{record.folder: '{tmp_path}/bags'}}}}")
    with rig("--record", "--composed", "--params", settings, namespace="one") as robot:
        robot.set_off()
        (bag,) = (tmp_path / "bags").iterdir()

        def saved_commands():
            saved = yaml.safe_load((bag / "metadata.yaml").read_text())
            topics = saved["rosbag2_bagfile_information"]["topics_with_message_count"]
            counts = {one["topic_metadata"]["name"]: one["message_count"] for one in topics}
            return counts.get("/recorded/cmd_vel", 0)

        sent = len(robot.room.commands)
        until(lambda: saved_commands() > sent + 10, "the recorder to save")
        robot.program.child("recorder").kill()
    cut = open_bag(bag)
    assert "cut off" in cut.warning
    assert cut.topics["/follow/_action/send_goal/_service_event"].messages
    assert cut.topics["/camera/depth/image_raw"].messages
    assert any(twist.linear.x for _, _, twist in cut.decoded(["/recorded/cmd_vel"]))


def test_another_recorders_bag_of_a_robot_that_stands_still_can_be_followed(tmp_path):
    colour, depth = Room(portrait(), (320, 240)).images()
    store = get_typestore(Stores.ROS2_JAZZY)
    with rosbag2.Writer(tmp_path / "theirs", version=8) as bag:
        odometry = bag.add_connection("/one/odom", "nav_msgs/msg/Odometry", typestore=store)
        images = [
            bag.add_connection(f"/one/{name}", "sensor_msgs/msg/Image", typestore=store)
            for name in ("d", "c")
        ]
        for frame in range(18):
            header, time = Header(stamp=stamp_at(100 + frame / 10)), (1000 + frame) * 10**8
            pictures = to_message(depth, "16UC1", header), to_message(colour, "bgr8", header)
            messages = zip([odometry, *images], [Odometry(header=header), *pictures], strict=True)
            for order, (topic, message) in enumerate(messages):
                bag.write(topic, time + order, serialize_message(message))
    (profile := tmp_path / "robot.yaml").write_text(
        "topics: {camera/color/image_raw: c, camera/depth/image_raw: d}\n"
        "parameters: {require_hazards: false}"
    )
    options = "--profile", profile, "--namespace", "one", "--follow"
    report, rows = replay(tmp_path / "theirs", tmp_path, *options)
    assert 0.05 * sum(float(row["replayed_linear"]) for row in rows) > 0.1
    assert not [note for note in report["notes"] if "the goal ended" in note]
