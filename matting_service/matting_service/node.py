"""The matting node. Its executor only queues work, so it always answers at once when busy."""

import math
import os
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile
from rclpy.task import Future
from sensor_msgs.msg import CompressedImage, Image

from matting_service.folder import Folder
from matting_service.options import METHODS
from matting_service.pipeline import Matter
from matting_service.requests import Answerer, conflict, is_given
from tracking_interfaces.msg import RefinedMask, Target
from tracking_interfaces.srv import Matte
from tracking_models.session import DEVICES, Compute
from tracking_util.box_messages import box_of
from tracking_util.boxes import Box
from tracking_util.commands import explained
from tracking_util.diagnostics import Report
from tracking_util.images import image_topic
from tracking_util.large import listen_to_large
from tracking_util.lifecycle import ManagedNode
from tracking_util.settings import setting
from tracking_util.spinning import run

FRESH = 1.0  # s
Response: TypeAlias = Matte.Response


@dataclass(frozen=True)
class MattingSettings:
    folder: str = setting("~/matting", "The only folder that requests read from and save to")
    method: str = setting("best", "For requests that name none", choices=METHODS)
    detector: str = setting("", "The path of your own YOLO, as ONNX; empty for DETR")
    model: str = setting("", "The path of your own MODNet-style model; empty for the stock ones")
    threads: int = setting(2, "Threads for each network", "", (1, 16))
    device: str = setting("auto", "Where the networks run", choices=DEVICES)
    compressed: bool = setting(False, "Take colour from its `compressed` topic")
    queue: int = setting(4, "Requests that may be waiting or under way; more get BUSY", "", (1, 32))


class MattingNode(ManagedNode[MattingSettings]):
    heartbeat_grace = 54.0  # a large photo on a busy laptop can keep Python's lock for long

    def __init__(self, **options: Any) -> None:
        super().__init__("matting", MattingSettings, **options)
        self._masks = self.create_publisher(RefinedMask, "target/mask", 1)
        # Niceness belongs to a thread, and is inherited by those that it starts.
        self._worker = ThreadPoolExecutor(1, "matting", initializer=lambda: os.nice(10) and None)
        self._waiting: set[Future] = set()
        self._streaming = False
        self.create_service(
            Matte,
            "matte",
            self._on_request,
            qos_profile=QoSProfile(depth=200),  # a request that DDS drops is never answered
            callback_group=ReentrantCallbackGroup(),
        )

    def load(self) -> None:
        self._answerer = self._worker.submit(self._make_answerer).result()

    def _make_answerer(self) -> Answerer:
        settings = self.settings
        detector, model = (
            Path(p).expanduser() if p else None for p in (settings.detector, settings.model)
        )
        if not settings.folder.strip():
            raise ValueError("parameter folder is empty; name a folder")
        matter = Matter(Compute(settings.threads, settings.device), detector=detector, model=model)
        matter.load()
        return Answerer(matter, Folder(Path(settings.folder)), settings.method)

    def unload(self) -> None:
        del self._answerer

    def connect(self) -> None:
        self._frames: deque[Image | CompressedImage] = deque(maxlen=8)
        self._target, self._frame_at, self._target_at = Target(), -math.inf, -math.inf
        listen_to_large(
            self, *image_topic("color", compressed=self.settings.compressed), self._on_frame
        )
        self.listen(Target, "target", self._on_target)

    def halt(self) -> None:
        for answer in list(self._waiting):
            self._deliver(
                answer, Response(error_code=Response.INACTIVE, message="matting was deactivated")
            )

    def report(self) -> Report:
        values = {"requests": str(len(self._waiting)), "provider": self._answerer.matter.provider}
        return Report("busy" if self._waiting else "ready", values=values)

    def _on_frame(self, image: Image) -> None:
        self._frames.append(image)
        self._frame_at = self.now()

    def _tracked(self) -> tuple[Image, Box] | None:
        """The target's box, with the frame that it was found in."""
        if self._target.status != Target.TRACKING or self.now() - self._target_at > FRESH:
            return None
        same = [image for image in self._frames if image.header.stamp == self._target.header.stamp]
        return ((same or self._frames)[-1], box_of(self._target.box)) if self._frames else None

    def _on_target(self, target: Target) -> None:
        self._target, self._target_at = target, self.now()
        idle = not (self._streaming or self._waiting)
        if idle and self._masks.get_subscription_count() and (tracked := self._tracked()):
            self._streaming = True
            self._worker.submit(self._stream, self._answerer, *tracked)

    def _stream(self, answerer: Answerer, image: Image, box: Box) -> None:
        try:
            mask = answerer.target_mask(image, box)
            if self.active:
                self._masks.publish(mask)
        except ValueError as error:
            self.get_logger().warning(f"no mask of the target: {error}", throttle_duration_sec=5)
        except Exception:  # nobody reads the worker's result
            self.get_logger().error(traceback.format_exc(), throttle_duration_sec=5)
        finally:
            self._streaming = False

    async def _on_request(self, request: Matte.Request, _: Response) -> Response:
        if not self.active:
            return Response(error_code=Response.INACTIVE, message=self.inactive_reason)
        if problem := conflict(request):
            return Response(error_code=Response.BAD_REQUEST, message=problem)
        if len(self._waiting) >= self.settings.queue:
            message = f"{len(self._waiting)} requests are already waiting; try again"
            return Response(error_code=Response.BUSY, message=message)
        image, box = request.image, box_of(request.box) if any(box_of(request.box)) else None
        if not (request.path or is_given(image)):
            if self.now() - self._frame_at > FRESH:
                message = "no colour images are arriving from the camera; give a path or an image"
                return Response(error_code=Response.NO_IMAGE, message=message)
            image = self._frames[-1]
        if request.tracked_target:
            if (tracked := self._tracked()) is None:
                return Response(error_code=Response.NO_TARGET, message="no target is being tracked")
            image, box = tracked
        answer, answerer = Future(), self._answerer
        self._waiting.add(answer)
        self._worker.submit(self._work, answer, lambda: answerer.answer(request, image, box))
        return await answer

    def _work(self, answer: Future, compute: Callable[[], Response]) -> None:
        if answer not in self._waiting:
            return
        try:
            response = compute()
        except ValueError as error:
            response = Response(error_code=Response.BAD_REQUEST, message=str(error))
        except Exception as error:  # the caller must get an answer whatever went wrong
            self.get_logger().error(traceback.format_exc())
            response = Response(error_code=Response.FAILED, message=explained(error) or repr(error))
        self._deliver(answer, response)

    def _deliver(self, answer: Future, response: Response) -> None:
        try:
            self._waiting.remove(answer)
        except KeyError:  # deactivation got there first
            return
        answer.set_result(response)
        self.executor.wake()


def main() -> None:
    run(MattingNode)


if __name__ == "__main__":
    main()
