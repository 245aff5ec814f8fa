"""The robot's frames, with what the tracker saw in them. Topics are subscribed to at first need."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from sensor_msgs.msg import Image

from tracking_interfaces.msg import People, Target
from tracking_util.boxes import Box
from tracking_util.ros.box_messages import box_of
from tracking_util.ros.images import image_topic
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.shared_topics import listen_to_images

T = TypeVar("T")
FRESH = 1.0  # s
TOGETHER = 0.07  # s between a colour image and a depth image that belongs to it
CONNECTING, DETECTING = 4.0, 2.0  # s to wait for a topic's first message, and for people


class View(NamedTuple):
    image: Image
    boxes: list[Box] | None = None  # None where the people have yet to be detected
    depth: Image | None = None
    selection: int = 0


def seconds(message: Any) -> float:
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def _wait_for(find: Callable[[], T], limit: float) -> T:
    """On the worker, while the executor goes on receiving."""
    deadline = time.monotonic() + limit
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return found


class Camera:
    """`open` and `watch_people` belong on the executor's thread; the views may be taken on any."""

    def __init__(self, node: ManagedNode[Any], *, compressed: bool) -> None:
        self._node, self._compressed = node, compressed
        self._frames: dict[str, deque[Image]] = {}
        self._received_at: dict[str, float] = {}
        self._target, self._people = Target(), deque[People](maxlen=1)
        self._people_subscription: Any = None
        node.at_deactivation(lambda: self.watch_people(False))

    def open(self, *kinds: str) -> None:
        """Until deactivation, because subscribing anew to a running image topic can hang."""
        for kind in kinds:
            if kind not in self._frames:
                frames = self._frames[kind] = deque(maxlen=8)

                def keep(image: Image, kind: str = kind, frames: deque[Image] = frames) -> None:
                    frames.append(image)
                    self._received_at[kind] = self._node.now()

                listen_to_images(self._node, *image_topic(kind, compressed=self._compressed), keep)

    def watch_people(self, wanted: bool) -> None:
        """Only while needed, since the tracker works harder while anyone listens."""
        if wanted and not self._people_subscription:
            self._people.clear()
            self._people_subscription = self._node.create_subscription(
                People, "people", lambda people: self._people.append(people), 1
            )
        elif self._people_subscription and not wanted:
            self._node.destroy_subscription(self._people_subscription)
            self._people_subscription = None

    def on_target(self, target: Target) -> None:
        self._target, self._received_at["target"] = target, self._node.now()

    def _is_fresh(self, kind: str) -> bool:
        return self._node.now() - self._received_at.get(kind, -math.inf) <= FRESH

    @property
    def is_tracking(self) -> bool:
        return self._is_fresh("target") and self._target.status == Target.TRACKING

    def has_images(self) -> bool:
        return _wait_for(lambda: self._is_fresh("color"), CONNECTING)

    def _nearest(self, kind: str, message: Any) -> Image:
        frames = reversed(self._frames[kind].copy())  # the newest, from a camera with no stamps
        return min(frames, key=lambda frame: abs(seconds(frame) - seconds(message)))

    def _depth_for(self, image: Image) -> Image | None:
        """Only depth that is registered to the colour image, as its frame tells."""
        if not self._is_fresh("depth"):
            return None
        depth = self._nearest("depth", image)
        is_registered = depth.header.frame_id == image.header.frame_id
        return depth if is_registered and abs(seconds(depth) - seconds(image)) < TOGETHER else None

    def target_now(self) -> View | None:
        """The target's box, with the frame that it was found in."""
        target = self._target
        if (
            not (self._is_fresh("color") and self._is_fresh("target"))
            or target.status != Target.TRACKING
        ):
            return None
        image = self._nearest("color", target)
        return View(image, [box_of(target.box)], self._depth_for(image), target.selection)

    def target(self) -> View | None:
        """The same, but just after subscribing it waits for the frame and its depth."""

        def is_complete() -> bool:
            view = self.target_now()
            return not view or bool(view.depth and seconds(view.image) == seconds(self._target))

        _wait_for(is_complete, FRESH)
        return self.target_now()

    def latest(self) -> View:
        return View(self._frames["color"][-1])

    def everyone(self) -> View:
        """Whoever the tracker sees. Without a tracker, the latest frame."""
        if not self._is_fresh("target"):
            return self.latest()
        _wait_for(lambda: self._people and self._people[-1].boxes, DETECTING)
        if not self._people:
            return self.latest()
        people = self._people[-1]
        boxes, target = list(map(box_of, people.boxes)), box_of(self._target.box)
        if self.is_tracking and all(box.overlap(target) < 0.3 for box in boxes):
            boxes.append(target)
        return View(self._nearest("color", people), boxes)
