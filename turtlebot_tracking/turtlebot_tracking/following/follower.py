"""Calls the controller, checks its answer, and notes whether the robot gets anywhere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.plugins import Plugin, PluginError
from tracking_util.pose import Pose, Velocity
from tracking_util.ros.stamps import ClockSettings
from tracking_util.settings import plugin, setting
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.following.controller import (
    CONTROLLER,
    DISTANCES,
    Controller,
    ControllerContext,
    Person,
    Side,
    Sketch,
    Target,
)
from turtlebot_tracking.following.velocity_smoother import gentle_allowance, ramped
from turtlebot_tracking.robot_model import CREEP, RobotModel
from turtlebot_tracking.sensing.camera import CameraSettings

CAUGHT_UP = 0.4  # m beyond the set distance
BLOCKED_AFTER = 2.0  # s without progress
UNRANGED_FOR = 1.2  # s for which the last range is used
NEARER, DETOUR = 0.15, 1.5  # m that count as progress: towards the target, and any way


@dataclass(frozen=True)
class FollowerSettings:
    controller: Plugin = plugin(
        "smooth", "smooth, the tracking paper's zones, or a plug-in", CONTROLLER
    )
    distance: float = setting(
        1.2, "Distance to keep when the goal gives none", "m", DISTANCES, live=True
    )
    timeout: float = setting(0.22, "Silence of any input that stops the robot", "s", (0.05, 0.5))
    patience: float = setting(
        300.0, "How long it searches, or stays blocked, before giving up", "s", (0, 3600), live=True
    )
    controller_time_limit: float = setting(
        1.0, "A call of the controller that takes longer ends the goal", "s", (0.05, 60)
    )
    base: RobotModel = field(default_factory=RobotModel)
    camera: CameraSettings = field(default_factory=CameraSettings)
    scan: ScanSettings = field(default_factory=ScanSettings)
    clock: ClockSettings = field(default_factory=ClockSettings)

    @property
    def _context(self) -> ControllerContext:
        return ControllerContext(self.base, self.camera, self.scan)

    def new_controller(self) -> Controller:
        return self.controller.create(self._context)

    def retuned(self, controller: Controller) -> Controller:
        """That one with these settings if it can take them over, or else a new one."""
        if not hasattr(controller, "retune"):
            return self.new_controller()
        with self.controller.supervised():
            controller.retune(self.controller.settings, self._context)
        return controller


class State(StrEnum):
    """As in the follow action's feedback."""

    FOLLOWING = auto()
    SEARCHING = auto()
    BLOCKED = auto()
    WAITING = auto()


class Request(NamedTuple):
    """What a goal asks for."""

    distance: float = 0.0  # 0 for the setting
    time_limit: float = 0.0  # 0 for none
    side: Side = Side.BEHIND
    keep_alive: float = 0.0  # 0 for none


class Sighting(NamedTuple):
    time: float
    place: Array
    velocity: Array
    across: float  # the box's centre as a share of the image's width


class Follower:
    def __init__(
        self, settings: FollowerSettings, controller: Controller, now: float, request: Request
    ) -> None:
        self.settings, self._controller = settings, controller
        self.sighting: Sighting | None = None
        self.people: Sequence[Person] = ()
        self.velocity, self.state, self.range = Velocity(), State.WAITING, math.nan
        self.hindrance = ""  # what in the costmap holds it back
        self._ranged_at = -math.inf
        self._stepped, self.failure, self._needs_reset = now, "", True
        self.take_over(now, request)

    def take_over(self, now: float, request: Request) -> None:
        """A new goal for the same target, which keeps what is known and the robot's speed."""
        self.request, self.has_followed = request, False
        self.progressed_at = self.informed_at = self.began = now
        self._anchor: Array | None = None

    def retune(self, settings: FollowerSettings, controller: Controller) -> None:
        self._needs_reset |= controller is not self._controller
        self.settings, self._controller = settings, controller

    @property
    def _distance(self) -> float:
        return self.request.distance or self.settings.distance

    @property
    def sketch(self) -> Sketch | None:
        """What the controller has in mind, if it says."""
        if self._needs_reset or self.failure or not hasattr(self._controller, "sketch"):
            return None
        try:
            with self.settings.controller.supervised(self.settings.controller_time_limit):
                phase, *shapes = self._controller.sketch()
                route, predictions, belief = (np.asarray(shape, float) for shape in shapes)
                places = route.reshape(-1, 2), predictions.reshape(-1, 2, 2), belief.reshape(-1, 2)
                return Sketch(str(phase), *places)
        except PluginError as error:
            self.velocity, self.failure = Velocity(), str(error)
            return None

    def glimpse(self, now: float, pose: Pose, across: float) -> None:
        """The target is in the image but has no range, as at the edge of the depth's view."""
        last, camera = self.sighting, self.settings.camera
        if last and now - self._ranged_at < UNRANGED_FOR:
            elapsed, eye = now - last.time, pose.to_world(np.array([camera.x, camera.y]))
            bearing = pose.yaw + math.atan((0.5 - across) * 640 / camera.focal_length)
            expected = last.place + last.velocity * elapsed
            ray = math.dist(expected, eye) * np.array([math.cos(bearing), math.sin(bearing)])
            velocity = last.velocity + (eye + ray - expected) / max(UNRANGED_FOR / 2, elapsed)
            self.sighting = Sighting(now, eye + ray, velocity, across)

    def sight(self, sighting: Sighting) -> None:
        self.sighting, self._ranged_at = sighting, sighting.time

    def wait(self, now: float) -> None:
        """Stop at once, because an input is missing."""
        self.velocity, self.state, self.range = Velocity(), State.WAITING, math.nan
        self._stepped = now

    def step(self, now: float, pose: Pose, costmap: Grid) -> None:
        settings, last = self.settings, self.sighting
        elapsed = min(max(now - self._stepped, 0), settings.timeout)
        self._stepped = self.informed_at = now
        in_view = bool(last and now - last.time <= settings.timeout)
        self.state = State.FOLLOWING if in_view else State.SEARCHING
        self.range = pose.polar(last.place)[0] if last and in_view else math.nan
        self._note_progress(now, pose)
        if last is None or self.failure:
            return
        asked = self._distance, self.request.side
        target = Target(last.place, last.velocity, now - last.time, in_view, last.across, *asked)
        try:
            wanted = self._compute(target, pose, costmap, elapsed)
        except PluginError as error:
            self.velocity, self.failure = Velocity(), str(error)
            return
        allowed, self.hindrance = gentle_allowance(wanted, pose, costmap, settings.base)
        self.velocity = ramped(self.velocity, allowed, elapsed, settings.base)

    def _compute(self, target: Target, pose: Pose, costmap: Grid, elapsed: float) -> Velocity:
        chosen = self.settings.controller
        with chosen.supervised(self.settings.controller_time_limit):
            if self._needs_reset:
                self._controller.reset()
                self._needs_reset = False
            wanted = self._controller.compute(target, self.people, pose, costmap, elapsed)
            if not (isinstance(wanted, Velocity) and all(map(math.isfinite, wanted))):
                raise PluginError(f"{chosen} returned {wanted!r:.80}, not a finite Velocity")
            return Velocity(*map(float, wanted))

    def _note_progress(self, now: float, pose: Pose) -> None:
        """Going back for a look at what is in the way, and coming again, is no progress."""
        anchor = self._anchor = pose.place if self._anchor is None else self._anchor
        goal = self.sighting.place if self.sighting else anchor
        moved = math.dist(goal, anchor) - math.dist(goal, pose.place) > NEARER
        moved |= math.dist(pose.place, anchor) > DETOUR
        self.has_followed |= moved or self.range <= self._distance + CAUGHT_UP
        if moved or not self.range > self._distance + CAUGHT_UP:
            self._anchor, self.progressed_at = pose.place, now
        elif now - self.progressed_at > BLOCKED_AFTER and self.velocity.linear < CREEP / 2:
            self.state = State.BLOCKED
