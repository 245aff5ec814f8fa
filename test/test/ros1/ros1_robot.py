"""The stand-in as a ROS 1 TurtleBot, under the system's Python and Debian's rospy.

Its clock is 100 s behind. It prints what it is sent, and with velocity the gap to the target.
Each line of its input is a method of `Hands`, with its numbers.
"""

import math
import sys
import threading
import time

import cv2
import genpy.dynamic
import rospy
from dynamic_reconfigure.srv import Reconfigure
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from room import Room, bayer_grbg
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import String

SENSORS = """Header header;uint16 time_stamp;uint8 bumper;uint8 wheel_drop;uint8 cliff
uint16 left_encoder;uint16 right_encoder;int8 left_pwm;int8 right_pwm;uint8 buttons;uint8 charger
uint8 battery;uint16[] bottom;uint8[] current;uint8 over_current;uint16 digital_input
uint16[] analog_input;{};MSG: std_msgs/Header;uint32 seq;time stamp;string frame_id"""
NAME = "kobuki_msgs/SensorState"
SensorState = genpy.dynamic.generate_dynamic(NAME, SENSORS.format("=" * 80).replace(";", "\n"))[
    NAME
]
CONSTANTS = {
    "Led": "BLACK GREEN ORANGE RED",
    "Sound": "ON OFF RECHARGE BUTTON ERROR CLEANINGSTART CLEANINGEND",
}
DEPTH = "/camera/depth_registered/image_raw/compressedDepth"

room, publishers = Room(cv2.imread(sys.argv[1]), (320, 240)), {}
room.target[0] = 3.0


def send(topic, message, frame="camera_rgb_optical_frame"):
    if topic not in publishers:
        queue = 100 if isinstance(message, SensorState) else 1  # as Kobuki's driver has it
        publishers[topic] = rospy.Publisher(topic, type(message), queue_size=queue)
    message.header.stamp, message.header.frame_id = rospy.Time.from_sec(time.time() - 100), frame
    publishers[topic].publish(message)


def on_velocity(message):
    room.command(message.linear.x, message.angular.z)
    say(f"velocity {message.linear.x} {message.angular.z} {room.gap}")


def print_commands(topic, kind):
    fields = [f"uint8 {name}={value}" for value, name in enumerate(CONSTANTS[kind].split())]
    name = f"kobuki_msgs/{kind}"
    message = genpy.dynamic.generate_dynamic(name, "\n".join([*fields, "uint8 value"]))[name]
    rospy.Subscriber(f"/mobile_base/commands/{topic}", message, lambda m: say(f"{topic} {m.value}"))


def say(text):
    print(f"{text}\n", end="", flush=True)  # in one piece, since each topic has a thread


def reconfigure(request):
    say(" ".join(f"{setting.name} {setting.value}" for setting in request.config.ints))
    return request.config


class Hands:
    """What people do to the robot, and where they stand."""

    def __init__(self):
        self.sensors, self.contacts = {"battery": 151}, []

    def set(self, name, value):
        self.sensors[name] = int(value)

    def press(self, *ticks):
        """B0 is down, up, down and so on, each for that many reports."""
        self.contacts = [1 - index % 2 for index, n in enumerate(ticks) for _ in range(int(n))]

    def person(self, ahead, left=0, walking=0):
        room.meet()
        room.target, room.walking = room.ahead(float(ahead), float(left)), float(walking)
        say("person {} {}".format(*room.target))

    def stranger(self, *place):
        room.stranger = room.ahead(*map(float, place)) if place else None

    def teleop(self):
        mux.publish("Teleoperation")

    def report(self):
        buttons = self.contacts.pop(0) if self.contacts else 0
        return SensorState(**{"buttons": buttons, "bottom": [1, 2, 3], **self.sensors})


hands = Hands()


def obey():
    for line in sys.stdin:
        name, *words = line.split()
        getattr(hands, name)(*words)


def send_images():
    colour, depth = room.images()
    size = {"width": 320, "height": 240}
    for folder, pixels, encoding in (
        ("/camera/depth_registered", depth, "16UC1"),
        ("/camera/rgb", bayer_grbg(colour), "bayer_grbg8"),
    ):
        send(f"{folder}/camera_info", CameraInfo(K=room.intrinsics, **size))
        image = Image(encoding=encoding, step=pixels[0].nbytes, data=pixels.tobytes(), **size)
        send(f"{folder}/image_raw", image)
    png, jpeg = cv2.imencode(".png", depth)[1].tobytes(), cv2.imencode(".jpg", colour)[1].tobytes()
    packed = CompressedImage(format="16UC1; compressedDepth", data=bytes(12) + png)
    send(DEPTH, packed)
    send("/camera/rgb/image_raw/compressed", CompressedImage(format="jpeg", data=jpeg))


rospy.init_node("turtlebot", disable_rosout=True)
rospy.Subscriber("/cmd_vel_mux/input/navi", Twist, on_velocity, tcp_nodelay=True)
for topic, kind in (("led1", "Led"), ("led2", "Led"), ("sound", "Sound")):
    print_commands(topic, kind)
rospy.set_param(f"{DEPTH}/png_level", 9)
rospy.Service(f"{DEPTH}/set_parameters", Reconfigure, reconfigure)
mux = rospy.Publisher("/cmd_vel_mux/active", String, latch=True, queue_size=1)
mux.publish("idle")
threading.Thread(target=obey, daemon=True).start()
tick = 0
while not rospy.is_shutdown():
    room.move()
    odometry = Odometry(child_frame_id="base_footprint")
    pose = odometry.pose.pose
    pose.position.x, pose.position.y = room.x, room.y
    pose.orientation.z, pose.orientation.w = math.sin(room.yaw / 2), math.cos(room.yaw / 2)
    send("/odom", odometry, "odom")
    send("/mobile_base/sensors/core", hands.report(), "")
    if (tick := tick + 1) % 2:
        send_images()
    time.sleep(0.03)
