"""A bag's laser scans, each with the pose of the robot that took it."""

import math
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from tracking_util.errors import InputError
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.scan_source import Scan, ScanSettings
from turtlebot_tracking.io.bag_readers import BagReader, open_bag
from turtlebot_tracking.io.camera_place import origin_in, settings_in
from turtlebot_tracking.sensing.legs import PlacedScan
from turtlebot_tracking.sensing.odometry import LONGEST_INTERPOLATION, Odometry

SCAN, ODOMETRY = "sensor_msgs/msg/LaserScan", "nav_msgs/msg/Odometry"
TRANSFORMS = 500  # messages in which a fixed transform is looked for


def odometry_topic(bag: BagReader) -> str | None:
    names = [name for name, topic in bag.topics.items() if topic.kind == ODOMETRY]
    return min(names, key=lambda name: (not name.endswith("/odom"), name), default=None)


def _stamp(message: Any, recorded: int) -> float:
    """Some drivers do not stamp their messages."""
    return (message.header.stamp.sec + message.header.stamp.nanosec * 1e-9) or recorded * 1e-9


class ScanBag:
    def __init__(self, path: Path, topic: str, profile: dict[str, Any] | None = None) -> None:
        self.bag = open_bag(path)
        scans = [name for name, about in self.bag.topics.items() if about.kind == SCAN]
        if not (chosen := [name for name in scans if name.strip("/") == topic.strip("/")]):
            raise InputError(f"{path}: choose --scan-topic from: {', '.join(scans) or 'none'}")
        self._topic, self._odometry = chosen[0], odometry_topic(self.bag)
        self.length = self.bag.topics[self._topic].messages
        self._mounting = self._find_laser(profile)

    def _find_laser(self, profile: dict[str, Any] | None) -> ScanSettings:
        """From a profile, or else from the recorded parameters or TF."""
        if self._odometry is None:
            _warn("the bag has no odometry, so what the laser drives past may be taken for people")
            return ScanSettings()
        values = profile or (self.bag.parameters or {}).get("guard")
        if values and not values.get("tf_frame"):
            return settings_in(ScanSettings, "scan", values)
        topics = self._topic, self._odometry
        first = {t: m for name in topics for t, _, m in islice(self.bag.decoded([name]), 1)}
        if len(first) == 2:
            base, frame = first[self._odometry].child_frame_id, first[self._topic].header.frame_id
            links = [
                link
                for name in self.bag.topics
                if name.endswith(("/tf", "/tf_static"))
                for _, _, message in islice(self.bag.decoded([name]), TRANSFORMS)
                for link in message.transforms
            ]
            at, ahead = (origin_in(base.lstrip("/"), frame, links, ahead=x) for x in (0, 1))
            if at is not None and ahead is not None:
                yaw = math.degrees(math.atan2(ahead[1] - at[1], ahead[0] - at[0]))
                return ScanSettings(x=float(at[0]), y=float(at[1]), yaw=yaw)
        _warn("the bag does not say where its laser is, so it is taken to be at the base's centre")
        return ScanSettings()

    def read(self) -> Iterator[tuple[int, PlacedScan]]:
        """With the time of recording in ns. A scan waits for the odometry of its own moment."""
        odometry, waiting = Odometry(), deque[tuple[int, Any]]()
        for topic, recorded, message in self.bag.decoded({self._topic, self._odometry or ""}):
            if topic == self._topic:
                waiting.append((recorded, message))
            else:
                with suppress(ValueError):  # the scans near it get the last good pose
                    odometry.add(_stamp(message, recorded), Pose.of(message.pose.pose))
            while waiting and (
                _stamp(waiting[0][1], waiting[0][0]) <= odometry.time
                or (recorded - waiting[0][0]) * 1e-9 > LONGEST_INTERPOLATION
            ):
                yield self._placed(odometry, *waiting.popleft())
        yield from (self._placed(odometry, *one) for one in waiting)

    def _placed(self, odometry: Odometry, recorded: int, message: Any) -> tuple[int, PlacedScan]:
        stamp = _stamp(message, recorded)
        angles = message.angle_min, message.angle_increment
        limits = message.range_min, message.range_max
        scan = Scan(
            np.array(message.ranges), *angles, *limits, self._mounting, message.time_increment
        )
        scan = scan._replace(velocity=odometry.velocity(stamp, scan.duration))
        return recorded, PlacedScan(stamp, scan, odometry.at(stamp) or odometry.pose, stamp)


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
