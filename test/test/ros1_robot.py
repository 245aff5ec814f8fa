"""The stand-in as a ROS 1 TurtleBot, under the system's Python and Debian's rospy.

Its clock is 100 s behind. It prints each velocity that reaches the mux, with the gap to the target.
"""

import math
import signal
import sys
import time

import cv2
import genpy.dynamic
import rospy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from room import Room, bayer_grbg
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

SENSORS = """Header header;uint16 time_stamp;uint8 bumper;uint8 wheel_drop;uint8 cliff
uint16 left_encoder;uint16 right_encoder;int8 left_pwm;int8 right_pwm;uint8 buttons;uint8 charger
uint8 battery;uint16[] bottom;uint8[] current;uint8 over_current;uint16 digital_input
uint16[] analog_input;{};MSG: std_msgs/Header;uint32 seq;time stamp;string frame_id"""
NAME = "kobuki_msgs/SensorState"
SensorState = genpy.dynamic.generate_dynamic(NAME, SENSORS.format("=" * 80).replace(";", "\n"))[
    NAME
]

room, publishers, bumper = Room(cv2.imread(sys.argv[1]), (320, 240)), {}, []
room.target[0] = 3.0


def send(topic, message, frame="camera_rgb_optical_frame"):
    if topic not in publishers:
        publishers[topic] = rospy.Publisher(topic, type(message), queue_size=1)
    message.header.stamp, message.header.frame_id = rospy.Time.from_sec(time.time() - 100), frame
    publishers[topic].publish(message)


def on_velocity(message):
    room.command(message.linear.x, message.angular.z)
    print("velocity", message.linear.x, message.angular.z, room.target[0] - room.x, flush=True)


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
    send("/camera/depth_registered/image_raw/compressedDepth", packed)
    send("/camera/rgb/image_raw/compressed", CompressedImage(format="jpeg", data=jpeg))


rospy.init_node("turtlebot", disable_rosout=True)
signal.signal(signal.SIGUSR1, lambda *_: bumper.append(2))
rospy.Subscriber("/cmd_vel_mux/input/navi", Twist, on_velocity, tcp_nodelay=True)
tick = 0
while not rospy.is_shutdown():
    room.move()
    odometry = Odometry(child_frame_id="base_footprint")
    pose = odometry.pose.pose
    pose.position.x, pose.position.y = room.x, room.y
    pose.orientation.z, pose.orientation.w = math.sin(room.yaw / 2), math.cos(room.yaw / 2)
    send("/odom", odometry, "odom")
    send(
        "/mobile_base/sensors/core",
        SensorState(bumper=max(bumper, default=0), bottom=[1, 2, 3]),
        "",
    )
    if (tick := tick + 1) % 2:
        send_images()
    time.sleep(0.03)
