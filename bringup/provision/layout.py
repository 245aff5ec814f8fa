"""Where set-up puts things, and the environment in which programs find them."""

import os
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKSPACE = ROOT / ".workspace"
INSTALLER = WORKSPACE / "installer"
PREFIX = WORKSPACE / "python"
PYTHON = PREFIX / "bin" / "python"
SITE_PACKAGES = PREFIX / "lib" / "python3.11" / "site-packages"
GAZEBO = WORKSPACE / "gazebo"
PEERS = WORKSPACE / "peers"
WALKER = WORKSPACE / "walk.dae"
SETUP_LOG = WORKSPACE / "setup.log"
BUILD = WORKSPACE / "build"
INSTALL = WORKSPACE / "install"
ROS_FREE_PACKAGES = (
    "models",
    "tracking_util",
    "turtlebot_tracking",
    "matting_service",
    "training",
    "simulation",
    "bringup",
)
PYTHON_LIBRARY = re.compile(r"/(site-packages|dist-packages|lib(64)?/python\d[\d.]*)(/|$)")

# Another ROS install or Python, if sourced, must not leak into ours.
FOREIGN = (
    "AMENT_PREFIX_PATH",
    "CMAKE_PREFIX_PATH",
    "COLCON_PREFIX_PATH",
    "LD_LIBRARY_PATH",
    "PIP_REQUIRE_VIRTUALENV",
    "PIP_USER",
    "PYTHONHOME",
    "PYTHONPATH",
    "RMW_IMPLEMENTATION",
    "VIRTUAL_ENV",
    "_ROS_WHEELS_BOOTSTRAP_COMPLETE",
)


def environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in FOREIGN}
    return {
        "TRACKING_MODELS_CACHE": str(WORKSPACE / "models"),
        "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin, and our matrices are tiny
        **inherited,
        "PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "PYTHONNOUSERSITE": "1",
        "PYTHONPATH": os.pathsep.join(str(ROOT / name) for name in ROS_FREE_PACKAGES),
    }


def ros_environment() -> dict[str, str]:
    return {
        **environment(),
        "PYTHONPATH": "",
        "AMENT_PREFIX_PATH": str(PREFIX),
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "COLCON_LOG_PATH": str(WORKSPACE / "log"),
        "ROS_LOG_DIR": str(WORKSPACE / "log" / "ros"),
        "TRACKING_PEERS": str(PEERS),
        "TRACKING_GAZEBO_PREFIX": str(GAZEBO),
        "TRACKING_WALKER_MESH": str(WALKER),
    }


def user_folders() -> tuple[list[str], list[str]]:
    """The user's PYTHONPATH: the folders that may hold plug-ins, and another Python's libraries."""
    named = map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    folders = [name for name in named if not name.startswith((f"{WORKSPACE}/", "/opt/ros/"))]
    libraries = list(filter(PYTHON_LIBRARY.search, folders))
    return [name for name in folders if name not in libraries], libraries


def module(name: str, *words: str) -> tuple[str, ...]:
    return (str(PYTHON), "-m", name, *words)


def sourced(*command: str) -> list[str]:
    """`command`, run with the built workspace sourced."""
    return ["bash", "-c", '. "$0" && exec "$@"', str(INSTALL / "local_setup.bash"), *command]
