"""Recent poses, so that a reading is placed where the robot was when it was taken."""

import math
from bisect import bisect_left
from collections import deque

from tracking_util.pose import Pose, Velocity, wrapped

LONGEST_INTERPOLATION = 0.25  # s between two poses, across which the motion can be interpolated
RESET_JUMP = 0.4  # m or rad more than any base could have moved; odometry was reset
FASTEST = Velocity(2.0, 3.5)
LARGEST_COORDINATE = 1e6  # m


class Odometry:
    def __init__(self) -> None:
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=200)
        self.time = -math.inf
        self.pose = Pose()

    def add(self, time: float, pose: Pose) -> bool:
        """Returns whether it jumped, after which places remembered in this frame are wrong."""
        if not all(abs(value) < LARGEST_COORDINATE for value in pose):
            raise ValueError(f"odometry gives an impossible pose: {tuple(pose)}")
        pose = Pose(*map(float, pose))  # compiled functions are made anew for other types
        gap = min(abs(time - self.time), 1.0)
        jumped = bool(self._poses) and (
            math.dist(pose[:2], self.pose[:2]) > RESET_JUMP + FASTEST.linear * gap
            or abs(wrapped(pose.yaw - self.pose.yaw)) > RESET_JUMP + FASTEST.angular * gap
        )
        if jumped or time < self.time - LONGEST_INTERPOLATION:
            self._poses.clear()
        elif self._poses:
            time = max(time, self.time)
        self._poses.append((time, pose))
        self.time, self.pose = time, pose
        return jumped

    def velocity(self, start: float, duration: float) -> Velocity:
        """The mean in that time, or in the latest as long that is known; zero if none is."""
        end = min(start + duration, self.time)
        duration = min(duration, end - self._poses[0][0]) if self._poses else 0.0
        before, after = self.at(end - duration), self.at(end)
        if before is None or after is None or duration <= 0:
            return Velocity()
        ahead = float(before.to_local(after.place)[0])
        return Velocity(ahead / duration, wrapped(after.yaw - before.yaw) / duration)

    def at(self, time: float, slack: float = 1e-3) -> Pose | None:
        """None in a gap, or more than `slack` seconds outside the poses that are known."""
        if not self._poses or not self._poses[0][0] - slack <= time <= self.time + slack:
            return None
        index = bisect_left(self._poses, time, key=lambda entry: entry[0])
        (start, before), (end, after) = (
            self._poses[min(max(i, 0), len(self._poses) - 1)] for i in (index - 1, index)
        )
        if end - time <= 1e-3 or start == end:
            return after
        if end - start > LONGEST_INTERPOLATION:
            return before if time - start <= slack else None
        share = (time - start) / (end - start)
        x, y = (a + share * (b - a) for a, b in zip(before[:2], after[:2], strict=True))
        return Pose(x, y, before.yaw + share * wrapped(after.yaw - before.yaw))
