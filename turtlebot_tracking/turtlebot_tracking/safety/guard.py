"""The last word on velocity."""

import math
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tracking_util.plugins import Plugin
from tracking_util.pose import Pose, Velocity
from tracking_util.ros.stamps import ClockSettings
from tracking_util.settings import plugin, setting
from turtlebot_tracking.costmap.checked_source import CheckedSource
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.costmap.mapper import Mapped, Mapper, Refusal
from turtlebot_tracking.costmap.scan_source import Scan, ScanSettings
from turtlebot_tracking.costmap.settings import CostmapSettings
from turtlebot_tracking.costmap.source import OBSTACLE_SOURCE, SourceContext
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.clearance import BLIND_BEHIND, UNSEEN, Allowance, Clearance
from turtlebot_tracking.safety.motion import CommandedMotion
from turtlebot_tracking.safety.warm_up import warm_up
from turtlebot_tracking.sensing.camera import TF_FRAME, CameraSettings
from turtlebot_tracking.sensing.odometry import Odometry

ZEROS_FOR = 0.5  # s; after that the guard is quiet, which frees a velocity mux
COMMAND_PERIOD = 0.1  # s until the next command, at the most
FIRST_LEASE = 30.0  # s; someone who arms by hand needs time to start their controller
STILL = Velocity()
REQUEST, ODOMETRY, HAZARDS = "velocity request", "odometry", "hazard state"
DEPTH, SCAN = "depth", "scan"


@dataclass(frozen=True)
class GuardSettings:
    timeout: float = setting(0.22, "Silence of any input that stops the robot", "s", (0.05, 0.5))
    lease: float = setting(2.0, "Silence of velocity requests that disarms it", "s", (0.5, 30))
    margin: float = setting(
        0.06, "Gap to keep between the base and obstacles", "m", (0.03, 0.5), live=True
    )
    require_hazards: bool = setting(True, "Whether the base reports on the hazards topic")
    stamped: bool = setting(False, "Publish `cmd_vel` as TwistStamped")
    tf_frame: str = setting("", TF_FRAME)
    depth_source: Plugin = plugin("depth", "Finds obstacles in depth images", OBSTACLE_SOURCE)
    scan_source: Plugin = plugin("laser", "Finds obstacles in laser scans", OBSTACLE_SOURCE)
    source_time_limit: float = setting(
        1.0, "A source that takes longer for one reading is named as too slow", "s", (0.05, 60)
    )
    base: RobotModel = field(default_factory=RobotModel)
    camera: CameraSettings = field(default_factory=CameraSettings)
    scan: ScanSettings = field(default_factory=ScanSettings)
    clock: ClockSettings = field(default_factory=ClockSettings)
    costmap: CostmapSettings = field(default_factory=CostmapSettings)

    @property
    def robot(self) -> RobotModel:
        """Hazard sensors that nobody listens to protect nothing."""
        heard = self.require_hazards
        bumper, cliff_sensors = heard and self.base.bumper, heard and self.base.cliff_sensors
        return replace(self.base, bumper=bumper, cliff_sensors=cliff_sensors)

    def sources(self) -> dict[str, CheckedSource]:
        warm_up()  # or the first reading would pass the time limit
        chosen = {DEPTH: (self.depth_source, self.timeout)}
        chosen |= {SCAN: (self.scan_source, self.scan.timeout)} if self.scan.enabled else {}
        return {
            name: CheckedSource(source, SourceContext(self.robot, timeout), self.source_time_limit)
            for name, (source, timeout) in chosen.items()
        }


@dataclass
class _Input:
    """Silence counts from when a usable message arrived, and age from when it was measured."""

    timeout: float
    arrived: float = -math.inf
    measured: float = -math.inf
    problem: str = ""  # why the latest message was not usable
    obstruction: str = ""
    waiting: deque[tuple[float, Any]] = field(default_factory=lambda: deque(maxlen=12))

    def accept(self, now: float, measured: float) -> None:
        self.arrived, self.measured, self.problem = now, measured, ""

    def is_silent(self, now: float) -> bool:
        return not abs(now - self.arrived) <= self.timeout


class _Job(NamedTuple):
    """A reading that is with its source."""

    source: str
    began: float
    measured: float
    result: Future[Mapped | Refusal]
    is_wanted: bool = True


class Guard:
    """Times are seconds on any clock that the caller keeps to."""

    def __init__(self, settings: GuardSettings, patience: float | None = None) -> None:
        """With a `patience` in seconds, sources run on a thread, and no call waits longer."""
        self._settings, self._robot, self._sources = settings, settings.robot, settings.sources()
        self._odometry, self._motion = Odometry(), CommandedMotion(self._robot)
        names = [REQUEST, ODOMETRY, *[HAZARDS] * settings.require_hazards]
        self._inputs = {name: _Input(settings.timeout) for name in names}
        self._inputs |= {name: _Input(source.timeout) for name, source in self._sources.items()}
        self._hazards: list[str] = []
        self._request = self._sent = STILL
        self._needed_at = self._lease_ends = -math.inf
        self._mapper = Mapper(self._robot, settings.costmap, patience)
        self._job: _Job | None = None
        self._mapped: Mapped | None = None
        self.mapped_at = -math.inf  # when the latest reading in `grid` was measured
        self.armed = False
        self.reason = "there is no goal"

    @property
    def grid(self) -> Grid | None:
        return self._mapped.grid if self._mapped else None

    def retune(self, settings: GuardSettings) -> None:
        """Take over a new margin and new limits of speed."""
        self._settings, self._robot = settings, settings.robot

    def arm(self, now: float) -> str | None:
        """Returns why not, if it refuses."""
        if self._hazards:
            return f"the {' and '.join(self._hazards)} sensor is triggered"
        if not self.armed:
            self.armed, self.reason = True, ""
            self._inputs[REQUEST].arrived = -math.inf
            self._motion.forget_odometry()
        self._lease_ends = now + FIRST_LEASE
        return None

    def disarm(self, reason: str) -> None:
        if self.armed:
            self.armed, self.reason = False, reason

    def clear_costmap(self) -> None:
        """Forget everything. The robot waits for each source to look again."""
        self._mapper.clear()
        self._mapped, self._job = None, self._job and self._job._replace(is_wanted=False)
        for name in self._sources:
            self._inputs[name].arrived = -math.inf
            self._inputs[name].waiting.clear()

    def hear_hazards(self, now: float, triggered: list[str]) -> None:
        self._hazards = triggered
        if HAZARDS in self._inputs:
            self._inputs[HAZARDS].accept(now, now)
        if triggered:
            self.disarm(f"the {' and '.join(triggered)} sensor was triggered")

    def hear_request(self, now: float, request: Velocity) -> None:
        self._check_lease(now)
        self._inputs[REQUEST].accept(now, now)
        self._request = request if all(map(math.isfinite, request)) else STILL
        self._lease_ends = now + self._settings.lease

    def hear_problem(self, name: str, problem: str) -> None:
        """A message of that input came, but could not be passed on."""
        self._inputs[name].problem = problem

    def hear_odometry(self, now: float, measured: float, pose: Pose) -> None:
        try:
            jumped = self._odometry.add(measured, pose)
        except ValueError as error:
            return self.hear_problem(ODOMETRY, str(error))
        self._inputs[ODOMETRY].accept(now, measured)
        if jumped:
            self.clear_costmap()
            self.disarm("odometry jumped")
        if self._motion.hear_odometry(measured, pose):
            self.disarm(
                "odometry stayed still while the wheels were driven: either it has stopped, or "
                "the base does not obey cmd_vel"
            )
        return self._map(now)

    def hear_reading(self, source: str, now: float, measured: float, reading: object) -> None:
        self._inputs[source].waiting.append((measured, reading))
        self._map(now)

    def _map(self, now: float) -> None:
        """Each reading waits until odometry says where it was taken."""
        self._collect(now)
        for name in sorted(self._sources, key=lambda name: self._inputs[name].measured):
            if self._job:
                return
            waiting, due = self._inputs[name].waiting, None
            while waiting and waiting[0][0] <= self._odometry.time + 1e-3:
                due = waiting.popleft()
            if due is None or (pose := self._odometry.at(due[0])) is None:
                continue
            measured, reading = float(due[0]), due[1]
            if isinstance(reading, Scan) and reading.time_increment:
                velocity = self._odometry.velocity(measured, reading.duration)
                reading = reading._replace(velocity=velocity)
            result = self._mapper.submit(name, self._sources[name], measured, reading, pose)
            self._job = _Job(name, now, measured, result)
            self._collect(now)

    def _collect(self, now: float) -> None:
        if not (job := self._job):
            return
        state = self._inputs[job.source]
        if is_late := now - job.began > state.timeout:
            state.problem = f"{self._sources[job.source]} takes over {state.timeout:g} s to answer"
        if not job.result.done():
            return
        self._job, result = None, job.result.result()
        if isinstance(result, Refusal):
            state.problem = state.obstruction = result.problem
            if result.source_failed:
                state.arrived = -math.inf
        elif job.is_wanted:
            self._mapped, self.mapped_at = result, job.measured
            state.obstruction = result.obstruction
            if not is_late:
                state.accept(now, job.measured)

    def problems(self, now: float) -> list[str]:
        """Why inputs that do arrive cannot be used."""
        return [i.problem for i in self._inputs.values() if i.problem and i.is_silent(now)]

    def obstruction(self) -> str:
        """Why the robot must not go forward, wherever the costmap has room."""
        return next((i.obstruction for i in self._inputs.values() if i.obstruction), "")

    def sensor_problem(self, now: float) -> str:
        """What would keep the robot still, whatever was asked of it; empty if nothing."""
        silent = {n: i for n, i in self._inputs.items() if n != REQUEST and i.is_silent(now)}
        # Readings that wait for odometry are not to blame.
        missing = [
            n for n, i in silent.items() if not (i.problem or (ODOMETRY in silent and i.waiting))
        ]
        return "; ".join(self.problems(now) + [f"no fresh {' or '.join(missing)}"] * bool(missing))

    def command(self, now: float) -> Velocity | None:
        """What to send to the base now, or None to stay quiet."""
        self._check_lease(now)
        self._collect(now)
        allowed, requested = STILL, not self._inputs[REQUEST].is_silent(now)
        if self.armed:
            self.reason = self.sensor_problem(now) or ("" if requested else f"no fresh {REQUEST}")
            if not self.reason and self._mapped:
                allowed, self.reason = self._limited(now, self._mapped)
        if (self.armed and requested) or self._sent != STILL:
            self._needed_at = now
        self._sent = allowed
        self._motion.send(now, allowed)
        return allowed if abs(now - self._needed_at) <= ZEROS_FOR else None

    def _check_lease(self, now: float) -> None:
        if not 0 <= self._lease_ends - now <= FIRST_LEASE + 1:
            self.disarm("whoever armed it stopped sending velocity requests")

    def _limited(self, now: float, mapped: Mapped) -> Allowance:
        robot, sensors = self._robot, [self._inputs[name] for name in self._sources]
        underway = self._motion.underway(self._odometry.time, now)
        linear, angular = robot.bounded(self._request)
        elapsed, last = self._motion.last(now)
        gained = robot.acceleration * min(elapsed, COMMAND_PERIOD)
        linear = min(max(linear, min(last.linear, 0) - gained), max(last.linear, 0) + gained)
        if linear * underway.velocity.linear < 0:  # it stops before it changes direction
            linear = 0.0
        obstruction = self.obstruction() if linear > 0 else ""
        # What has moved since the oldest reading shows only that much later.
        hold = COMMAND_PERIOD + max(0.0, *(now - sensor.measured for sensor in sensors))
        grid = mapped.grid
        if linear < 0:  # that grid is clear only where reversing is allowed
            robot, grid = replace(robot, blind_reverse=True), mapped.reverse_grid
        clearance = Clearance(
            robot, grid, self._odometry.pose, underway, self._settings.margin, hold
        )
        velocity, reason = clearance.allowance(Velocity(0.0 if obstruction else linear, angular))
        if reason == UNSEEN and grid is not mapped.grid:
            reason = BLIND_BEHIND
        return Allowance(velocity, obstruction or reason)
