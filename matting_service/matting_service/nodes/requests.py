"""What a `matte` request asks for, as far as can be told at once."""

from sensor_msgs.msg import Image

from tracking_interfaces.srv import Matte
from tracking_util.boxes import Box
from tracking_util.ros.box_messages import box_of


def given_box(request: Matte.Request) -> Box | None:
    return box_of(request.box) if any(box_of(request.box)) else None


def is_given(image: Image) -> bool:
    return bool(image.width or image.height or len(image.data))


def conflict(request: Matte.Request) -> str | None:
    if is_given(request.image) and request.path:
        return "give image or path, not both"
    if is_given(request.mask) and request.mask_path:
        return "give mask or mask_path, not both"
    if request.tracked_target and (given_box(request) or request.path or is_given(request.image)):
        return (
            "tracked_target takes the camera's frame and the tracker's box; give no picture or box"
        )
    return None
