"""Answering one `matte` request. It runs on the worker thread."""

import array
import io
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
from sensor_msgs.msg import CompressedImage, Image

from matting_service import rendering
from matting_service.folder import Folder
from matting_service.options import Options
from matting_service.photos import Photo, as_mask, check_size, read_mask, read_photo
from matting_service.pipeline import Matter
from tracking_interfaces.msg import RefinedMask
from tracking_interfaces.srv import Matte
from tracking_util.arrays import Alpha
from tracking_util.box_messages import box_message
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.images import to_message
from tracking_util.pixels import to_bgr


def is_given(image: Image) -> bool:
    return bool(image.width or image.height or len(image.data))


def conflict(request: Matte.Request) -> str | None:
    box = any((request.box.x, request.box.y, request.box.width, request.box.height))
    if is_given(request.image) and request.path:
        return "give image or path, not both"
    if is_given(request.mask) and request.mask_path:
        return "give mask or mask_path, not both"
    if request.tracked_target and (box or request.path or is_given(request.image)):
        return (
            "tracked_target takes the camera's frame and the tracker's box; give no picture or box"
        )
    return None


@dataclass(frozen=True)
class Answerer:
    matter: Matter
    folder: Folder
    method: str

    def answer(self, request: Matte.Request, image: Image, box: Box | None) -> Matte.Response:
        """`image` is the request's own or the camera's; a request's path takes its place."""
        options = Options(request.method or self.method, request.subject or "all")
        photo = read_photo(self.folder.file(request.path)) if request.path else _photo(image)
        matte = self.matter.matte(photo.visible(), options, box=box, mask=self._mask(request))
        alpha, times = rendering.final_alpha(photo, matte), matte.progress.milliseconds
        response = Matte.Response(
            stages=list(times), stage_times=[round(t) * 1.0 for t in times.values()]
        )
        response.refined = RefinedMask(
            header=image.header, boxes=list(map(box_message, matte.boxes))
        )
        count = len(matte.boxes)
        response.message = f"cut out {count} {'person' if count == 1 else 'people'}"
        if not count:
            response.error_code, response.message = (
                response.NO_PERSON,
                "found no person in the picture",
            )
        if request.return_mask or is_given(request.image):
            response.refined.alpha = to_message(alpha, "mono8", image.header)
        if request.return_cutout:
            png = io.BytesIO()
            rendering.save_png(rendering.cutout(photo, matte), png, photo.profile)
            response.cutout_png = array.array("B", png.getvalue())
        elif count and not is_given(response.refined.alpha):
            writers = {
                "cutout": partial(
                    rendering.save_png, rendering.cutout(photo, matte), profile=photo.profile
                ),
                "mask": partial(rendering.save_png, alpha),
            }
            saved = self.folder.save(Path(request.path).stem or "camera", dict(writers))
            response.cutout_path, response.mask_path = map(str, saved)
        return response

    def target_mask(self, image: Image, box: Box) -> RefinedMask:
        matte = self.matter.matte(_photo(image).image, Options("best"), box=box)
        alpha = to_message(matte.alpha, "mono8", image.header)
        return RefinedMask(header=image.header, alpha=alpha, boxes=[box_message(box)])

    def _mask(self, request: Matte.Request) -> Alpha | None:
        if request.mask_path:
            return read_mask(self.folder.file(request.mask_path))
        if not is_given(request.mask):
            return None
        if request.mask.encoding not in ("mono8", "8UC1"):
            raise InputError(
                f"the mask's encoding must be mono8, not {request.mask.encoding[:20]!r}"
            )
        return as_mask(cv2.extractChannel(_photo(request.mask).image, 0))


def _photo(message: Image | CompressedImage) -> Photo:
    if isinstance(message, Image):
        check_size(message.width, message.height)
    return Photo(to_bgr(message))
