"""A scenario at the pace of the clock, with the operator's page in place of a scripted user."""

import dataclasses
import signal
import tempfile
import threading
import time

from rclpy.parameter import Parameter

from matting_service.node import MattingNode
from tracking_bringup.manager import LifecycleManager
from tracking_simulation.engines.gazebo.session import session
from tracking_simulation.job import Job
from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.spinning import spinning
from turtlebot_tracking.console.node import ConsoleNode

LAPS = 200


def _to_and_fro(scenario: Scenario) -> Scenario:
    routes = [
        dataclasses.replace(route, waypoints=[*route.waypoints, *route.waypoints[-2:0:-1]] * LAPS)
        for route in scenario.routes
    ]
    return dataclasses.replace(scenario, routes=routes)


def run_live(job: Job) -> None:
    """Until Ctrl-C. People walk only while the robot follows."""
    with (
        session(job, _to_and_fro(job.scenario)) as episode,
        tempfile.TemporaryDirectory() as folder,
    ):
        ended, names = threading.Event(), Parameter("node_names", value="console matting")
        manager = LifecycleManager(parameter_overrides=[names])
        matting = MattingNode(parameter_overrides=[Parameter("folder", value=f"{folder}/matting")])
        # A KeyboardInterrupt inside rclpy's C++ comes out as another error.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: ended.set())
        with spinning([ConsoleNode(), matting, manager], ended):
            while not ended.is_set():
                due = time.monotonic() + FRAME_PERIOD
                episode.step(scripted=False, walking=episode.outputs.is_armed)
                time.sleep(max(due - time.monotonic(), 0))
