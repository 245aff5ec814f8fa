"""Noticing that a node has been restarted, or has hung."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

import psutil
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from tracking_interfaces.msg import Heartbeat

TICK = 0.5  # s
LAUNCH_VARIABLE = "TRACKING_LAUNCH"  # a random name, which the processes of one launch share


@dataclass
class _Watched:
    beat: Heartbeat
    process: psutil.Process | None  # only if it is ours to end
    silent_ticks: int = 0


def _sibling(number: int) -> psutil.Process | None:
    """A heartbeat may come from any machine, so only processes of our own launch count."""
    try:
        process = psutil.Process(number)
        ours = os.environ.get(LAUNCH_VARIABLE)
        return process if ours and process.environ().get(LAUNCH_VARIABLE) == ours else None
    except (psutil.Error, OverflowError):
        return None


class HeartbeatMonitor:
    """Kills the process of a node that has hung, so that the launcher starts it again."""

    def __init__(
        self, node: Node, names: Collection[str], timeout: float, restarted: Callable[[str], None]
    ) -> None:
        self._log, self._names, self._timeout = node.get_logger(), names, timeout
        self._restarted = restarted
        self._watched: dict[str, _Watched] = {}
        self._doomed: list[psutil.Process] = []  # to be killed at the next tick
        node.create_subscription(Heartbeat, "heartbeat", self._on_heartbeat, 50)
        node.create_timer(TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _on_heartbeat(self, beat: Heartbeat) -> None:
        known = self._watched.get(beat.node)
        if known and known.beat.instance == beat.instance:
            known.beat, known.silent_ticks = beat, 0
        elif beat.node in self._names:
            self._watched[beat.node] = _Watched(beat, _sibling(beat.process))
            if known:
                self._restarted(beat.node)

    def _tick(self) -> None:
        """Silence is counted in ticks, so that a pause of the whole machine is nobody's fault."""
        doomed, self._doomed = self._doomed, []
        for process in doomed:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for name, watched in self._watched.items():
            watched.silent_ticks += 1
            limit = self._timeout + watched.beat.grace
            if self._timeout and 0 < watched.silent_ticks - limit / TICK <= 1:
                self._condemn(f"{name} has sent no heartbeat for {limit:g} s", watched.process)

    def _condemn(self, silence: str, process: psutil.Process | None) -> None:
        if process is None:
            self._log.error(f"{silence}, and was not started by this launch; restart it")
            return
        with suppress(psutil.NoSuchProcess):  # then it has died, and is being started again
            # Peers replace the shared-memory port of a process that is frozen whole. Unless it
            # runs for a moment and joins the new one, they go on writing past its successor.
            process.resume()
            self._doomed.append(process)
            self._log.error(f"{silence}, so its process is killed and will be started again")
