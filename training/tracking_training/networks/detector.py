"""The person detector: one map at stride 8, with a score and four distances in each cell."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_models.detection.fast import STRIDE
from tracking_training.export import export
from tracking_training.networks.mobilenet_v4 import (
    CHANNELS,
    Convolution,
    Depthwise,
    MobileNetV4,
    half_precision,
)
from tracking_training.samples.crowds import SURE

CELLS_PER_PERSON = 10
BOX_WEIGHT = 3.0


class Separable(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Depthwise(channels, 3, relu=False), Convolution(channels, channels)
        )

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.layers(x)
        return x + y


def _level(channels: int, width: int, depth: int) -> nn.Sequential:
    return nn.Sequential(Convolution(channels, width), *(Separable(width) for _ in range(depth)))


def _joined(coarse: Tensor, fine: Tensor) -> Tensor:
    return torch.cat([functional.interpolate(coarse, scale_factor=2.0), fine], 1)


def _area(corners: Tensor) -> Tensor:
    size = (corners[..., 2:] - corners[..., :2]).clamp(min=0)
    return size[..., 0] * size[..., 1]


def _overlap(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and GIoU of boxes given by their corners."""
    low, high = torch.minimum(a, b), torch.maximum(a, b)
    shared = _area(torch.cat([high[..., :2], low[..., 2:]], -1))
    hull = _area(torch.cat([low[..., :2], high[..., 2:]], -1)) + 1e-3
    union = _area(a) + _area(b) - shared + 1e-3
    return shared / union, shared / union - (hull - union) / hull


@torch.no_grad()
def _assign(
    cells: Tensor, scores: Tensor, predicted: Tensor, people: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Task-aligned assignment (Feng et al. 2021), for the cells of one picture.

    Each person takes the cells near their centre that fit them best. Returns each cell's wanted
    score, its box, and whether it counts: a cell that finds an unsure label does not.
    """
    true, sure = people[:, None, :4], people[:, 4:] > SURE
    overlap = _overlap(true, predicted[None])[0]
    centre, half = (true[..., :2] + true[..., 2:]) / 2, (true[..., 2:] - true[..., :2]) / 2
    off = ((cells - centre) / half.clamp(min=0.6 * STRIDE)).abs()
    fit = (overlap + 0.02) ** 4 * scores.sqrt() * (-2 * off.square().sum(-1)).exp()
    fit = fit * ((off < 1).all(-1) & sure)
    taken = (fit >= fit.topk(CELLS_PER_PERSON)[0][:, -1:]) & (fit > 0)
    owner = (taken * (overlap + 1e-3)).argmax(0)
    fit = fit * (taken & (torch.arange(len(people), device=owner.device)[:, None] == owner))
    best = (overlap * (fit > 0)).amax(1, keepdim=True)
    wanted = ((fit / (fit.amax(1, keepdim=True) + 1e-20)).sqrt() * best).sum(0)
    return wanted, people[owner, :4], (wanted > 0) | ~((overlap > 0.35) & ~sure).any(0)


class PersonDetector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = MobileNetV4()
        self.top = _level(CHANNELS[3], 128, 2)
        self.middle = nn.Sequential(_level(128 + CHANNELS[2], 112, 3), Convolution(112, 64))
        self.fine = _level(64 + CHANNELS[1], 64, 2)
        self.dense = nn.Conv2d(64, 5, 1)
        self.dense.bias = nn.Parameter(torch.tensor([-4.5, 0.5, 1.3, 0.5, 1.3]))

    def _features(self, images: Tensor) -> Tensor:
        _, fine, middle, top = self.backbone(images)
        features: Tensor = self.fine(_joined(self.middle(_joined(self.top(top), middle)), fine))
        return features

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        dense = self.dense(self._features(images))
        return dense[:, 0].sigmoid(), STRIDE * dense[:, 1:].clamp(max=5).exp()

    def loss(self, images: Tensor, people: Tensor) -> Tensor:
        """`people` is (pictures, most, 5): corners and confidence, padded with zeros."""
        with half_precision(images):
            features = self._features(images)
        dense = self.dense(features.float()).permute(0, 2, 3, 1)
        rows, columns = (torch.arange(n, device=dense.device) for n in dense.shape[1:3])
        cells = (torch.cartesian_prod(rows, columns).flip(1) + 0.5) * STRIDE
        dense = dense.flatten(1, 2)
        logits, sides = dense[..., 0], STRIDE * dense[..., 1:].clamp(max=5).exp()
        predicted = torch.cat([cells - sides[..., :2], cells + sides[..., 2:]], 2)
        assigned = [
            _assign(cells, scores, boxes, labels[: max(1, int(labels[:, 4].count_nonzero()))])
            for scores, boxes, labels in zip(logits.sigmoid(), predicted, people, strict=True)
        ]
        wanted, true, counted = map(torch.stack, zip(*assigned, strict=True))
        entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        taken = wanted > 0
        misfit = wanted[taken] * (1 - _overlap(true[taken], predicted[taken])[1])
        return ((entropy * counted).sum() + BOX_WEIGHT * misfit.sum()) / wanted.sum().clamp(min=20)

    def export(self, path: Path) -> None:
        example = {"image": torch.randint(256, (1, 256, 320, 3), dtype=torch.uint8)}
        axes = {"image": [1, 2], "scores": [1, 2], "sides": [2, 3]}
        export(self, example, ["scores", "sides"], path, free_axes=axes)
