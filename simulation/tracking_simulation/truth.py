"""Plug-ins that give one part of the follower the simulator's truth, to see what that gains."""

import dataclasses
import math
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tracking_bringup.parameter_values import Values
from tracking_simulation.people.walkers import BODY, Walker
from tracking_simulation.worlds.floor_plan import CELL, FloorPlan
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.plugins import Plugin
from tracking_util.pose import Pose
from tracking_util.settings import plugin, setting
from turtlebot_tracking.costmap.source import OBSTACLE_SOURCE, Observation, Ray, SourceContext
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.seams import TRACKERS, TrackerContext
from turtlebot_tracking.tracking.states import Estimate, Status

PARTS = ("identity", "range", "map")
WALKER_OVERLAP = 0.2  # intersection over union
MAPPED_WITHIN = 3.0  # m
LEGS = 2 * BODY  # m from somebody's centre


@dataclass
class Truth:
    """The episode keeps it up to date."""

    scenario: Scenario
    walkers: Sequence[Walker]
    robot: Pose = dataclasses.field(default_factory=Pose)
    odometry: Pose = dataclasses.field(default_factory=Pose)

    def in_odometry(self, place: Array) -> Array:
        return self.odometry.to_world(self.robot.to_local(place))

    def walker_in(self, frame: Frame, box: Box) -> Walker | None:
        """Whoever's own box is most like it."""

        def overlap(walker: Walker) -> float:
            size = 2 * BODY, walker.height
            own = frame.surroundings and frame.surroundings.box_at(
                self.in_odometry(walker.place), *size
            )
            return own.clipped(frame.image.shape).overlap(box) if own and walker.present else 0.0

        best = max(self.walkers, key=overlap)
        return best if overlap(best) > WALKER_OVERLAP else None

    @cached_property
    def plan(self) -> FloorPlan:
        height = self.scenario.hardware.height
        return FloorPlan(self.scenario.room, [b for b in self.scenario.blocks if b.bottom < height])

    @cached_property
    def things(self) -> Array:
        return self.plan.places(np.argwhere(self.plan.clearances == 0))


CURRENT: ContextVar[Truth] = ContextVar("truth")


class TrueTracker:
    @dataclass(frozen=True)
    class Settings:
        identity: bool = setting(False, "The target is whichever track is truly theirs")
        range: bool = setting(False, "Whoever is in the box is reported at their true place")
        inner: Plugin = plugin("full", "The tracker that does the rest", TRACKERS)

    def __init__(self, settings: Settings, context: TrackerContext) -> None:
        self._settings, self._people = settings, context.people
        self._inner = settings.inner.create(context)

    def start(self, frame: Frame, box: Box) -> None:
        self._inner.start(frame, box)

    def update(self, frame: Frame) -> Estimate:
        truth = CURRENT.get()
        knows = self._settings.identity and truth.scenario.routes[0].is_person
        estimate = self._recognised(frame, truth) if knows else self._inner.update(frame)
        if self._settings.range and estimate.box and (who := truth.walker_in(frame, estimate.box)):
            place = truth.in_odometry(who.place)
            velocity = truth.in_odometry(who.place + who.velocity) - place
            return dataclasses.replace(estimate, place=place, velocity=velocity)
        return estimate

    def _recognised(self, frame: Frame, truth: Truth) -> Estimate:
        for person in sorted(self._people.update(frame), key=lambda person: person.unseen):
            if person.is_visible and truth.walker_in(frame, person.box) is truth.walkers[0]:
                return Estimate(
                    Status.TRACKING, person.box, 1.0, person.place, person.velocity, person.id
                )
        return Estimate(Status.SEARCHING)


class TrueObstacles:
    """Every thing nearby is hit, hidden or not, and every other place is seen through."""

    @dataclass(frozen=True)
    class Settings:
        inner: Plugin = plugin("depth", "The source that finds people and floor", OBSTACLE_SOURCE)

    def __init__(self, settings: Settings, context: SourceContext) -> None:
        self._inner = settings.inner.create(context)
        self.timeout = self._inner.timeout

    def observe(self, reading: Any, pose: Pose) -> Observation:
        seen, truth = self._inner.observe(reading, pose), CURRENT.get()
        present = [walker.place for walker in truth.walkers if walker.present]

        def in_world(points: Array) -> Array:
            return truth.robot.to_world(truth.odometry.to_local(pose.to_world(points[:, :2])))

        def is_of_person(points: Array) -> Array:
            offsets = in_world(points)[:, None] - np.reshape(present, (-1, 2))
            return np.linalg.norm(offsets, axis=2).min(1, initial=math.inf) < LEGS

        def rays(points: Array) -> Array:
            is_thing = truth.plan.clearances[truth.plan.cells(in_world(points))] < 1.5 * CELL
            empty = np.where(is_thing, Ray.NOTHING, Ray.PASSES)
            return np.where(is_of_person(points), seen.rays(points), empty)

        things = pose.to_local(truth.in_odometry(truth.things))
        things = things[np.hypot(*things.T) < MAPPED_WITHIN]
        hits = np.column_stack([things, np.full(len(things), 0.2)])
        hits = np.vstack([hits, seen.hits[is_of_person(seen.hits)]])
        return dataclasses.replace(seen, hits=hits, rays=rays)


def _wrapped(values: dict[str, Any], name: str, wrapper: type) -> dict[str, Any]:
    """The user's plug-in and its settings move to `inner`."""
    own = {key for key in values if key.partition(".")[0] == name}
    moved = {f"{name}.inner{key.removeprefix(name)}": values[key] for key in own}
    kept = {key: value for key, value in values.items() if key not in own}
    return {**kept, **moved, name: f"{__name__}:{wrapper.__name__}"}


def given(values: Values, parts: Sequence[str]) -> Values:
    """The nodes' parameters, with the truth for those parts."""
    values = dict(values)
    if chosen := {f"tracker.{part}": True for part in parts if part != "map"}:
        alone = {} if values["tracker"].get("long_term", True) else {"tracker": "goturn"}
        values["tracker"] = _wrapped(alone | values["tracker"], "tracker", TrueTracker) | chosen
    if "map" in parts:
        values["guard"] = _wrapped(values["guard"], "depth_source", TrueObstacles)
    return values
