"""The tracker node: colour, depth and odometry in, `target` out."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import cv2
from std_msgs.msg import Header

from tracking_interfaces.srv import SelectTarget
from tracking_models.session import DEVICES, Compute
from tracking_util.arrays import Array, Depth
from tracking_util.box_messages import box_message, box_of
from tracking_util.boxes import Box
from tracking_util.diagnostics import Report, Throughput
from tracking_util.errors import InputError
from tracking_util.lifecycle import ManagedNode
from tracking_util.settings import setting
from tracking_util.spinning import run
from tracking_util.stamps import ClockSettings
from turtlebot_tracking.nodes.mountings import Mountings
from turtlebot_tracking.nodes.people_publisher import PeoplePublisher
from turtlebot_tracking.nodes.streams import CameraStream, OdometryStream
from turtlebot_tracking.nodes.target_outputs import TargetOutputs
from turtlebot_tracking.sensing.camera import TF_FRAME, CameraSettings
from turtlebot_tracking.tracking import selection
from turtlebot_tracking.tracking.alone import Alone
from turtlebot_tracking.tracking.frames import KEPT_DEPTH, Detections, Frame, Framer
from turtlebot_tracking.tracking.long_term import LongTerm
from turtlebot_tracking.tracking.models import load_finder, load_tracker
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import Estimate, Status
from turtlebot_tracking.tracking.worker import Worker

FRESH = 1.0  # s for which an image can be selected in
DEPTH_SILENCE = 0.25  # s, after which colour is tracked without depth
Request: TypeAlias = SelectTarget.Request


@dataclass(frozen=True)
class TrackerSettings:
    model: str = setting("compact", "compact, classic, or the path of an ONNX file")
    long_term: bool = setting(True, "Check the target's identity, and find it again once lost")
    k1: float = setting(2.0, "The classic GOTURN's context factor", "", (1, 4))
    k2: float = setting(2.0, "The classic GOTURN's search factor", "", (1, 4))
    threads: int = setting(1, "Threads for each network", "", (1, 16))
    device: str = setting("auto", "Where the networks run", choices=DEVICES)
    detector_delay: float = setting(
        0.0,
        "For lockstep simulation: detections arrive this late; 0 runs them in a thread",
        "s",
        (0, 2),
    )
    tf_frame: str = setting("", TF_FRAME)
    people: PeopleSettings = field(default_factory=PeopleSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    clock: ClockSettings = field(default_factory=ClockSettings)


class TrackerNode(ManagedNode[TrackerSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("tracker", TrackerSettings, **options)
        self._outputs = TargetOutputs(self)
        self._selection = 0
        self.create_service(SelectTarget, "select_target", self._on_select)

    def load(self) -> None:
        cv2.setNumThreads(1)  # its pool costs more than it saves on crops this small
        settings = self.settings
        compute = Compute(settings.threads, settings.device)
        self._goturn = load_tracker(settings.model, compute, k1=settings.k1, k2=settings.k2)
        self._finder = load_finder(settings.people, compute)

    def unload(self) -> None:
        del self._goturn, self._finder

    def connect(self) -> None:
        self._worker = Worker[Detections](self.settings.detector_delay or None)
        self._people = PeoplePublisher(self, self._finder)
        self._framer, self._mountings = Framer(), Mountings(self)
        self._unpaired: deque[tuple[float, Array, Header]] = deque(maxlen=KEPT_DEPTH)
        self._tracker: LongTerm | Alone | None = None
        self._frame: Frame | None = None
        self._estimate, self._throughput = Estimate(Status.NO_TARGET), Throughput()
        self._poses = OdometryStream(self, self._framer.odometry.add)
        self._depth = CameraStream(self, "depth", self._on_depth)
        self._colour = CameraStream(self, "color", self._on_colour)

    def halt(self) -> None:
        self._worker.close()
        self._people.close()
        self._tracker = self._frame = None

    def report(self) -> Report:
        problem = self._colour.problem or self._depth.problem or self._poses.problem
        if not (self._frame and abs(self.now() - self._frame.time) < FRESH):
            problem = problem or "no colour images are arriving"
        elif not self._frame.surroundings:
            problem = problem or "no depth or no odometry to go with the colour images"
        problem = problem or self._colour.warning or self._depth.warning
        values = {"provider": self._goturn.provider, **self._throughput.values(self.now())}
        return Report(problem or self._estimate.status.word, not problem, values)

    def _on_depth(self, time: float, depth: Depth, header: Header) -> None:
        camera = self._mountings.camera(self.settings.camera, header.frame_id)
        self._framer.add_depth(time, depth, self._depth.intrinsics, camera)
        self._track_newest(self._framer.has_depth_for)

    def _on_colour(self, time: float, image: Array, header: Header) -> None:
        self._unpaired.append((time, image, header))
        # Depth is larger than colour, so on a slow link it comes later, and is worth waiting for.
        coming = abs(self.now() - self._depth.arrived) < DEPTH_SILENCE
        self._track_newest(self._framer.has_depth_for if coming else lambda _: True)

    def _track_newest(self, is_ready: Callable[[float], bool]) -> None:
        newest = None
        while self._unpaired and is_ready(self._unpaired[0][0]):
            newest = self._unpaired.popleft()
        if newest:
            self._track(*newest)

    def _track(self, time: float, image: Array, header: Header) -> None:
        if self._frame and self._frame.image.shape != image.shape:
            self._tracker = None  # its box means nothing at another resolution
        self._frame = frame = self._framer.frame(time, image, self._colour.intrinsics)
        self._estimate = (
            self._tracker.update(frame) if self._tracker else Estimate(Status.NO_TARGET)
        )
        self._outputs.publish(frame, self._estimate, self._selection, header, self._poses.frame)
        self._people.look(frame, header)
        self._throughput.record(self.now(), self.now() - time)

    def _on_select(self, request: Request, _: SelectTarget.Response) -> SelectTarget.Response:
        if not self.active:
            return SelectTarget.Response(success=False, message=self.inactive_reason)
        if request.mode == Request.CLEAR:
            self._tracker, self._selection = None, self._selection + 1
            return SelectTarget.Response(success=True, message="cleared")
        frame = self._frame
        try:
            if frame is None or abs(self.now() - frame.time) > FRESH:
                raise InputError(self._colour.problem or "no colour images are arriving")
            box, is_person = self._choose(request, frame)
        except InputError as error:
            return SelectTarget.Response(success=False, message=str(error))
        if self.settings.long_term:
            parts = self._goturn, self._finder, self._worker
            self._tracker = LongTerm(*parts, frame, box, is_person=is_person)
        else:
            self._tracker = Alone(self._goturn, frame, box)
        self._selection += 1
        message = f"selected the {'person' if is_person else 'box'} at {Box(*map(round, box))}"
        return SelectTarget.Response(success=True, message=message, box=box_message(box))

    def _choose(self, request: Request, frame: Frame) -> tuple[Box, bool]:
        """The box, and whether it is known to be a person's."""
        box, x, y, mode = box_of(request.box), request.x, request.y, request.mode
        if mode > Request.CLEAR:
            raise InputError(
                f"mode is {mode}; choose 0 (nearest person), 1 (box), 2 (pixel) or 3 (clear)"
            )
        if mode == Request.BOX or (mode != Request.PIXEL and any(box)):
            return box.checked(frame.image.shape), False
        found = self._finder.find(frame)
        if mode != Request.PIXEL and not (x or y):
            return selection.nearest(frame, self._finder.sure_of(found)).box, True
        height, width = frame.image.shape[:2]
        if not Box(0, 0, width, height).contains(x, y):
            raise InputError(f"pixel {x:g},{y:g} is outside the {width}x{height} image")
        if person := selection.at_pixel(found.people, x, y):
            return person.box, True
        if thing := frame.surroundings and frame.surroundings.thing_at(x, y):
            return thing.checked(frame.image.shape), False
        raise InputError(f"no person or separate object is at pixel {x:g},{y:g}; select by box")


def main() -> None:
    run(TrackerNode)
