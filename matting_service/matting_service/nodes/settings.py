"""The parameters of the matting node."""

from dataclasses import dataclass, field

from matting_service.options import METHODS, MODEL_INPUTS
from tracking_models.session import DEVICES
from tracking_util.settings import setting


@dataclass(frozen=True)
class CameraSettings:
    compressed: bool = setting(False, "Take images from `compressed` and `compressedDepth` topics")


@dataclass(frozen=True)
class MattingSettings:
    folder: str = setting("~/matting", "The only folder that requests read from and save to")
    method: str = setting("best", "The method for requests that name none", choices=METHODS)
    matting_detector: str = setting("", "Your own person detector, as an ONNX file; empty for DETR")
    matting_model: str = setting("", "Your own matting model, such as MODNet, as an ONNX file")
    matting_model_input: str = setting(
        "auto", "How that model scales colours", choices=MODEL_INPUTS
    )
    matting_detail: str = setting("", "A file from `./run train --network detail`")
    matting_edges: str = setting("", "A file from `./run train --network edges`, or a ViTMatte")
    threads: int = setting(2, "Threads for each network", "", (1, 16))
    device: str = setting("auto", "Where the networks run", choices=DEVICES)
    queue: int = setting(
        4, "Requests that may be waiting or under way; more get BUSY", "", (1, 32), live=True
    )
    unload_after: float = setting(
        60.0,
        "Time without work, after which the models' memory is freed",
        "s",
        (1, 86400),
        live=True,
    )
    camera: CameraSettings = field(default_factory=CameraSettings)

    @property
    def has_own_models(self) -> bool:
        return any(
            (self.matting_detector, self.matting_model, self.matting_detail, self.matting_edges)
        )
