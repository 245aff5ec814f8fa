"""Frames from ROS 1 and ROS 2 bags, with their depth and odometry."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from tracking_util.errors import InputError
from tracking_util.pixels import DEPTH, encoding_of, to_bgr, to_metres
from tracking_util.pose import Pose
from tracking_util.video import USUAL_RATE
from turtlebot_tracking.io.footage import Footage
from turtlebot_tracking.sensing.camera import CameraSettings, Intrinsics
from turtlebot_tracking.tracking.frames import Frame, Framer

RAW, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
INFO, ODOMETRY = "sensor_msgs/msg/CameraInfo", "nav_msgs/msg/Odometry"


class Bag(Footage):
    def __init__(self, path: Path, colour: str | None, depth: str | None) -> None:
        self._path, self.name = path, str(path)
        self._reader = AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY))
        try:
            self._reader.open()
        except Exception as error:  # each storage format raises its own
            raise InputError(f"cannot read the bag {path}: {error}") from None
        topics = self._reader.topics
        kinds = {
            name: encoding_of(next(self._messages([name]))[2]) in DEPTH
            for name, topic in topics.items()
            if topic.msgtype in (RAW, COMPRESSED) and topic.msgcount
        }
        cameras = [name for name in kinds if not kinds[name] and not name.endswith("target/image")]
        chosen = self._choose("--colour-topic", colour, list(kinds) if colour else cameras)
        if chosen is None or kinds[chosen]:
            raise InputError(
                f"the bag {path} has no colour images" + (f" on {colour}" if colour else "")
            )
        self._colour = chosen
        self._depth = self._choose("--depth-topic", depth, [name for name in kinds if kinds[name]])
        odometry = [name for name, topic in topics.items() if topic.msgtype == ODOMETRY]
        self._odometry = min(
            odometry, key=lambda name: (not name.endswith("/odom"), name), default=None
        )
        self.length, self.has_depth = topics[self._colour].msgcount, self._depth is not None
        self.rate = self.length / (self._reader.duration * 1e-9) if self.length > 1 else USUAL_RATE
        self.rate = min(max(self.rate, 1.0), 120.0)

    def _choose(self, option: str, wanted: str | None, names: list[str]) -> str | None:
        matches = [name for name in names if wanted is None or name.strip("/") == wanted.strip("/")]
        if len(matches) > 1 or (wanted and not matches):
            raise InputError(f"{self._path}: choose {option} from: {', '.join(names) or 'none'}")
        return matches[0] if matches else None

    def _info_for(self, image: str | None) -> str | None:
        infos = [name for name, topic in self._reader.topics.items() if topic.msgtype == INFO]
        beside = [
            name for name in infos if image and image.startswith(name.removesuffix("camera_info"))
        ]
        return max(beside, key=len, default=None)

    def _messages(self, topics: list[str | None]) -> Iterator[tuple[str, float, Any]]:
        connections = [c for c in self._reader.connections if c.topic in topics]
        try:
            for connection, time, data in self._reader.messages(connections):
                message = self._reader.deserialize(data, connection.msgtype)
                yield connection.topic, (time - self._reader.start_time) * 1e-9, message
        except Exception as error:
            raise InputError(f"the bag {self._path} is damaged: {error}") from None

    def read(self, start: int) -> Iterator[Frame]:
        """Timed by when messages were recorded, since some drivers do not stamp them."""
        framer, index = Framer(), 0
        calibrations: dict[str | None, Intrinsics | None] = {}
        colour_info, depth_info = self._info_for(self._colour), self._info_for(self._depth)
        topics = [self._colour, self._depth, self._odometry, colour_info, depth_info]
        for topic, time, message in self._messages(topics):
            try:
                if topic == self._colour:
                    if index >= start:
                        if self._odometry is None:
                            framer.odometry.add(time, Pose())
                        yield framer.frame(time, to_bgr(message), calibrations.get(colour_info))
                    index += 1
                elif topic == self._depth:
                    if index >= start:
                        intrinsics = calibrations.get(depth_info)
                        framer.add_depth(time, to_metres(message), intrinsics, CameraSettings())
                elif topic == self._odometry:
                    with suppress(ValueError):  # the frames near it get no range
                        framer.odometry.add(time, Pose.of(message.pose.pose))
                else:
                    calibrations[topic] = _intrinsics(topic, message)
            except ValueError as error:
                raise InputError(f"{self._path}, {topic}: {error}") from None


def _intrinsics(topic: str, info: Any) -> Intrinsics | None:
    try:
        return Intrinsics.calibrated(
            info.K if hasattr(info, "K") else info.k, info.width, info.height
        )
    except InputError as error:
        _say_once(f"{topic}: {error}, so a Kinect's focal length is used")
        return None


@cache
def _say_once(text: str) -> None:
    print(text, file=sys.stderr)
