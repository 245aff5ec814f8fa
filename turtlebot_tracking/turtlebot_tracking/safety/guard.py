"""The last word on velocity."""

import math
from dataclasses import dataclass, field

from tracking_models.arrays import Depth
from tracking_util.settings import setting
from turtlebot_tracking.ranging.camera import CameraSettings, Lens
from turtlebot_tracking.ranging.floor import Floor
from turtlebot_tracking.ranging.pose import Odometry, Pose, Velocity
from turtlebot_tracking.safety.free_space import BaseSettings, FreeSpace
from turtlebot_tracking.safety.ground import Ground

ZEROS_FOR = 0.5  # s; after that the guard is quiet, which frees a velocity mux
STILL = Velocity()


@dataclass(frozen=True)
class GuardSettings:
    timeout: float = setting(0.22, "Silence of any input that stops the robot", "s", (0.05, 0.5))
    margin: float = setting(0.06, "Gap to keep between the base and obstacles", "m", (0.03, 0.5))
    require_hazards: bool = setting(True, "Whether the base reports on the hazards topic")
    stamped: bool = setting(False, "Publish `cmd_vel` as TwistStamped")
    base: BaseSettings = field(default_factory=BaseSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)


class Guard:
    """Times are seconds on any clock that the caller keeps to."""

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self._floor = Floor(settings.camera)
        self._odometry = Odometry()
        self._ground = Ground(settings.base.radius)
        self._heard = dict.fromkeys(["velocity request", "depth", "odometry"], -math.inf)
        if settings.require_hazards:
            self._heard["hazard state"] = -math.inf
        self._hazards: list[str] = []
        self._request = self._sent = STILL
        self._sent_at = self._needed_at = -math.inf
        self.free_space: FreeSpace | None = None
        self.armed = False
        self.reason = "there is no goal"

    def arm(self) -> str | None:
        """Returns why not, if it refuses."""
        if self._hazards:
            return f"the {' and '.join(self._hazards)} sensor is triggered"
        if not self.armed:
            self.armed, self.reason = True, ""
            self._heard["velocity request"] = -math.inf
        return None

    def disarm(self, reason: str) -> None:
        if self.armed:
            self.armed, self.reason = False, reason

    def hear_hazards(self, time: float, triggered: list[str]) -> None:
        self._heard["hazard state"], self._hazards = time, triggered
        if not self._settings.require_hazards:
            del self._heard["hazard state"]
        if triggered:
            self.disarm(f"the {' and '.join(triggered)} sensor was triggered")

    def hear_request(self, time: float, request: Velocity) -> None:
        self._heard["velocity request"] = time
        self._request = request if all(map(math.isfinite, request)) else STILL

    def hear_odometry(self, time: float, pose: Pose) -> None:
        if max(abs(pose.x), abs(pose.y)) < 1e6 and self._odometry.add(time, pose):
            self._ground, self.free_space = Ground(self._settings.base.radius), None
            self.disarm("odometry jumped")
        self._heard["odometry"] = self._odometry.time

    def hear_depth(self, time: float, depth: Depth, lens: Lens | None = None) -> None:
        view = self._floor.view(depth, lens)
        if self._floor.tilt is not None and (pose := self._odometry.at(time)):
            self._ground.update(time, view, pose)
            self.free_space = self._ground.free_space(time)
        self._heard["depth"] = time

    def command(self, now: float) -> Velocity | None:
        """What to send to the base now, or None to stay quiet."""
        silent = [
            name
            for name, time in self._heard.items()
            if not abs(now - time) <= self._settings.timeout
        ]
        allowed = STILL
        if self.armed and silent:
            self.reason = f"no fresh {' or '.join(silent)}"
        elif self.armed:
            allowed, self.reason = self._limited(now)
        if (self.armed and "velocity request" not in silent) or self._sent != STILL:
            self._needed_at = now
        self._sent, self._sent_at = allowed, now
        return allowed if abs(now - self._needed_at) <= ZEROS_FOR else None

    def _limited(self, now: float) -> tuple[Velocity, str]:
        base = self._settings.base
        if self.free_space is None:
            return STILL, "the depth image shows no floor"
        linear, angular = base.bounded(self._request)
        gained = base.acceleration * min(max(now - self._sent_at, 0), self._settings.timeout)
        ramp = min(self._sent.linear, 0) - gained, max(self._sent.linear, 0) + gained
        linear, reason = min(max(linear, ramp[0]), ramp[1]), ""
        if linear > 0 and self._ground.blinded:
            return Velocity(
                0.0, angular
            ), "there is no depth straight ahead: something may be close"
        for _ in range(2):  # slowing at the same turn rate tightens the arc, so check that too
            velocity = Velocity(linear, angular)
            limit = self.free_space.allowance(
                self._odometry.pose, velocity, base.radius, self._settings.margin
            )
            if abs(linear) <= limit.speed:
                break
            linear, reason = math.copysign(limit.speed, linear), limit.reason
        return Velocity(linear, angular), reason
