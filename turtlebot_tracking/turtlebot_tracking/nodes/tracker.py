"""The tracker node: colour, depth, odometry and a laser in, `target` and `people` out."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any, TypeAlias

import cv2
from std_msgs.msg import Header

from tracking_interfaces.srv import SelectTarget
from tracking_util.arrays import Array, Depth
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.memory import release_freed_memory
from tracking_util.plugins import HUNG, PluginError, longest_call
from tracking_util.ros.box_messages import box_message, box_of
from tracking_util.ros.clock import stamp_at
from tracking_util.ros.diagnostics import Report, Throughput
from tracking_util.ros.introspection import recordable
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.spinning import run
from turtlebot_tracking.nodes.mountings import Mountings
from turtlebot_tracking.nodes.people_publisher import PeoplePublisher
from turtlebot_tracking.nodes.streams import CameraStream, PolledOdometry, ScanStream
from turtlebot_tracking.nodes.target_outputs import TargetOutputs
from turtlebot_tracking.nodes.tracker_settings import TrackerSettings
from turtlebot_tracking.sensing.empty_box import is_empty
from turtlebot_tracking.tracking.frames import KEPT_DEPTH, Frame, Framer
from turtlebot_tracking.tracking.pipeline import Pipeline
from turtlebot_tracking.tracking.states import Estimate, Status

FRAME_TIMEOUT = 1.0  # s for which an image can be selected in
DEPTH_SILENCE = 0.25  # s, after which colour is tracked without depth
ODOMETRY_POLL = 0.25  # s
Request: TypeAlias = SelectTarget.Request


class TrackerNode(ManagedNode[TrackerSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("tracker", TrackerSettings, **options)
        self._outputs, self._people = TargetOutputs(self), PeoplePublisher(self)
        self._selection = 0
        recordable(self, self.create_service(SelectTarget, "select_target", self._on_select))

    def load(self) -> None:
        cv2.setNumThreads(1)  # its pool costs more than it saves on crops this small
        delay, limit = self.settings.detector_delay, self.settings.time_limit
        # In lockstep a busy machine must not change the result.
        limit = max(limit, HUNG) if delay else limit
        self._pipeline = Pipeline(self.settings, delay=delay or None, time_limit=limit)
        release_freed_memory()

    def unload(self) -> None:
        self._pipeline.close()
        del self._pipeline

    def connect(self) -> None:
        self._framer, self._mountings = Framer(), Mountings(self)
        self._unpaired: deque[tuple[float, Array, Header]] = deque(maxlen=KEPT_DEPTH)
        self._plugin_failure, self._first_colour_at = "", math.inf
        self._frame: Frame | None = None
        self._estimate, self._throughput = Estimate(Status.NO_TARGET), Throughput()
        self._poses = PolledOdometry(self, self._framer.odometry.add)
        self.every(ODOMETRY_POLL, self._poses.poll)  # or it would grow old while no images come
        self._depth = CameraStream(self, "depth", self._on_depth)
        self._colour = CameraStream(self, "color", self._on_colour)
        if self.settings.scan.enabled:  # the guard reports its faults
            self._scan = ScanStream(self, self._mountings, self._framer.add_scan)

    def halt(self) -> None:
        self._pipeline.forget()
        self._frame = None

    def retune(self, settings: TrackerSettings) -> None:
        self._pipeline.retune(settings)

    def is_hung(self) -> bool:
        return longest_call() > max(self.settings.time_limit, HUNG)

    def report(self) -> Report:
        problem = self._colour.problem or self._depth.problem or self._poses.problem
        if not (self._frame and abs(self.now() - self._frame.time) < FRAME_TIMEOUT):
            problem = problem or "no colour images are arriving"
        elif not self._frame.surroundings:
            problem = problem or "no depth or no odometry to go with the colour images"
        problem = self._plugin_failure or problem or self._colour.warning or self._depth.warning
        values = {"provider": self._pipeline.provider, **self._throughput.values(self.now())}
        return Report(problem or self._estimate.status.word, not problem, values)

    def _on_depth(self, time: float, depth: Depth, header: Header) -> None:
        camera = self._mountings.camera(self.settings.camera, header.frame_id)
        self._framer.add_depth(time, depth, self._depth.intrinsics, camera)
        self._track_newest(self._framer.has_depth_for)

    def _on_colour(self, time: float, image: Array, header: Header) -> None:
        self._unpaired.append((time, image, header))
        self._first_colour_at = min(self._first_colour_at, self.now())
        # Depth is larger than colour, so it comes later and is worth waiting for, at first too.
        coming = abs(self.now() - max(self._depth.arrived, self._first_colour_at)) < DEPTH_SILENCE
        self._track_newest(self._framer.has_depth_for if coming else lambda _: True)

    def _track_newest(self, is_ready: Callable[[float], bool]) -> None:
        newest = None
        while self._unpaired and is_ready(self._unpaired[0][0]):
            newest = self._unpaired.popleft()
        if newest:
            self._track(*newest)

    def _track(self, time: float, image: Array, header: Header) -> None:
        self._poses.poll()
        if self._frame and self._frame.image.shape != image.shape:
            self._pipeline.forget()  # its boxes mean nothing at another resolution
        self._frame = frame = self._framer.frame(time, image, self._colour.intrinsics)
        everyone = self._people.is_wanted
        try:
            self._estimate = self._pipeline.update(frame, everyone=everyone)
        except PluginError as error:
            self._estimate = Estimate(Status.NO_TARGET)
            self._blame(error)
        # On our own clock: Nav2 ignores goals that have no stamp, or one from another clock.
        stamp = stamp_at(self.get_clock().now().nanoseconds * 1e-9 - (self.now() - time))
        in_odometry = Header(stamp=stamp, frame_id=self._poses.frame)
        if everyone:  # first, so that whoever answers the target knows who else is there
            self._people.publish(self._pipeline.people, header, in_odometry)
        self._outputs.publish(frame, self._estimate, self._selection, header, in_odometry)
        self._throughput.record(self.now(), self.now() - time)

    def _blame(self, error: PluginError) -> None:
        """It stays in the diagnostics until a selection succeeds."""
        if not self._plugin_failure:
            self._plugin_failure = str(error)
            self.get_logger().error(f"{error}; there is no target until you select one")

    def _on_select(self, request: Request, _: SelectTarget.Response) -> SelectTarget.Response:
        if not self.active:
            return SelectTarget.Response(success=False, message=self.inactive_reason)
        if request.mode == Request.CLEAR:
            self._pipeline.clear()
            self._selection += 1
            return SelectTarget.Response(success=True, message="cleared")
        frame = self._frame
        try:
            if frame is None or abs(self.now() - frame.time) > FRAME_TIMEOUT:
                raise InputError(self._colour.problem or "no colour images are arriving")
            box = self._select(request, frame)
        except InputError as error:
            if isinstance(error, PluginError):
                self._blame(error)
            return SelectTarget.Response(success=False, message=str(error))
        self._selection, self._plugin_failure = self._selection + 1, ""
        kind = "person" if self._pipeline.is_person else "box"
        message = f"selected the {kind} at {Box(*map(round, box))}"
        return SelectTarget.Response(success=True, message=message, box=box_message(box))

    def _select(self, request: Request, frame: Frame) -> Box:
        """With no mode, whichever field is filled in decides."""
        box, mode = box_of(request.box), request.mode
        if mode == Request.BOX or (not mode and any(box)):
            box, around = box.checked(frame.image.shape), frame.surroundings
            if around and is_empty(box, around.shape, around.intrinsics, around.view):
                raise InputError("nothing stands in that box: it shows only floor or wall")
            return self._pipeline.select_box(frame, box)
        if mode == Request.PIXEL or (not mode and (request.x or request.y)):
            return self._pipeline.select_pixel(frame, request.x, request.y)
        if mode == Request.ID or (not mode and request.id):
            return self._pipeline.select_id(frame, request.id)
        if mode == Request.NEAREST_PERSON:
            return self._pipeline.select_nearest(frame)
        raise InputError(
            f"mode is {mode}; choose 0 (nearest person), 1 (box), 2 (pixel), 3 (clear) or 4 (id)"
        )


def main() -> None:
    run(TrackerNode)
