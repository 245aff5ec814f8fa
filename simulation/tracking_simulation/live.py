"""A scenario at the pace of the clock, with the operator's page in place of a scripted user."""

import dataclasses
import signal
import threading
import time
from pathlib import Path

from rclpy.node import Node
from rclpy.parameter import Parameter

from matting_service.node import MattingNode
from tracking_bringup.manager import LifecycleManager
from tracking_simulation.episode import Episode
from tracking_simulation.scenario import Scenario
from tracking_simulation.turtlebot import FRAME_PERIOD
from tracking_util.spinning import spinning
from turtlebot_tracking.console.node import ConsoleNode

LAPS = 200


def _to_and_fro(scenario: Scenario) -> Scenario:
    routes = [
        dataclasses.replace(route, waypoints=[*route.waypoints, *route.waypoints[-2:0:-1]] * LAPS)
        for route in scenario.routes
    ]
    return dataclasses.replace(scenario, routes=routes)


def run_live(scenario: Scenario, nodes: list[Node], folder: Path, width: int) -> None:
    """Until Ctrl-C. People walk only while the robot follows."""
    episode, ended = Episode(_to_and_fro(scenario), nodes, folder, width), threading.Event()
    manager = LifecycleManager(
        parameter_overrides=[Parameter("node_names", value="console matting")]
    )
    matting = MattingNode(parameter_overrides=[Parameter("folder", value=str(folder / "matting"))])
    # A KeyboardInterrupt inside rclpy's C++ comes out as another error.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: ended.set())
    with spinning([ConsoleNode(), matting, manager], ended):
        while not ended.is_set():
            due = time.monotonic() + FRAME_PERIOD
            episode.step(scripted=False)
            time.sleep(max(due - time.monotonic(), 0))
