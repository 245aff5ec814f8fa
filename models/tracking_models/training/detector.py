"""The person detector: one map at stride 8, with a score and four distances in each cell."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_models.detection.fast import STRIDE
from tracking_models.training.backbone import Backbone
from tracking_models.training.export import export
from tracking_models.training.layers import Merge, Separable, pointwise


def _generalised_overlap(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and GIoU of boxes given as distances (n, 4, h, w) from one point to their four sides."""

    def area(sides: Tensor) -> Tensor:
        return (sides[:, 0] + sides[:, 2]).clamp(min=0) * (sides[:, 1] + sides[:, 3]).clamp(min=0)

    shared, hull = area(torch.minimum(a, b)), area(torch.maximum(a, b)) + 1e-6
    union = area(a) + area(b) - shared + 1e-6
    return shared / union, shared / union - (hull - union) / hull


class PersonDetector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(stages=5)
        self.backbone.blocks[2:].requires_grad_(True)
        self.top = nn.Sequential(pointwise(96, 96), Separable(96, 5))
        self.coarse = Merge(96 + 48 + 40, 80, (5, 5))
        self.fine = Merge(80 + 24, 48, (3, 3))
        self.dense = nn.Conv2d(48, 5, 1)
        self.dense.bias = nn.Parameter(torch.tensor([-4.0, 0.5, 1.3, 0.5, 1.3]))

    def maps(self, images: Tensor) -> tuple[Tensor, Tensor]:
        _, fine, *coarse, top = self.backbone(self.backbone.normalised(images))
        dense = self.dense(self.fine(self.coarse(self.top(top), *coarse), fine))
        return dense[:, 0], STRIDE * dense[:, 1:].clamp(max=5).exp()

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        logits, sides = self.maps(images)
        return logits.sigmoid(), sides

    def loss(self, images: Tensor, heat: Tensor, sides: Tensor) -> Tensor:
        """A cell's score learns its closeness to a centre times the overlap of its own box."""
        logits, predicted = self.maps(images)
        overlap, generalised = _generalised_overlap(predicted, sides)
        counted, heat = heat >= 0, heat.clamp(min=0)
        wanted = heat * (0.3 + 0.7 * overlap.detach())
        entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        focal = counted * entropy * (logits.sigmoid() - wanted).square()
        return (4 * focal.sum() + 2 * (heat * (1 - generalised)).sum()) / heat.sum().clamp(min=20)

    def export(self, path: Path) -> None:
        example = {"image": torch.randint(256, (1, 256, 320, 3), dtype=torch.uint8)}
        axes = {"image": [1, 2], "scores": [1, 2], "sides": [2, 3]}
        export(self, example, ["scores", "sides"], path, free_axes=axes)
