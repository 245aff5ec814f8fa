"""Turning readings into grids, on a thread if need be, so that no source can hold the guard up."""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import NamedTuple

from tracking_util.plugins import PluginError
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.checked_source import CheckedSource
from turtlebot_tracking.costmap.costmap import Costmap
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.costmap.settings import CostmapSettings
from turtlebot_tracking.robot_model import RobotModel


class Mapped(NamedTuple):
    grid: Grid
    reverse_grid: Grid  # the one that counts for reversing
    obstruction: str


class Refusal(NamedTuple):
    """In place of the exception, whose traceback would keep the image in memory."""

    problem: str
    source_failed: bool


class Mapper:
    def __init__(
        self, robot: RobotModel, settings: CostmapSettings, patience: float | None
    ) -> None:
        """`submit` waits `patience` seconds for the thread. With None, it does the work itself."""
        self._robot, self._settings, self._patience = robot, settings, patience
        self._costmap: Costmap | None = None
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        if patience is not None:
            # Python would wait for an executor's thread at exit, and a source may hang for good.
            threading.Thread(target=_work, args=(self._jobs,), name="mapper", daemon=True).start()
            weakref.finalize(self, self._jobs.put, None)

    def clear(self) -> None:
        self._costmap = None

    def submit(
        self, name: str, source: CheckedSource, time: float, reading: object, pose: Pose
    ) -> Future[Mapped | Refusal]:
        """One reading at a time."""
        costmap = self._costmap = self._costmap or Costmap(self._robot, self._settings)
        blind_reverse, result = self._robot.blind_reverse, Future[Mapped | Refusal]()

        def job() -> None:
            try:
                observation = source.observe(reading, pose)
                costmap.update(name, time, observation)
                grid = costmap.grid(time)
                behind = grid if blind_reverse else costmap.in_view(grid, time)
                result.set_result(Mapped(grid, behind, observation.obstruction))
            except ValueError as error:
                result.set_result(Refusal(str(error), isinstance(error, PluginError)))
            except Exception as error:
                result.set_exception(error)

        if self._patience is None:
            job()
        else:
            self._jobs.put(job)
            wait([result], self._patience)
        return result


def _work(jobs: SimpleQueue[Callable[[], None] | None]) -> None:
    while job := jobs.get():
        job()
