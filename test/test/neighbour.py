"""Run by test_two_machines: who hears the default launch, on its own machine and on another."""

import sys

from tracking_system_tests.harness import ROBOT, Program, until
from tracking_system_tests.machines import LAPTOP, OtherMachine

LISTENER = """
import rclpy, tracking_interfaces.msg
rclpy.init()
node = rclpy.create_node("listener")
node.create_subscription(tracking_interfaces.msg.Heartbeat, "heartbeat", lambda _: print("beat"), 1)
print("listening")
while True:
    rclpy.spin_once(node)
"""
LISTEN = (sys.executable, "-u", "-c", LISTENER)
ANNOUNCEMENTS = 15  # heartbeats of three or four nodes, in which the neighbour has called often

with OtherMachine() as other:
    other.plug_in()
    for choice in ("auto", "subnet"):
        options = ("--composed", "--no-matting", "--discovery", choice)
        with (
            Program(*other.shell, "env", f"ROS_STATIC_PEERS={LAPTOP}", *LISTEN) as neighbour,
            Program(*ROBOT, *options) as robot,
            Program(*LISTEN) as terminal,
        ):
            until(lambda: "listening" in neighbour.output, "the neighbour")
            until(lambda: "follower is active" in robot.output, "the nodes")
            heard = terminal.output.count("beat") + ANNOUNCEMENTS
            until(lambda heard=heard: terminal.output.count("beat") > heard, "heartbeats")
            print(f"{choice}: a terminal hears the nodes")
            sockets = [
                s for child in robot.process.children() for s in child.net_connections("udp")
            ]
            print(f"{choice}: they listen on {min(s.laddr.ip for s in sockets)}")
            found = "the nodes" if "beat" in neighbour.output else "nothing"
            print(f"{choice}: the neighbour hears {found}")
