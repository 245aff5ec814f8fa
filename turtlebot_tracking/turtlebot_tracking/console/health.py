"""The first fault in the nodes' diagnostics."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

SILENCE = 3.5  # s; each node reports once a second
NODES = ("ros1_bridge", "tracker", "guard", "follower")  # causes before their effects
OPTIONAL = ("ros1_bridge",)


class Health:
    def __init__(self, namespace: str, now: float) -> None:
        self._namespace = namespace
        self._faults = dict.fromkeys(NODES, "")
        self._heard_at = {name: now for name in NODES if name not in OPTIONAL}

    def hear(self, now: float, message: DiagnosticArray) -> None:
        for status in message.status:
            name = status.name.removeprefix(self._namespace).lstrip("/")
            if name in NODES:
                self._heard_at[name] = now
                self._faults[name] = status.message * (status.level != DiagnosticStatus.OK)

    def fault(self, now: float, *, under_way: bool) -> str:
        """Under way, the guard and the follower say more, and sooner, on their own topics."""
        for name in NODES:
            if abs(now - self._heard_at.get(name, now)) > SILENCE:
                return f"the {name} node is not running"
            if self._faults[name] and not (under_way and name in ("guard", "follower")):
                return self._faults[name]
        return ""
