"""Reports for `/diagnostics`."""

from collections import deque
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue


@dataclass(frozen=True)
class Report:
    message: str
    healthy: bool = True
    values: dict[str, str] = field(default_factory=dict)

    def status(self, name: str) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=DiagnosticStatus.OK if self.healthy else DiagnosticStatus.WARN,
            name=name,
            message=self.message,
            values=[KeyValue(key=key, value=value) for key, value in self.values.items()],
        )


class Throughput:
    """The rate and latency of some work over the last two seconds."""

    WINDOW = 2.0

    def __init__(self) -> None:
        self._events: deque[tuple[float, float]] = deque(maxlen=500)

    def record(self, now: float, latency: float) -> None:
        self._events.append((now, latency))

    def values(self, now: float) -> dict[str, str]:
        latencies = [latency for time, latency in self._events if now - time < self.WINDOW]
        return {
            "rate [Hz]": f"{len(latencies) / self.WINDOW:.1f}",
            "worst latency [ms]": f"{1000 * max(latencies, default=0):.1f}",
        }
