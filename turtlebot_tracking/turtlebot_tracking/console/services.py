"""Selecting a target and cutting it out, for a page."""

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeAlias

from rclpy.client import Client
from rclpy.node import Node
from sensor_msgs.msg import Image

from tracking_interfaces.msg import Target
from tracking_interfaces.srv import Matte, SelectTarget
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.ros.box_messages import box_message, box_of

Selection: TypeAlias = SelectTarget.Request
# The tracker's own messages speak of pixels and ids.
REFUSALS = {
    Selection.ID: "That person is no longer in view.",
    Selection.PIXEL: "There is nobody where you tapped. To follow a thing, drag a box round it.",
    Selection.BOX: "Nothing that can be followed stands in that box.",
    Selection.CLEAR: "The tracker is not ready.",
}
# Matting's own messages are for the terminal: they quote paths and other programs' errors.
FAILURES = {
    Matte.Response.INACTIVE: "matting has not started yet",
    Matte.Response.BUSY: "matting is busy; try again",
    Matte.Response.NO_IMAGE: "there is no camera picture",
    Matte.Response.NO_TARGET: "the target is not in view",
    Matte.Response.NO_PERSON: "no person was found there",
}
OFFLINE = "the robot needs the internet once, to download a model"
SLIP = 0.25  # of the target's box; a smaller box on the target is a tap that slid


def selection_of(kind: str, numbers: list[float], image: Image) -> Selection:
    """From a person's id, or from a point or a box as shares of the picture."""
    if kind == "person":
        return Selection(mode=Selection.ID, id=int(numbers[0]))
    sides = [image.width, image.height] * 2
    pixels = [float(share * side) for share, side in zip(numbers, sides, strict=False)]
    if kind == "point":
        return Selection(mode=Selection.PIXEL, x=pixels[0], y=pixels[1])
    return Selection(mode=Selection.BOX, box=box_message(Box(*pixels)))


def is_on_target(selection: Selection, target: Target) -> bool:
    box = box_of(target.box)
    drawn = box_of(selection.box)
    tapped = selection.mode == Selection.PIXEL and box.contains(selection.x, selection.y)
    slid = selection.mode == Selection.BOX and box.contains(*drawn.centre)
    return (tapped or (slid and drawn.area < SLIP * box.area)) and target.status == Target.TRACKING


class Services:
    """A future's error is an InputError with a sentence for the operator."""

    def __init__(self, node: Node) -> None:
        self._select = node.create_client(SelectTarget, "select_target")
        self._matte = node.create_client(Matte, "matte")
        self._log = node.get_logger()

    @property
    def has_matting(self) -> bool:
        return bool(self._matte.service_is_ready())

    def select(self, selection: Selection) -> Future[None]:
        def read(reply: SelectTarget.Response) -> None:
            if not reply.success:
                raise InputError(REFUSALS[selection.mode])

        return _ask("tracker", self._select, selection, read)

    def cut_out(self) -> Future[bytes]:
        def read(reply: Matte.Response) -> bytes:
            if reply.error_code:
                self._log.warning(f"nothing was cut out: {reply.message}")
                other = OFFLINE if "download" in reply.message else "the robot's log says why"
                raise InputError(f"Nothing was cut out: {FAILURES.get(reply.error_code, other)}.")
            return bytes(reply.cutout_png)

        request = Matte.Request(tracked_target=True, return_cutout=True)
        return _ask("matting", self._matte, request, read)


def _ask(node: str, client: Client, request: Any, read: Callable[[Any], Any]) -> Future[Any]:
    if not client.service_is_ready():
        raise InputError(f"The {node} node is not running.")
    answer: Future[Any] = Future()

    def on_done(call: Any) -> None:
        with suppress(InvalidStateError):  # the page has gone
            try:
                answer.set_result(read(call.result()))
            except InputError as error:
                answer.set_exception(error)

    client.call_async(request).add_done_callback(on_done)
    return answer
