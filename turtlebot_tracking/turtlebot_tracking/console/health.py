"""The first fault in the nodes' heartbeats and diagnostics."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

NODE_TIMEOUT = 3.5  # s; heartbeats come once a second, even in a slow simulation
OPTIONAL = ("ros1_bridge", "create3_hazards")
NODES = (*OPTIONAL, "tracker", "guard", "follower")  # causes before their effects


class Health:
    def __init__(self, namespace: str, now: float) -> None:
        self._namespace = namespace
        self._faults = dict.fromkeys(NODES, "")
        self._heard_at = {name: now for name in NODES if name not in OPTIONAL}
        self.is_parked = False  # the follower's controller has ended its search

    def hear_heartbeat(self, now: float, node: str) -> None:
        if node in NODES:
            self._heard_at[node] = now

    def hear_diagnostics(self, message: DiagnosticArray, *, under_way: bool) -> None:
        """Under way, the guard and the follower say more, and sooner, on their own topics."""
        for status in message.status:
            name = status.name.removeprefix(self._namespace).lstrip("/")
            if name == "follower":
                self.is_parked = KeyValue(key="phase", value="wait") in status.values
            if name in NODES:
                ignored = under_way and name in ("guard", "follower")
                healthy = ignored or status.level == DiagnosticStatus.OK
                self._faults[name] = "" if healthy else status.message

    def fault(self, now: float) -> str:
        for name in NODES:
            if abs(now - self._heard_at.get(name, now)) > NODE_TIMEOUT:
                return f"the {name} node is not running"
            if self._faults[name]:
                return self._faults[name]
        return ""
