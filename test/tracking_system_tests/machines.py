"""A second machine on a cable, for a script that is root of a fresh network namespace."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tracking_system_tests.harness import Program, until

LAPTOP, OTHER = "192.0.2.1", "192.0.2.2"
# Shared memory would reach past the cable, so each machine gets a /dev/shm of its own.
OWN_MEMORY = 'mount -t tmpfs none /dev/shm && ip link set lo up && exec "$@"'
APART = ("--net", "--mount", "sh", "-c", OWN_MEMORY, "sh")


def has_ip() -> bool:
    return bool(shutil.which("ip"))


def run_apart(script: Path, *words: object) -> str:
    """Its output. With no way out of the namespace, it gets ROS's own defaults for discovery."""
    ours = ("ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    command = ["unshare", "--map-root-user", *APART, sys.executable, *map(str, (script, *words))]
    return subprocess.check_output(command, text=True, timeout=300, env=environment)


def ip(words: str, *prefix: str) -> None:
    subprocess.run([*prefix, "ip", *words.split()], check=True)


class OtherMachine(Program):
    """`shell` is what to put before a command that is to run there."""

    def __init__(self) -> None:
        super().__init__("unshare", *APART, "sh", "-c", "echo ready && exec sleep 600")
        until(lambda: "ready" in self.output, "the other machine")
        self.shell = ("nsenter", "--net", "--mount", "--target", str(self.process.pid))

    def plug_in(self) -> None:
        ip(f"link add laptop type veth peer name other netns {self.process.pid}")
        for name, address, prefix in (("laptop", LAPTOP, ()), ("other", OTHER, self.shell)):
            ip(f"addr add {address}/24 dev {name}", *prefix)
            ip(f"link set {name} up", *prefix)
            ip(f"route add default dev {name}", *prefix)

    def __enter__(self) -> "OtherMachine":
        return self
