"""Which machines can reach the nodes through DDS, which has no authentication."""

import os
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

RANGE, PROFILE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"
OUR_PROFILES = OPEN, LOOPBACK = "fastdds.xml", "fastdds_loopback.xml"
PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
EXPOSED = "anyone on this network can watch the camera and send a goal"


class Discovery(NamedTuple):
    environment: dict[str, str]
    notices: list[str]
    is_confined: bool


def _own_profile() -> str:
    """The user's Fast DDS profile, unless it sets nothing, as a TurtleBot 4's does not."""
    given = os.environ.get(PROFILE, "")
    if not given or Path(given).parts[-2:] in [("config", name) for name in OUR_PROFILES]:
        return ""
    try:
        return given if "".join(ElementTree.parse(given).getroot().itertext()).strip() else ""
    except (OSError, ElementTree.ParseError):  # Fast DDS will say what is wrong with it
        return given


def _own_setting() -> tuple[str, bool]:
    """The variable with which the user has decided, if any, and whether it confines the nodes."""
    environ = os.environ
    is_cyclone = "cyclone" in environ.get("RMW_IMPLEMENTATION", "")
    for name in (*PEERS, *["CYCLONEDDS_URI"] * is_cyclone):
        if environ.get(name):
            return name, False
    if _own_profile():
        return PROFILE, False
    if environ.get("ROS_LOCALHOST_ONLY") == "1":
        return "ROS_LOCALHOST_ONLY", True
    # Sourcing ROS sets the range to SUBNET, so there that value is nobody's decision.
    if environ.get(RANGE, "") not in ("", "SUBNET" if "ROS_DISTRO" in environ else ""):
        return RANGE, environ[RANGE] in ("LOCALHOST", "OFF")
    return "", False


def _confined(folder: Path) -> dict[str, str]:
    """With the range LOCALHOST, Fast DDS still answers a machine that names ours as its peer."""
    is_fast_dds = "fastrtps" in (os.environ.get("RMW_IMPLEMENTATION") or "fastrtps")
    cleared = {name: "" for name in (*PEERS, "CYCLONEDDS_URI") if name in os.environ}
    scope = "SYSTEM_DEFAULT" if is_fast_dds else "LOCALHOST"
    scope = "OFF" if os.environ.get(RANGE) == "OFF" else scope
    return {**cleared, RANGE: scope, PROFILE: str(folder / LOOPBACK)}


def discovery(choice: str, need: str, folder: Path) -> Discovery:
    """`need` says why the nodes must reach other machines, if they must. `folder` has profiles."""
    variable, confines = _own_setting()
    if choice == "localhost" or (choice == "auto" and not variable and not need):
        notice = "ROS 2 discovery stays on this machine; discovery:=subnet lets other machines in"
        return Discovery(_confined(folder), [notice], is_confined=True)
    if choice == "auto" and confines:
        notice = f"ROS 2 discovery stays on this machine, as your {variable} says"
        return Discovery(_confined(folder), [notice], is_confined=True)
    environment = {PROFILE: _own_profile() or str(folder / OPEN)}
    if choice == "auto" and variable:
        notice = f"ROS 2 discovery is as your {variable} says; unless that limits it, {EXPOSED}"
        if os.environ.get(RANGE) == "LOCALHOST":  # with peers; our transports would undo the limit
            environment[PROFILE] = _own_profile()
    else:
        environment[RANGE] = "SUBNET"
        environment |= {"ROS_LOCALHOST_ONLY": "0"} if "ROS_LOCALHOST_ONLY" in os.environ else {}
        why = need if choice == "auto" else "you asked for that"
        notice = f"ROS 2 discovery reaches the whole subnet, because {why}: {EXPOSED}"
    slow = (
        f"your {PROFILE} is used in place of {folder / OPEN}; without that file's large "
        "shared-memory segment, images may be late or lost"
    )
    return Discovery(environment, [notice, *[slow] * bool(_own_profile())], is_confined=False)
