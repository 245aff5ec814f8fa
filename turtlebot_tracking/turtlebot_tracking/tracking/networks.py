"""Our detectors and embedders, and users' ONNX files, as plug-ins."""

from dataclasses import dataclass
from pathlib import Path

from tracking_models import embedding
from tracking_models.detection import fast
from tracking_models.detection.base import Detection, Detector
from tracking_models.detection.yolo import YoloDetector
from tracking_models.session import Session
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.settings import setting
from turtlebot_tracking.tracking.seams import ModelContext


class OurDetector(fast.FastDetector):
    def __init__(self, _: object, context: ModelContext) -> None:
        super().__init__(compute=context.compute, least=context.least_score)


class Detr:
    """Accurate, but too slow for a robot without a GPU."""

    def __init__(self, _: object, context: ModelContext) -> None:
        from tracking_models.detection.detr import DetrDetector  # its converter is large

        self._detector = DetrDetector(context.compute)

    def detect(self, image: Image) -> list[Detection]:
        return self._detector.detect(image)


class DetectorFile:
    """One from `./run train`, or a YOLO."""

    def __init__(self, _: object, context: ModelContext) -> None:
        path, compute = Path(context.name).expanduser(), context.compute
        kind = fast.FastDetector if fast.is_ours(Session(path, compute)) else YoloDetector
        self._detector: Detector = kind(path, compute, least=context.least_score)

    def detect(self, image: Image) -> list[Detection]:
        return self._detector.detect(image)


class OurEmbedder(embedding.PartEmbedder):
    @dataclass(frozen=True)
    class Settings:
        legs_pass: bool = setting(
            False, "Also embed a whole person's legs alone: legs match better, in twice the time"
        )

    def __init__(self, settings: Settings, context: ModelContext) -> None:
        super().__init__(compute=context.compute, legs_pass=settings.legs_pass)


class EmbedderFile:
    """One from `./run train`, or another re-identification model."""

    @dataclass(frozen=True)
    class Settings(OurEmbedder.Settings):
        strangers: float = setting(
            0.5, "The usual cosine between two people, for a model that is not ours", "", (0, 0.95)
        )

    def __init__(self, settings: Settings, context: ModelContext) -> None:
        path, compute = Path(context.name).expanduser(), context.compute
        self._embedder: embedding.Embedder = (
            embedding.PartEmbedder(path, compute, legs_pass=settings.legs_pass)
            if embedding.is_ours(Session(path, compute))
            else embedding.ReidEmbedder(path, compute, strangers=settings.strangers)
        )

    def embed(self, image: Image, boxes: list[Box]) -> Array:
        return self._embedder.embed(image, boxes)

    def similarity(self, a: Array, b: Array) -> Array:
        return self._embedder.similarity(a, b)
