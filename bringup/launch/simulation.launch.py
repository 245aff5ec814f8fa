"""The nodes against Gazebo through ros_gz, in a world whose people are scripted."""

import os
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_path, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from tracking_bringup.isolation import isolate
from tracking_bringup.launching import TRUTH, robot_actions
from tracking_util.errors import InputError

NEEDED = {
    "tracking_simulation": "build this repository's simulation/ folder too",
    "ros_gz_bridge": "install ros-jazzy-ros-gz, or use `./run demo --live`, which needs no bridge",
}


def _check_installed(context: LaunchContext) -> None:
    for package, advice in NEEDED.items():
        if package not in get_packages_with_prefixes():
            raise InputError(f"the simulation needs {package}, which is not installed; {advice}")


def _gazebo(context: LaunchContext) -> list[Any]:
    share, given = get_package_share_path("tracking_simulation"), context.launch_configurations
    shipped = {path.stem: path for path in sorted((share / "worlds").glob("*.sdf"))}
    world = shipped.get(given["world"], Path(given["world"]))
    if not world.is_file():
        raise InputError(f"world {given['world']!r} is not a file or one of {', '.join(shipped)}")
    headless = [] if TRUTH[given["gui"]] else ["-s", "--headless-rendering"]
    models = os.pathsep.join([str(share / "models"), os.environ.get("GZ_SIM_RESOURCE_PATH", "")])
    loopback = get_package_share_path("tracking_bringup") / "config" / "fastdds_loopback.xml"
    return [
        ExecuteProcess(
            cmd=["gz", "sim", "-r", *headless, str(world)],
            additional_env={"GZ_SIM_RESOURCE_PATH": models},
            output="screen",
            on_exit=Shutdown(),
        ),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            namespace=given["namespace"],
            parameters=[{"config_file": str(share / "config" / "gz_bridge.yaml")}],
            additional_env={"FASTRTPS_DEFAULT_PROFILES_FILE": str(loopback)},
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    domain = isolate()
    print(f"To reach this simulation from another terminal: export ROS_DOMAIN_ID={domain}")
    fixed = {"ros1_master": "", "part": "all", "discovery": "localhost"}
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "world", default_value="demo", description="A name or an SDF file"
            ),
            DeclareLaunchArgument("gui", default_value="true", choices=list(TRUTH)),
            OpaqueFunction(function=_check_installed),
            *robot_actions(profile="simulation", use_sim_time=True, **fixed),
            OpaqueFunction(function=_gazebo),
        ]
    )
