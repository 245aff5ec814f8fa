"""The compact GOTURN: shared towers, pixel-wise correlation, and a heat map that can say absent."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_training.export import export
from tracking_training.networks.backbone import Backbone
from tracking_training.networks.layers import Separable, pointwise

CROP = 128
GRID = 16
FEATURES = 64
TEMPLATE_CELLS = (GRID // 2) ** 2  # the box fills the middle half of its crop


class CompactGoturn(nn.Module):
    cells: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(stages=4)
        self.coarse = pointwise(40 + 48, 48)
        self.neck = nn.Sequential(
            pointwise(3 + 16 + 24 + 48, FEATURES),
            Separable(FEATURES),
            nn.Conv2d(FEATURES, FEATURES, 1),
        )
        self.similarity = nn.BatchNorm2d(TEMPLATE_CELLS)
        self.head = nn.Sequential(
            pointwise(TEMPLATE_CELLS + FEATURES, 64), *(Separable(64, k) for k in (5, 5, 5, 3))
        )
        self.dense = nn.Conv2d(64, 5, 1)
        self.absent = nn.Sequential(nn.Linear(128, 32), nn.ReLU(), nn.Linear(32, 1))
        centres = (torch.arange(GRID) + 0.5) / GRID
        cells = torch.stack(torch.meshgrid(centres, centres, indexing="xy"))
        self.register_buffer("cells", cells.flatten(1))

    def tower(self, crops: Tensor) -> Tensor:
        """Unit-length features (n, FEATURES, GRID, GRID) of BGR crops (n, CROP, CROP, 3)."""
        pixels = self.backbone.normalised(crops)
        fine, middle, *coarse = self.backbone(pixels)
        widened = functional.interpolate(
            self.coarse(torch.cat(coarse, 1)), scale_factor=2.0, mode="bilinear"
        )
        # Raw colour tells apart people whom ImageNet features find alike.
        colour = functional.avg_pool2d(pixels, 8)
        features = self.neck(
            torch.cat([colour, functional.avg_pool2d(fine, 2), middle, widened], 1)
        )
        unit: Tensor = features * (features.square().sum(1, keepdim=True) + 1e-6).rsqrt()
        return unit

    @staticmethod
    def template(features: Tensor) -> Tensor:
        """The cells inside the box, as (n, TEMPLATE_CELLS, FEATURES)."""
        inside = slice(GRID // 4, 3 * GRID // 4)
        return features[:, :, inside, inside].flatten(2).transpose(1, 2)

    def locate(self, templates: Tensor, search: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (n, cells + 1), the last for absent, and each cell's box (n, 4, cells).

        A box is its centre as a share of the crop, then the log of its size over half the crop.
        """
        cosines = (search.flatten(2).transpose(1, 2) @ templates.transpose(1, 2)).transpose(1, 2)
        similarity = self.similarity(cosines.reshape(-1, TEMPLATE_CELLS, GRID, GRID))
        hidden = self.head(torch.cat([similarity, search * 4], 1))
        summary = torch.cat([hidden.amax((2, 3)), hidden.mean((2, 3))], 1)
        dense = self.dense(hidden).flatten(2)
        logits = torch.cat([dense[:, 0], self.absent(summary)], 1)
        return logits, torch.cat([self.cells + dense[:, 1:3] / 16, dense[:, 3:] / 4], 1)

    def loss(self, targets: Tensor, searches: Tensor, boxes: Tensor, present: Tensor) -> Tensor:
        """Each target crop serves several consecutive search crops; boxes are cx, cy, w, h."""
        features = self.tower(torch.cat([targets, searches]))
        templates = self.template(features[: len(targets)])
        templates = templates.repeat_interleave(len(searches) // len(targets), 0)
        logits, predicted = self.locate(templates, features[len(targets) :])
        distances = (self.cells - boxes[:, :2, None]).square().sum(1) * GRID**2
        heat = functional.softmax(-distances / (2 * 0.8**2), 1) * present[:, None]
        where = functional.cross_entropy(logits, torch.cat([heat, 1 - present[:, None]], 1))
        errors = (predicted[:, :2] - boxes[:, :2, None]).abs().sum(1) * 2
        errors += (predicted[:, 2:] - (2 * boxes[:, 2:, None]).log()).abs().sum(1)
        return where + 4 * (errors * heat).sum(1).mean()

    def forward(self, crops: Tensor, memory: Tensor, rate: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """One frame. `crops` is the target crop and the search crop; at rate 0 the latter will do.

        `memory` holds two templates, which the target crop joins, each at its own `rate`.
        """
        features = self.tower(crops)
        memory = memory + rate.view(2, 1, 1) * (self.template(features[:1]) - memory)
        templates = memory * (memory.square().sum(2, keepdim=True) + 1e-6).rsqrt()
        logits, boxes = self.locate(templates, torch.cat([features[-1:]] * 2))
        return logits.softmax(1), boxes, memory

    def export(self, path: Path) -> None:
        example = {
            "crops": torch.randint(256, (2, CROP, CROP, 3), dtype=torch.uint8),
            "memory": torch.randn(2, TEMPLATE_CELLS, FEATURES),
            "rate": torch.rand(2),
        }
        export(self, example, ["heat", "boxes", "next_memory"], path, free_axes={"crops": [0]})
