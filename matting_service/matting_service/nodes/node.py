"""The matting node. Its executor only queues work, so it always answers at once when busy."""

import gc
import os
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile
from rclpy.task import Future

from matting_service.nodes.camera import Camera, View
from matting_service.nodes.folder import Folder
from matting_service.nodes.requests import conflict, given_box, is_given
from matting_service.nodes.settings import MattingSettings
from tracking_interfaces.msg import RefinedMask, Target
from tracking_interfaces.srv import Matte
from tracking_models.catalogue import DownloadError
from tracking_util.commands import explained
from tracking_util.memory import release_freed_memory
from tracking_util.ros.diagnostics import Report
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.spinning import run

if TYPE_CHECKING:
    from matting_service.nodes.answers import Answerer

RETRY = 30.0  # s after a failed download, before the stream tries again
Response: TypeAlias = Matte.Response


class MattingNode(ManagedNode[MattingSettings]):
    heartbeat_grace = 54.0  # a large photo on a busy laptop can keep Python's lock for long

    def __init__(self, **options: Any) -> None:
        super().__init__("matting", MattingSettings, **options)
        self._masks = self.create_publisher(RefinedMask, "target/mask", 1)
        # Niceness belongs to a thread, and is inherited by those that it starts.
        self._worker = ThreadPoolExecutor(1, "matting", initializer=lambda: os.nice(10) and None)
        self._waiting: set[Future] = set()
        self._answerer: Answerer | None = None  # only the worker sets it
        self._streaming = False
        self._used_at = self._stream_from = 0.0
        self.create_service(
            Matte,
            "matte",
            self._on_request,
            qos_profile=QoSProfile(depth=200),  # a request that DDS drops is never answered
            callback_group=ReentrantCallbackGroup(),
        )

    def load(self) -> None:
        """No stock model is loaded or downloaded until it is needed."""
        if not self.settings.folder.strip():
            raise ValueError("parameter folder is empty; name a folder")
        self._folder = Folder(Path(self.settings.folder))
        if self.settings.has_own_models:  # a wrong file is reported now
            self._worker.submit(self._loaded).result()

    def _loaded(self) -> "Answerer":
        from matting_service.nodes.answers import Answerer  # its libraries take memory too

        self._used_at = time.monotonic()
        self._answerer = self._answerer or Answerer(self.settings, self._folder)
        return self._answerer

    def _free(self) -> None:
        self._answerer = None
        gc.collect()
        release_freed_memory()

    def unload(self) -> None:
        self._worker.submit(self._free)

    def connect(self) -> None:
        self._camera = Camera(self, compressed=self.settings.camera.compressed)
        self.listen(Target, "target", self._on_target)
        self.every(1.0, self._rest)

    def _rest(self) -> None:
        if not (self._waiting or self._streaming):
            self._camera.watch_people(False)
            if self._answerer and time.monotonic() - self._used_at > self.settings.unload_after:
                self._worker.submit(self._free)

    def halt(self) -> None:
        for answer in list(self._waiting):
            self._deliver(
                answer, Response(error_code=Response.INACTIVE, message="matting was deactivated")
            )

    def report(self) -> Report:
        values = {
            "requests": str(len(self._waiting)),
            "models": "loaded" if self._answerer else "not loaded",
        }
        if answerer := self._answerer:
            values["provider"] = answerer.provider
        return Report("busy" if self._waiting else "ready", values=values)

    def _on_target(self, target: Target) -> None:
        self._camera.on_target(target)
        is_idle = not (self._streaming or self._waiting) and time.monotonic() > self._stream_from
        if is_idle and self._masks.get_subscription_count():
            self._camera.open("color", "depth")
            if view := self._camera.target_now():
                self._streaming = True
                self._worker.submit(self._stream, view)

    def _stream(self, view: View) -> None:
        try:
            mask = self._loaded().target_mask(view)
            if self.active:
                self._masks.publish(mask)
        except ValueError as error:
            self._stream_from = time.monotonic() + RETRY * isinstance(error, DownloadError)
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
        answer = Future()
        self._waiting.add(answer)
        self._worker.submit(
            self._work, answer, partial(self._answer, request, self._viewer(request))
        )
        return await answer

    def _viewer(self, request: Matte.Request) -> Callable[[], View | None] | None:
        """What takes the request's view from the camera. None if it has its own picture."""
        if request.path or is_given(request.image):
            return None
        self._camera.open("color", *["depth"] * request.tracked_target)
        if request.tracked_target:
            return self._camera.target
        if given_box(request):
            return self._camera.latest
        self._camera.watch_people(True)
        return self._camera.everyone

    def _answer(self, request: Matte.Request, viewer: Callable[[], View | None] | None) -> Response:
        if viewer and not self._camera.has_images():
            message = "no colour images are arriving from the camera; give a path or an image"
            return Response(error_code=Response.NO_IMAGE, message=message)
        if not (view := viewer() if viewer else View(request.image)):
            return Response(error_code=Response.NO_TARGET, message="no target is being tracked")
        return self._loaded().answer(request, view)

    def _work(self, answer: Future, compute: Callable[[], Response]) -> None:
        if answer not in self._waiting:
            return
        try:
            response = compute()
        except (DownloadError, OSError) as error:
            response = Response(error_code=Response.FAILED, message=explained(error))
        except ValueError as error:
            response = Response(error_code=Response.BAD_REQUEST, message=str(error))
        except Exception as error:  # the caller must get an answer whatever went wrong
            self.get_logger().error(traceback.format_exc())
            response = Response(error_code=Response.FAILED, message=explained(error) or repr(error))
        self._used_at = time.monotonic()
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
