"""Answering requests, and making the stream's masks. It runs on the node's worker thread."""

import array
import io
from functools import partial
from pathlib import Path

import cv2
from sensor_msgs.msg import CompressedImage, Image

from matting_service.networks import Networks, OwnModels
from matting_service.nodes.camera import View, seconds
from matting_service.nodes.folder import Folder
from matting_service.nodes.requests import given_box, is_given
from matting_service.nodes.settings import MattingSettings
from matting_service.options import Options
from matting_service.pictures import rendering
from matting_service.pictures.photos import Photo, as_mask, check_size, read_mask, read_photo
from matting_service.pipeline import Matter
from matting_service.video.stream import TargetStream
from tracking_interfaces.msg import RefinedMask
from tracking_interfaces.srv import Matte
from tracking_models.session import Compute
from tracking_util.arrays import Alpha, Array, Depth
from tracking_util.errors import InputError
from tracking_util.media.pictures import save_picture
from tracking_util.ros.box_messages import box_message
from tracking_util.ros.images import to_message
from tracking_util.ros.pixels import ImageError, to_bgr, to_metres


def _own_models(settings: MattingSettings) -> OwnModels:
    names = (
        settings.matting_detector,
        settings.matting_model,
        settings.matting_detail,
        settings.matting_edges,
    )
    detector, model, detail, edges = (Path(name).expanduser() if name else None for name in names)
    return OwnModels(detector, model, settings.matting_model_input, detail, edges)


class Answerer:
    def __init__(self, settings: MattingSettings, folder: Folder) -> None:
        self.folder, self._method = folder, settings.method
        networks = Networks(Compute(settings.threads, settings.device), _own_models(settings))
        self._matter, self.provider = Matter(networks), networks.edges.provider
        self._stream = TargetStream(self._matter)

    def answer(self, request: Matte.Request, view: View) -> Matte.Response:
        """The view is the request's own picture or the camera's; a path takes its place."""
        options = Options(request.method or self._method, request.subject or "all")
        photo = read_photo(self.folder.file(request.path)) if request.path else _photo(view.image)
        boxes = [box] if (box := given_box(request)) else view.boxes
        mask, depth = self._mask(request), _depth(view, photo)
        matte = self._matter.matte(photo.visible(), options, boxes=boxes, mask=mask, depth=depth)
        alpha, times = rendering.final_alpha(photo, matte), matte.progress.milliseconds
        count, header = len(matte.boxes), view.image.header
        response = Matte.Response(
            message=f"cut out {count} {'person' if count == 1 else 'people'}",
            refined=RefinedMask(header=header, boxes=list(map(box_message, matte.boxes))),
            stages=list(times),
            stage_times=[round(time) * 1.0 for time in times.values()],
        )
        if not count:
            response.error_code = response.NO_PERSON
            response.message = "found no person in the picture"
        if request.return_mask or is_given(request.image):
            response.refined.alpha = to_message(alpha, "mono8", header)
        if request.return_cutout:
            png = io.BytesIO()
            save_picture(rendering.cutout(photo.image, alpha), png, photo.profile)
            response.cutout_png = array.array("B", png.getvalue())
        elif count and not is_given(response.refined.alpha):
            response.cutout_path, response.mask_path = self._save(request.path, photo, alpha)
        return response

    def _save(self, name: str, photo: Photo, alpha: Array) -> list[str]:
        cutout = partial(save_picture, rendering.cutout(photo.image, alpha), profile=photo.profile)
        writers = {"cutout": cutout, "mask": partial(save_picture, alpha)}
        return list(map(str, self.folder.save(Path(name).stem or "camera", dict(writers))))

    def target_mask(self, view: View) -> RefinedMask:
        photo, (box,), header = _photo(view.image), view.boxes or [], view.image.header
        moment = seconds(view.image)
        alpha = self._stream.alpha(photo.image, box, moment, view.selection, _depth(view, photo))
        message = to_message(alpha, "mono8", header)
        return RefinedMask(header=header, alpha=message, boxes=[box_message(box)])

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


def _depth(view: View, photo: Photo) -> Depth | None:
    """At the photo's size. Depth only helps, so one that cannot be used is no error."""
    if view.depth is None:
        return None
    try:
        metres = to_metres(view.depth)
    except ImageError:
        return None
    height, width = photo.image.shape[:2]
    if abs(metres.shape[1] / metres.shape[0] - width / height) > 0.01:
        return None
    return cv2.resize(metres, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
