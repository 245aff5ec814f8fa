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
OPTIONS = ("--composed", "--no-matting")
ANNOUNCEMENTS = 15  # heartbeats of five nodes, in which the neighbour has called often


def survey(choice, robot, other):
    with (
        Program(*other.shell, "env", f"ROS_STATIC_PEERS={LAPTOP}", *LISTEN) as neighbour,
        Program(*LISTEN) as terminal,
    ):
        until(lambda: "listening" in neighbour.output, "the neighbour")
        heard = terminal.output.count("beat") + ANNOUNCEMENTS
        until(lambda: terminal.output.count("beat") > heard, "heartbeats")
        print(f"{choice}: a terminal hears the nodes")
        sockets = [s for node in robot.process.children() for s in node.net_connections("udp")]
        print(f"{choice}: they listen on {min(s.laddr.ip for s in sockets)}")
        found = "the nodes" if "beat" in neighbour.output else "nothing"
        print(f"{choice}: the neighbour hears {found}")


with OtherMachine() as other:
    # At power-on the service is up before the network.
    words = ("-m", "tracking_bringup.service", "run", "--discovery", "subnet", *OPTIONS)
    with Program("env", f"XDG_STATE_HOME={sys.argv[1]}", sys.executable, *words) as service:
        until(lambda: "console is active" in service.output, "the nodes")
        other.plug_in()
        until(lambda: service.output.count("console is active") == 2, "their restart")
        survey("subnet", service, other)
    with Program(*ROBOT, *OPTIONS) as robot:
        until(lambda: "console is active" in robot.output, "the nodes")
        survey("auto", robot, other)
