"""Refusing to start nodes that already run on this machine."""

import hashlib
import os
import socket
from collections.abc import Iterable

from tracking_util.errors import InputError

_held: list[socket.socket] = []


def claim(name: str) -> bool:
    """Whether the name was free. It is then held until this process ends, however it ends."""
    lock = socket.socket(socket.AF_UNIX)
    try:
        lock.bind(f"\0tracking-{name}")
    except OSError:
        lock.close()
        return False
    _held.append(lock)
    return True


def claim_nodes(namespace: str, names: Iterable[str]) -> None:
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    scope = hashlib.sha256(f"{domain}/{namespace}".encode()).hexdigest()[:16]
    if taken := [name for name in names if not claim(f"{scope}-{name}")]:
        raise InputError(
            f"another launch already runs {', '.join(taken)} in the namespace /{namespace} of ROS "
            f"domain {domain}; stop it, or give this one another namespace"
        )
