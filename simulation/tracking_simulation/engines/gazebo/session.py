"""Starting Gazebo and the nodes for a job. One to a process."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import rclpy
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from tracking_bringup.isolation import isolate
from tracking_bringup.nodes.container import COMPONENTS
from tracking_bringup.nodes.manager import LifecycleManager
from tracking_bringup.recording.recorder import recording
from tracking_simulation import systems, truth
from tracking_simulation.engines.episode import Episode
from tracking_simulation.engines.gazebo.nodes import NodeStack
from tracking_simulation.engines.gazebo.server import Gazebo
from tracking_simulation.job import Job
from tracking_simulation.worlds.scenario import Scenario


def _nodes(job: Job) -> list[Node]:
    if job.system not in systems.OURS:
        return systems.others()[job.system].load()()
    values, nodes = truth.given(job.parameters, job.truth), []
    for name, component in COMPONENTS.items():
        overrides = [Parameter(key, value=value) for key, value in values[name].items()]
        nodes.append(component(parameter_overrides=overrides, start_parameter_services=False))
    return [*nodes, LifecycleManager()]


@contextmanager
def session(job: Job, scenario: Scenario, bag: Path | None = None) -> Iterator[Episode]:
    isolate()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    with ExitStack() as stack:
        stack.callback(rclpy.try_shutdown)
        folder, nodes = Path(stack.enter_context(tempfile.TemporaryDirectory())), _nodes(job)
        after_recording = stack.enter_context(ExitStack())
        if bag:
            nodes.append(stack.enter_context(recording(bag, job.parameters)))
        world = Gazebo(scenario, folder, job.width)
        running = after_recording.enter_context(closing(NodeStack(scenario, nodes)))
        yield Episode(scenario, world, running)
