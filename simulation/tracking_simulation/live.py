"""A scenario at the pace of the clock, with the operator's page in place of a scripted user."""

import dataclasses
import os
import tempfile
import threading
import time

from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import BatteryState

from matting_service.nodes.node import MattingNode
from tracking_bringup.nodes.manager import LifecycleManager
from tracking_simulation.engines.episode import Episode
from tracking_simulation.engines.gazebo.session import session
from tracking_simulation.job import Job
from tracking_simulation.people.guide import Guide
from tracking_simulation.people.pedestrians import AvoidingCrowd
from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.floor_plan import FloorPlan
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.commands import watch_signals
from tracking_util.ros.spinning import spinning
from turtlebot_tracking.console.node import ConsoleNode
from turtlebot_tracking.tracking.states import Status

LAPS = 200
MISSED = 8.0  # s for which the robot may miss its person, before they come back for it
BATTERY_LIFE = 3 * 3600.0  # s; a Kobuki's with its small pack
JOIN = """To join this simulation from a second terminal:
  export ROS_DOMAIN_ID={} ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
  ./run follow"""


def _to_and_fro(scenario: Scenario) -> Scenario:
    routes = [
        dataclasses.replace(route, waypoints=[*route.waypoints, *route.waypoints[-2:0:-1]] * LAPS)
        for route in scenario.routes
    ]
    navigate = scenario.people_navigate or routes[0].is_person
    return dataclasses.replace(scenario, routes=routes, people_navigate=navigate)


class Battery(Node):
    def __init__(self) -> None:
        super().__init__("battery", start_parameter_services=False)
        self._publisher = self.create_publisher(BatteryState, "battery_state", 1)
        self._empty_at = time.monotonic() + BATTERY_LIFE
        self.create_timer(1.0, self._report)

    def _report(self) -> None:
        charge = max(self._empty_at - time.monotonic(), 0) / BATTERY_LIFE
        self._publisher.publish(BatteryState(percentage=charge, present=True))


class LivePeople:
    """They wait for the first goal. Then the person returns whenever the robot stops or is lost."""

    def __init__(self, episode: Episode, scenario: Scenario) -> None:
        self._episode, self._has_begun, self._missed = episode, False, 0.0
        self._guide: Guide | None = None
        if isinstance(crowd := episode.crowd, AvoidingCrowd) and scenario.routes[0].is_person:
            plan = FloorPlan(scenario.room, scenario.obstacles)
            crowd.walkers[0] = self._guide = Guide(scenario.routes[0], plan, is_target=True)

    def step(self) -> None:
        episode, outputs = self._episode, self._episode.outputs
        self._has_begun |= outputs.is_armed
        self._missed = 0.0 if outputs.status is Status.TRACKING else self._missed + FRAME_PERIOD
        if self._guide:
            is_followed = outputs.is_armed and self._missed < MISSED
            self._guide.summon(None if is_followed else episode.frame.robot)
        episode.step(scripted=False, walking=self._has_begun)


def run_live(job: Job) -> None:
    """Until Ctrl-C."""
    scenario = _to_and_fro(job.scenario)
    with session(job, scenario) as episode, tempfile.TemporaryDirectory() as folder:
        print(JOIN.format(os.environ["ROS_DOMAIN_ID"]), flush=True)
        people = LivePeople(episode, scenario)
        ended, names = threading.Event(), Parameter("node_names", value="console matting")
        manager = LifecycleManager(parameter_overrides=[names])
        matting = MattingNode(parameter_overrides=[Parameter("folder", value=f"{folder}/matting")])
        # A KeyboardInterrupt inside rclpy's C++ comes out as another error.
        interrupted = watch_signals()
        with spinning([ConsoleNode(), matting, Battery(), manager], ended):
            while not (interrupted() or ended.is_set()):
                due = time.monotonic() + FRAME_PERIOD
                people.step()
                time.sleep(max(due - time.monotonic(), 0))
