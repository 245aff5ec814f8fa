"""The networks that matting uses. Each is loaded, and if need be downloaded, when first used."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tracking_models import edges, propagation, segmenters
from tracking_models.catalogue import WEIGHTS
from tracking_models.detail import DetailNetwork
from tracking_models.detection import fast
from tracking_models.detection.base import Detector
from tracking_models.detection.detr import DetrDetector
from tracking_models.detection.yolo import YoloDetector
from tracking_models.sam import Sam
from tracking_models.segmenters import OwnSegmenter, Segmenter
from tracking_models.session import ONE_THREAD, Compute, Session

LEAST_SCORE = 0.5  # the least score of a person, from a detector that `./run train` wrote


@dataclass(frozen=True)
class OwnModels:
    """ONNX files that take the place of ours."""

    detector: Path | None = None
    model: Path | None = None
    model_input: str = "auto"
    detail: Path | None = None
    edges: Path | None = None
    propagation: Path | None = None


class Networks:
    def __init__(self, compute: Compute = ONE_THREAD, own: OwnModels | None = None) -> None:
        self.compute, self._own = compute, own or OwnModels()
        # A wrong file is reported now, and not once for each picture.
        _ = self._own.detector and self.detector, self._own.model and self.body
        _ = self._own.detail and self.detail, self._own.edges and self.edges
        _ = self._own.propagation and self.propagation

    @cached_property
    def detector(self) -> Detector:
        if not (path := self._own.detector):
            return DetrDetector(self.compute)
        if fast.is_ours(Session(path)):
            return fast.FastDetector(path, self.compute, least=LEAST_SCORE)
        return YoloDetector(path, self.compute)

    @cached_property
    def body(self) -> Segmenter:
        if self._own.model:
            return OwnSegmenter(self._own.model, self.compute, self._own.model_input)
        return segmenters.pose(self.compute)

    @cached_property
    def portrait(self) -> Segmenter:
        return self.body if self._own.model else segmenters.selfie(self.compute)

    @cached_property
    def detail(self) -> DetailNetwork:
        return DetailNetwork(self._own.detail or WEIGHTS / "matting_detail.onnx", self.compute)

    @cached_property
    def sam(self) -> Sam:
        return Sam(self.compute)

    @cached_property
    def edges(self) -> edges.EdgeNetwork:
        return edges.EdgeNetwork(self._own.edges or edges.SHIPPED, self.compute)

    @cached_property
    def propagation(self) -> propagation.PropagationNetwork:
        path = self._own.propagation or propagation.SHIPPED
        return propagation.PropagationNetwork(path, self.compute)
