"""The doctor's checks of a ROS 1 robot."""

from collections.abc import Iterator
from contextlib import suppress

from tracking_bringup.doctor.findings import Finding
from tracking_bringup.nodes.settings import BridgeSettings
from tracking_bringup.ros1 import tcpros
from tracking_bringup.ros1.graph import call, master_uri, node_uri
from tracking_bringup.ros1.node import sources
from tracking_bringup.ros1.reconfigure import PNG_LEVEL

CALLER = "/ros2_doctor"
HARMLESS = ("idle", "Navigation")  # of the mux's inputs, by their names in TurtleBot's mux.yaml
SLOWEST_PNG = 3
ADDRESS = (
    "on the robot, unset ROS_HOSTNAME, export ROS_IP with an address that this machine reaches, "
    "and start its drivers again"
)


def check_ros1(settings: BridgeSettings) -> Iterator[Finding]:
    master = master_uri(settings.master)
    try:
        publishers, subscribers, _ = map(dict, call(master, "getSystemState", CALLER))
    except OSError as error:
        mend = f"start minimal.launch, and check --ros1-master; if it runs already, {ADDRESS}"
        yield Finding(f"ROS 1 master: {error}", mend)
        return
    yield Finding(f"the ROS 1 master answers at {master}")
    for topic in sources(settings):
        if not publishers.get(topic):
            mend = "start minimal.launch and 3dsensor.launch, with TURTLEBOT_3D_SENSOR=kinect"
            yield Finding(f"nobody publishes {topic} in ROS 1", mend)
        elif topic.endswith("/compressedDepth"):
            yield from _png_level(master, topic)
    velocity = "/" + settings.velocity_topic.lstrip("/")
    if not subscribers.get(velocity):
        yield Finding(f"nobody is subscribed to {velocity} in ROS 1", "start minimal.launch")
    for node in sorted({n for topic in sources(settings) for n in publishers.get(topic, [])}):
        try:
            call(node_uri(call(master, "lookupNode", CALLER, node), master), "getPid", CALLER)
        except OSError as error:
            yield Finding(f"ROS 1 node {node}: {error}", ADDRESS)
    if velocity.endswith("/input/navi"):
        active = velocity.replace("/input/navi", "/active")
        for mux in publishers.get(active, []):
            yield from _mux(master, mux, active)


def _png_level(master: str, topic: str) -> Iterator[Finding]:
    with suppress(OSError):  # not every driver has the setting
        level = call(master, "getParam", CALLER, f"{topic}/png_level")
        if isinstance(level, int) and level > SLOWEST_PNG:
            yield Finding(
                f"the robot compresses depth at PNG level {level}, which is too slow",
                "the bridge lowers it when it connects; or, on the robot, run "
                f"`rosrun dynamic_reconfigure dynparam set {topic} png_level {PNG_LEVEL}`",
            )


def _mux(master: str, mux: str, topic: str) -> Iterator[Finding]:
    """The topic is latched, and names the input that the mux passes on."""
    with suppress(OSError):
        uri = call(master, "lookupNode", CALLER, mux)
        with tcpros.subscribe(uri, master, CALLER, topic, "std_msgs/String") as link:
            name = bytes(tcpros.read_message(link)[4:84]).decode(errors="replace")
        if name in HARMLESS:
            yield Finding("nothing overrides us in the robot's velocity mux")
        else:
            yield Finding(
                f"the robot's velocity mux obeys {name!r} and not us",
                "close that program; a keyboard teleop overrides us even while no key is pressed",
            )
