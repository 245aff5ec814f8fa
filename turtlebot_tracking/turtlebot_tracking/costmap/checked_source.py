"""An obstacle source whose answers are checked before the costmap believes them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tracking_util.arrays import Array
from tracking_util.errors import InputError
from tracking_util.plugins import Plugin, PluginError
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.source import Observation, SensorError, SourceContext

LONGEST_TIMEOUT = 0.5  # s


class CheckedSource:
    def __init__(self, chosen: Plugin, context: SourceContext, time_limit: float) -> None:
        self._chosen, self._time_limit = chosen, time_limit
        self._source = chosen.create(context)
        self.timeout: float = getattr(self._source, "timeout", context.timeout)
        if not (isinstance(self.timeout, float | int) and 0 < self.timeout <= LONGEST_TIMEOUT):
            raise PluginError(f"the timeout of {chosen} must be from 0 to {LONGEST_TIMEOUT} s")

    def __str__(self) -> str:
        return str(self._chosen)

    def observe(self, reading: object, pose: Pose) -> Observation:
        """Raises a ValueError that says why the reading cannot be used."""
        with self._chosen.supervised(self._time_limit):
            try:
                seen = self._source.observe(reading, pose)
            except (SensorError, InputError) as error:  # the sensor's fault, not the plug-in's
                problem = error
            else:
                return self._checked(seen, pose)
        try:
            raise problem
        finally:
            del problem  # its traceback holds this frame, and that cycle would keep the image

    def _checked(self, seen: object, pose: Pose) -> Observation:
        if not (isinstance(seen, Observation) and seen.pose == pose):
            raise PluginError(f"{self._chosen} did not return an Observation at the given pose")
        hits, too_near = self._points("hits", seen.hits), self._points("too_near", seen.too_near)
        if floor := seen.floor:
            # Compiled code checks neither shapes nor indices.
            view = np.array(floor.view, float).reshape(-1, 2)
            floor = replace(floor, states=partial(self._each, floor.states), view=view)
        rays, heights = partial(self._each, seen.rays), tuple(map(float, seen.heights))
        return Observation(pose, hits, rays, floor, seen.obstruction, heights, too_near)

    def _points(self, name: str, points: Array) -> Array:
        if points.shape[1:] != (3,) or not np.isfinite(points).all():
            raise PluginError(f"{self._chosen} returned {name} that are not finite points (n, 3)")
        return np.ascontiguousarray(points, float)

    def _each(self, question: Callable[[Array], Array], points: Array) -> Array:
        with self._chosen.supervised(self._time_limit):
            answers = np.array(question(points), np.int8)
        if answers.shape != (len(points),):
            raise PluginError(f"{self._chosen} did not give one answer for each of its points")
        return answers
