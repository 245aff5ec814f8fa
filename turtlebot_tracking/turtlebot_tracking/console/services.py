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
from tracking_util.box_messages import box_message, box_of
from tracking_util.boxes import Box
from tracking_util.errors import InputError

Selection: TypeAlias = SelectTarget.Request
# The tracker's own messages speak of pixels and ids.
REFUSALS = {
    Selection.ID: "That person is no longer in view.",
    Selection.PIXEL: "There is nobody where you tapped. To follow a thing, drag a box round it.",
    Selection.BOX: "That box cannot be tracked. Drag a larger one.",
}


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
    tapped = selection.mode == Selection.PIXEL and box.contains(selection.x, selection.y)
    return tapped and target.status == Target.TRACKING


class Services:
    """A future's error is an InputError with a sentence for the operator."""

    def __init__(self, node: Node) -> None:
        self._select = node.create_client(SelectTarget, "select_target")
        self._matte = node.create_client(Matte, "matte")

    def select(self, selection: Selection) -> Future[None]:
        def read(reply: SelectTarget.Response) -> None:
            if not reply.success:
                raise InputError(REFUSALS[selection.mode])

        return _ask("tracker", self._select, selection, read)

    def cut_out(self) -> Future[bytes]:
        def read(reply: Matte.Response) -> bytes:
            if reply.error_code:
                raise InputError(f"Nothing was cut out: {reply.message}.")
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
