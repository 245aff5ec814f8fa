"""The processes that make up a robot. The launch files and `./run robot` both start these."""

import atexit
import importlib.util
import os
import re
import secrets
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml
from ament_index_python import get_package_share_path, get_packages_with_prefixes

from tracking_bringup.discovery import discovery
from tracking_bringup.locks import claim_nodes
from tracking_bringup.node_specs import NODES
from tracking_bringup.nodes.container import COMPONENTS
from tracking_bringup.nodes.heartbeats import LAUNCH_VARIABLE
from tracking_bringup.parameter_values import Layer, Values, settings_from
from tracking_bringup.profiles import Profile, load_profile, node_parameters
from tracking_bringup.recording.recorder import recorder_parameters
from tracking_bringup.urdf import robot_description
from tracking_models.session import DEVICES
from tracking_util.errors import InputError
from tracking_util.ros.parameters import KEPT_VARIABLE
from tracking_util.settings import setting
from turtlebot_tracking.console.settings import TOKEN_VARIABLE
from turtlebot_tracking.safety.guard import GuardSettings

PARTS = {
    "all": ("drivers", "recorder", "guard", "tracker", "follower", "console", "matting"),
    "base": ("drivers", "recorder", "guard", "follower", "console"),
    "vision": ("tracker", "matting"),
    "matting": ("matting",),
}
MESSAGE_PACKAGES = {
    "kobuki_hazards": "kobuki_ros_interfaces",
    "create3_hazards": "irobot_create_msgs",
}


@dataclass(frozen=True)
class Arguments:
    profile: str = setting("turtlebot2_ros1", "A shipped profile's name, or a file of your own")
    namespace: str = setting("", "For every name, and as the prefix of TF frames")
    params_file: str = setting("", "A ROS parameter file, which overrides the profile")
    ros1_master: str = setting("", "The ROS 1 master's URI; empty for ROS_MASTER_URI")
    autostart: bool = setting(True, "Bring the nodes up at once")
    composed: bool = setting(False, "Tracker, follower and guard in one process")
    manager: bool = setting(True, "Start our lifecycle manager; false leaves it to Nav2's")
    part: str = setting(
        "all", "base and vision split the nodes over two machines", choices=tuple(PARTS)
    )
    discovery: str = setting(
        "auto",
        "Who can reach the nodes through ROS 2; auto is this machine, unless more is needed",
        choices=("auto", "localhost", "subnet"),
    )
    console: str = setting(
        "local", "Who can open the operator's page", choices=("off", "local", "lan")
    )
    button: bool = setting(True, "Let the base's button and `toggle` start following")
    matting: bool = setting(True, "Start the matting service")
    use_sim_time: bool = setting(False, "Follow /clock")
    device: str = setting("auto", "Where the networks run", choices=DEVICES)
    record: bool = setting(False, "Record the run as a bag, in the folder `record.folder`")
    rviz: bool = setting(False, "Open RViz")


class Process(NamedTuple):
    package: str
    executable: str
    arguments: list[str]


class Description(NamedTuple):
    processes: list[Process]
    environment: dict[str, str]
    notices: list[str]
    namespace: str
    nodes: list[str]
    is_confined: bool  # to this machine

    def claim(self) -> None:
        """Call once, in the process that starts them, to refuse a second launch of these nodes."""
        claim_nodes(self.namespace, self.nodes)


def namespace_of(args: Arguments) -> str:
    if not re.fullmatch(r"(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?/?", args.namespace, re.ASCII):
        raise InputError(f"namespace {args.namespace!r} is not a ROS name, such as robot1")
    return args.namespace.strip("/")


def parameter_values(args: Arguments) -> Values:
    """The profile's, under the file's, under those arguments that differ from their defaults."""
    chosen = {
        name: getattr(args, name)
        for name in ("autostart", "use_sim_time", "device", "button")
        if getattr(args, name) != getattr(Arguments(), name)
    }
    chosen |= {"master": args.ros1_master} if args.ros1_master else {}
    chosen |= {"open_to_lan": True} if args.console == "lan" else {}
    chosen |= {"page": False} if args.console == "off" else {}
    over = [Layer("the launch arguments", chosen)]
    return node_parameters(args.profile, args.params_file, namespace_of(args), over=over)


def _node_names(args: Arguments, profile: Profile, notices: list[str]) -> list[str]:
    wanted = {*PARTS[args.part], *(profile.drivers if "drivers" in PARTS[args.part] else ())}
    for driver, package in MESSAGE_PACKAGES.items():
        if driver in wanted and not importlib.util.find_spec(package):
            raise InputError(
                f"this profile needs {package}: install it, and start with `ros2 launch` from a "
                "terminal in which it is sourced"
            )
    if wanted & {"ros1_bridge", "odometry_tf"}:  # ROS 2 drivers publish this transform themselves
        wanted.add("odometry_tf")
        if not importlib.util.find_spec("tf2_msgs"):
            wanted.remove("odometry_tf")
            notices.append("tf2_msgs is not installed, so there is no TF; following needs none")
    wanted -= {"console"} if args.console == "off" and not args.button else set()
    wanted -= set() if args.matting else {"matting"}
    if args.record and "recorder" not in wanted:
        raise InputError(f"part {args.part} cannot record; record where the guard runs")
    wanted -= set() if args.record else {"recorder"}
    return [name for name in NODES if name in wanted]


def describe(args: Arguments) -> Description:
    profile, namespace, notices = load_profile(args.profile), namespace_of(args), list[str]()
    values, names = parameter_values(args), _node_names(args, profile, notices)
    if args.record:
        values["recorder"] |= recorder_parameters(values, profile.path)
    managed = [name for name in names if NODES[name].managed]
    manager = "lifecycle_manager" + ("" if args.part in ("all", "base") else f"_{args.part}")
    values[manager] = values.pop("lifecycle_manager") | {"node_names": " ".join(managed)}
    prefix, simulated = f"{namespace}/".lstrip("/"), values["guard"].get("use_sim_time", False)
    values["robot_state_publisher"] = {
        "robot_description": robot_description(
            settings_from(GuardSettings, values["guard"]).camera
        ),
        "frame_prefix": prefix,
        "use_sim_time": simulated,
    }
    saved = _saved(values, prefix)
    common = ["--ros-args", "-r", f"__ns:=/{namespace}", "--params-file", str(saved)]
    common += profile.remappings()
    processes = _our_processes(names, common, composed=args.composed)
    if args.manager:
        renamed = [*common, "-r", f"__node:={manager}"]
        processes.append(Process("tracking_bringup", "lifecycle_manager", renamed))
    else:  # Nav2's manager waits for ever for a node that was not started
        notices.append(f"give your lifecycle manager node_names: [{', '.join(managed)}]")
    share, upstream = get_package_share_path("tracking_bringup"), []
    if "guard" in names and profile.is_turtlebot2:
        upstream.append(Process("robot_state_publisher", "robot_state_publisher", common))
    if args.rviz:
        view = ["-d", str(share / "rviz" / "follow.rviz"), "-f", f"{prefix}odom", *common]
        upstream.append(Process("rviz2", "rviz2", [*view, "-p", f"use_sim_time:={simulated}"]))
    for process in upstream:
        if process.package in get_packages_with_prefixes():
            processes.append(process)
        else:
            notices.append(f"{process.package} is not installed, so it is not started")
    reach = discovery(args.discovery, _reason_to_open(args, profile), share / "config")
    environment, notices = _environment(saved) | reach.environment, reach.notices + notices
    return Description(processes, environment, notices, namespace, names, reach.is_confined)


def _saved(values: Values, prefix: str) -> Path:
    """A parameter file that lasts as long as this process."""
    folder = Path(tempfile.mkdtemp(prefix="tracking-bringup-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    sections = {f"/{prefix}{node}": {"ros__parameters": own} for node, own in values.items() if own}
    (folder / "parameters.yaml").write_text(yaml.safe_dump(sections))
    return folder / "parameters.yaml"


def _our_processes(names: list[str], common: list[str], *, composed: bool) -> list[Process]:
    together = [name for name in COMPONENTS if name in names and composed]
    container = [Process("tracking_bringup", "container", [*together, *common])] * bool(together)
    return container + [Process(NODES[n].package, n, common) for n in names if n not in together]


def _reason_to_open(args: Arguments, profile: Profile) -> str:
    """Why the nodes must reach other machines through DDS; empty if they need not."""
    if args.part in ("base", "vision"):
        return f"part {args.part} works with another machine"
    is_bridged = "ros1_bridge" in profile.drivers
    return "" if is_bridged else "the robot's drivers may be on another machine"


def _environment(saved: Path) -> dict[str, str]:
    return {
        # Its idle threads spin, and our matrices are tiny.
        "OPENBLAS_NUM_THREADS": os.environ.get("OPENBLAS_NUM_THREADS", "1"),
        KEPT_VARIABLE: str(saved.parent),
        LAUNCH_VARIABLE: secrets.token_hex(8),
        TOKEN_VARIABLE: secrets.token_urlsafe(16),
    }
