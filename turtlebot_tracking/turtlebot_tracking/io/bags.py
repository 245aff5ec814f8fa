"""Frames from ROS 1 and ROS 2 bags, with their depth and odometry."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from tracking_util.errors import InputError
from tracking_util.pose import Pose
from tracking_util.ros.pixels import DEPTH, encoding_of, to_bgr, to_metres
from tracking_util.settings import SettingError
from turtlebot_tracking.io.bag_readers import open_bag
from turtlebot_tracking.io.camera_place import (
    camera_of,
    height_above_floor,
    origin_in,
    profile_parameters,
)
from turtlebot_tracking.io.footage import Footage, Unreadable
from turtlebot_tracking.io.scan_bags import ScanBag, odometry_topic
from turtlebot_tracking.sensing.camera import CameraSettings, Intrinsics
from turtlebot_tracking.tracking.frames import Frame, Framer

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO = "sensor_msgs/msg/CameraInfo"
FLOOR_SAMPLES = (0, 150, 30)  # the depth images in which the floor is looked for


class Bag(Footage):
    def __init__(
        self, path: Path, colour: str | None, depth: str | None, profile: str | None
    ) -> None:
        self._bag, self.name = open_bag(path), str(path)
        is_depth = {name: encoding_of(self._first(name)) in DEPTH for name in self._named(*IMAGES)}
        images = [name for name in is_depth if not is_depth[name]]
        cameras = [name for name in images if not name.endswith("target/image")]
        chosen = self._choose("--colour-topic", colour, images if colour else cameras)
        if chosen is None:
            raise InputError(f"the bag {path} has no colour images")
        self._colour = chosen
        self._depth = self._choose("--depth-topic", depth, [n for n in is_depth if is_depth[n]])
        self._odometry = odometry_topic(self._bag)
        self.scans: ScanBag | None = None  # to go with the frames
        self.length, self.has_depth = self._bag.topics[chosen].messages, self._depth is not None
        if self.length > 1 and self._bag.duration:
            self.rate = min(max(self.length / self._bag.duration, 1.0), 120.0)
        given = profile_parameters(profile) if profile else None
        try:
            self._camera = (
                self._find_camera(self._depth, given) if self._depth else CameraSettings()
            )
        except (SettingError, ValueError) as error:
            raise InputError(f"{path}: {error}") from None

    def _named(self, *kinds: str) -> list[str]:
        return [name for name, topic in self._bag.topics.items() if topic.kind in kinds]

    def _first(self, topic: str) -> Any:
        for _, _, message in self._bag.decoded([topic]):
            return message
        raise InputError(f"the bag {self.name} is damaged before the first message on {topic}")

    def _choose(self, option: str, wanted: str | None, names: list[str]) -> str | None:
        matches = [name for name in names if wanted is None or name.strip("/") == wanted.strip("/")]
        if len(matches) > 1 or (wanted and not matches):
            raise InputError(f"{self.name}: choose {option} from: {', '.join(names) or 'none'}")
        return matches[0] if matches else None

    def _info_for(self, image: str | None) -> str | None:
        infos = self._named(INFO)
        beside = [n for n in infos if image and image.startswith(n.removesuffix("camera_info"))]
        return max(beside, key=len, default=None)

    def _find_camera(self, depth: str, profile: dict[str, Any] | None) -> CameraSettings:
        """From a profile, or else from the recorded parameters, TF or the floor."""
        recorded = self._bag.parameters
        values = (
            recorded.get("tracker", {}) if profile is None and recorded is not None else profile
        )
        camera, base = camera_of(values or {}), (values or {}).get("tf_frame")
        if values is not None and not base:
            return camera
        frame, transforms = self._first(depth).header.frame_id, self._static_transforms()
        if (origin := origin_in(base or "base_footprint", frame, transforms)) is not None:
            x, y, height = origin.tolist()
            return replace(camera, x=x, y=y - camera.depth_left, height=height)
        if base:
            raise InputError(f"it has no static transform from {base!r} to {frame!r}")
        if (origin := origin_in("base_link", frame, transforms)) is not None:
            camera = replace(camera, x=float(origin[0]), y=float(origin[1]))
        return self._above_floor(depth, camera)

    def _static_transforms(self) -> list[Any]:
        names = [name for name in self._bag.topics if name.endswith("/tf_static")]
        count = sum(self._bag.topics[name].messages for name in names)
        messages = islice(self._bag.decoded(names), count)
        return [transform for _, _, message in messages for transform in message.transforms]

    def _above_floor(self, depth: str, camera: CameraSettings) -> CameraSettings:
        info = self._info_for(depth)
        intrinsics = _intrinsics(info, self._first(info)) if info else None
        images = (to_metres(m) for _, _, m in islice(self._bag.decoded([depth]), *FLOOR_SAMPLES))
        heights = [h for image in images if (h := height_above_floor(image, intrinsics, camera))]
        if heights:
            camera = replace(camera, height=float(np.median(heights)))
        basis = "as the floor in its depth images shows" if heights else "as on a TurtleBot 2"
        _say_once(
            f"the bag does not say where its camera is, so it is taken to be {camera.height:.2f} m "
            f"high, {basis}; --profile gives its true place"
        )
        return camera

    def read(self, start: int) -> Iterator[Frame | Unreadable]:
        """Timed by when messages were recorded, since some drivers do not stamp them."""
        framer, index, began = Framer(), 0, None
        calibrations: dict[str | None, Intrinsics | None] = {}
        colour_info, depth_info = self._info_for(self._colour), self._info_for(self._depth)
        topics = {self._colour, self._depth, self._odometry, colour_info, depth_info}
        scans = self.scans.read() if self.scans else iter(())
        coming = next(scans, None)
        for topic, stamp, message in self._bag.decoded(set(filter(None, topics))):
            began = stamp if began is None else began
            time = (stamp - began) * 1e-9
            if topic == self._colour:
                due = []
                while coming and coming[0] <= stamp:
                    due.append(coming[1]._replace(time=(coming[0] - began) * 1e-9))
                    coming = next(scans, None)
                if index >= start:
                    frame = self._frame(framer, time, message, calibrations.get(colour_info))
                    yield replace(frame, scans=tuple(due)) if isinstance(frame, Frame) else frame
                index += 1
            elif topic == self._depth:
                if index >= start:
                    self._add_depth(framer, time, message, calibrations.get(depth_info))
            elif topic == self._odometry:
                with suppress(ValueError):  # the frames near it get no range
                    framer.odometry.add(time, Pose.of(message.pose.pose))
            else:
                calibrations[topic] = _intrinsics(topic, message)
        self.warning = self._bag.warning

    def _frame(
        self, framer: Framer, time: float, message: Any, intrinsics: Intrinsics | None
    ) -> Frame | Unreadable:
        if self._odometry is None:
            framer.odometry.add(time, Pose())
        try:
            return framer.frame(time, to_bgr(message), intrinsics)
        except ValueError as error:
            return Unreadable(f"{self._colour}: {error}")

    def _add_depth(
        self, framer: Framer, time: float, message: Any, intrinsics: Intrinsics | None
    ) -> None:
        try:
            framer.add_depth(time, to_metres(message), intrinsics, self._camera)
        except ValueError as error:
            _say_once(f"{self._depth}: {error}, so the frames near it get no range")


def _intrinsics(topic: str, info: Any) -> Intrinsics | None:
    try:
        return Intrinsics.calibrated(
            info.K if hasattr(info, "K") else info.k, info.width, info.height
        )
    except InputError as error:
        _say_once(f"{topic}: {error}, so camera.focal_length is used")
        return None


@cache
def _say_once(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
