"""The tracker, the follower and the guard, called directly as their nodes would call them."""

import math

import numpy as np

from tracking_bringup.parameter_values import Values, settings_from
from tracking_simulation.engines.stack import ENDED, SELECTING, Outputs
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.plugins import PluginError
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.depth_source import DepthReading
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.following.controller import Person, Side
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.following.goal import limit_reached
from turtlebot_tracking.nodes.tracker_settings import TrackerSettings
from turtlebot_tracking.safety.guard import DEPTH, SCAN, Guard, GuardSettings
from turtlebot_tracking.tracking.frames import Frame, Framer
from turtlebot_tracking.tracking.goturn.short_term import ShortTermTracker
from turtlebot_tracking.tracking.pipeline import Pipeline
from turtlebot_tracking.tracking.states import Estimate, Status


class DirectStack:
    def __init__(self, scenario: Scenario, values: Values, goturn: ShortTermTracker) -> None:
        self._hardware, self._framer = scenario.hardware, Framer()
        self._guard = Guard(settings_from(GuardSettings, values["guard"]))
        tracking = settings_from(TrackerSettings, values["tracker"])
        self._pipeline = Pipeline(tracking, delay=tracking.detector_delay, goturn=goturn)
        self._settings = settings_from(FollowerSettings, values["follower"])
        self._request = Request(scenario.goal_distance, 0, Side[scenario.side.upper()])
        self._follower: Follower | None = None
        self._frame: Frame | None = None
        self._estimate, self._pose, self._result = Estimate(Status.NO_TARGET), Pose(), ""
        self._now = self._odometry_at = self._target_at = -math.inf

    def begin_frame(self, time: float) -> None:
        self._now, self._estimate = time, Estimate(self._estimate.status)

    def send_odometry(self, time: float, pose: Pose, velocity: Velocity) -> None:
        self._pose, self._odometry_at = pose, time
        self._guard.hear_odometry(self._now, time, pose)
        self._framer.odometry.add(time, pose)

    def send_hazards(self, time: float, **sensors: bool) -> None:
        triggered = [name.replace("_", " ") for name, is_on in sensors.items() if is_on]
        self._guard.hear_hazards(self._now, triggered)

    def send_scan(self, time: float, scan: Scan) -> None:
        self._guard.hear_reading(SCAN, self._now, time, scan)
        self._framer.add_scan(time, scan)

    def send_depth(self, time: float, millimetres: Array) -> None:
        depth = millimetres * np.float32(0.001)
        depth[millimetres == 0] = np.nan
        reading = DepthReading(depth, None, self._hardware.camera)
        self._guard.hear_reading(DEPTH, self._now, time, reading)
        self._framer.add_depth(time, *reading)

    def send_colour(self, time: float, rgb: Array) -> None:
        self._frame, self._target_at = self._framer.frame(time, rgb, None), self._now
        try:
            self._estimate = self._pipeline.update(self._frame, everyone=bool(self._follower))
        except PluginError as error:
            self._end(str(error))
        if self._follower:
            self._tell(self._follower, self._estimate, rgb.shape[1])

    def _tell(self, follower: Follower, estimate: Estimate, width: int) -> None:
        follower.people = [
            Person(p.id, p.place, p.velocity, p.unseen, p.target_probability)
            for p in self._pipeline.people
            if p.place is not None and p.velocity is not None and not p.is_target
        ]
        across = estimate.box.centre[0] / width if estimate.box else math.nan
        if estimate.place is not None and estimate.velocity is not None:
            across = across if estimate.box else 0.5 - self._pose.polar(estimate.place)[1]
            follower.sight(Sighting(self._now, estimate.place, estimate.velocity, across))
        elif 0 <= across <= 1:
            follower.glimpse(self._now, self._pose, across)

    def operate(self, box: Box | None) -> None:
        if self._pipeline.has_target:
            controller = self._settings.new_controller()
            self._follower = Follower(self._settings, controller, self._now, self._request)
            self._guard.arm(self._now)
        elif self._frame and self._frame.surroundings:  # the node waits for late depth too
            try:
                if box:
                    self._pipeline.select_box(self._frame, box)
                else:
                    self._pipeline.select_nearest(self._frame)
            except PluginError as error:
                self._end(str(error))
            except InputError:  # nobody is in view yet
                return

    def take_command(self) -> Velocity | None:
        if self._follower:
            self._drive(self._follower)
        return self._guard.command(self._now)

    def _drive(self, follower: Follower) -> None:
        now, guard = self._now, self._guard
        oldest = min(self._odometry_at, self._target_at, guard.mapped_at)
        if now - oldest > self._settings.timeout or guard.grid is None:
            follower.wait(now)
        elif self._target_at == now:
            follower.step(now, self._pose, guard.grid)
        if not guard.armed:
            self._end(f"the guard disarmed: {guard.reason}")
        elif ending := limit_reached(follower, now):
            self._end(ending[1])
        else:
            guard.hear_request(now, follower.velocity)

    def _end(self, result: str) -> None:
        self._follower, self._result = None, result
        self._guard.disarm(f"the goal ended: {result}")

    def outputs(self) -> Outputs:
        estimate, follower, frame = self._estimate, self._follower, self._frame
        reported = None
        if frame and frame.surroundings and estimate.place is not None:
            reported = frame.surroundings.pose.polar(estimate.place)
        state = ENDED if self._result else SELECTING
        return Outputs(
            status=estimate.status,
            box=estimate.box,
            reported=reported,
            state=str(follower.state) if follower else state,
            is_armed=self._guard.armed,
            reason=self._guard.reason,
            result=self._result,
            costmap=self._guard.grid,
            sketch=follower.sketch if follower else None,
        )
