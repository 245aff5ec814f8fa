"""The paper's GOTURN in small: joined features, three fully connected layers, four corners."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_training.export import export
from tracking_training.networks.backbone import Backbone
from tracking_training.networks.compact import CROP
from tracking_training.networks.layers import pointwise

CHANNELS = 16
HIDDEN = 320


class ClassicGoturn(nn.Module):
    unmoved: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(stages=4)
        self.reduce = nn.Sequential(
            pointwise(24 + 40 + 48, 64), pointwise(64, CHANNELS), nn.Flatten()
        )
        self.connected = nn.Sequential()
        for inputs in (2 * CHANNELS * (CROP // 16) ** 2, HIDDEN, HIDDEN):
            self.connected.extend([nn.Linear(inputs, HIDDEN), nn.BatchNorm1d(HIDDEN), nn.ReLU()])
        self.connected.append(nn.Linear(HIDDEN, 4))
        self.register_buffer("unmoved", torch.tensor([0.25, 0.25, 0.75, 0.75]))

    def forward(self, target: Tensor, search: Tensor) -> Tensor:
        """Left, top, right and bottom as shares of the search crop."""
        _, middle, *coarse = self.backbone(self.backbone.normalised(torch.cat([target, search])))
        features = self.reduce(torch.cat([functional.avg_pool2d(middle, 2), *coarse], 1))
        templates = features[: len(target)].repeat_interleave(len(search) // len(target), 0)
        return (
            self.unmoved + self.connected(torch.cat([templates, features[len(target) :]], 1)) / 10
        )

    def loss(self, targets: Tensor, searches: Tensor, boxes: Tensor, present: Tensor) -> Tensor:
        corners = torch.cat([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2], 1)
        return 10 * ((self(targets, searches) - corners).abs().sum(1) * present).mean()

    def export(self, path: Path) -> None:
        example = {name: 255 * torch.rand(1, CROP, CROP, 3) for name in ("target", "search")}
        export(self, example, ["corners"], path, metadata={"border": "grey"})
