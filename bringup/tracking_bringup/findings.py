"""What the doctor says, and its checks that need no ROS 2 graph."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tracking_bringup.parameter_values import Values, settings_from
from tracking_bringup.ros1.graph import call, master_uri
from tracking_bringup.ros1.node import BridgeSettings
from tracking_models import catalogue
from tracking_util.errors import InputError
from turtlebot_tracking.nodes.tracker import TrackerSettings
from turtlebot_tracking.tracking.pipeline import Pipeline

CALLER = "/ros2_doctor"


class Finding(NamedTuple):
    text: str
    mend: str = ""  # empty if all is well

    def __str__(self) -> str:
        return f"WRONG {self.text}\n      mend: {self.mend}" if self.mend else f"ok    {self.text}"


def check_models(values: Values) -> Iterator[Finding]:
    try:
        provider = Pipeline(settings_from(TrackerSettings, values["tracker"])).provider
        yield Finding(f"the tracker's models load, on {provider}")
    except InputError as error:
        yield Finding(str(error), "correct the tracker's model and device, or install it again")
    for name, stock in (
        ("detector", [catalogue.DETR]),
        ("model", [catalogue.POSE, catalogue.SELFIE]),
    ):
        if own := values["matting"].get(name):
            if not Path(own).expanduser().is_file():
                yield Finding(f"model {own} is missing", f"correct matting's parameter {name}")
        elif not all(catalogue.onnx_path(source).exists() for source in stock):
            mend = (
                "only matting needs it; online, run `./run exec python -m tracking_models.prefetch`"
            )
            yield Finding(f"matting's {name} is missing from {catalogue.cache_folder()}", mend)


def check_ros1(settings: BridgeSettings) -> Iterator[Finding]:
    master = master_uri(settings.master)
    try:
        publishers, subscribers, _ = map(dict, call(master, "getSystemState", CALLER))
    except OSError as error:
        yield Finding(
            f"ROS 1 master: {error}", "start minimal.launch on the robot, and check --ros1-master"
        )
        return
    yield Finding(f"the ROS 1 master answers at {master}")
    for topic in settings.sources():
        if not publishers.get(topic):
            mend = "start minimal.launch and 3dsensor.launch, with TURTLEBOT_3D_SENSOR=kinect"
            yield Finding(f"nobody publishes {topic} in ROS 1", mend)
    if not subscribers.get(settings.velocity_topic):
        yield Finding(
            f"nobody is subscribed to {settings.velocity_topic} in ROS 1", "start minimal.launch"
        )
    for node in sorted(
        {node for topic in settings.sources() for node in publishers.get(topic, [])}
    ):
        try:
            call(call(master, "lookupNode", CALLER, node), "getPid", CALLER)
        except OSError as error:
            mend = (
                "on the robot, export ROS_IP with an address that this machine reaches, and restart"
            )
            yield Finding(f"ROS 1 node {node}: {error}", mend)
