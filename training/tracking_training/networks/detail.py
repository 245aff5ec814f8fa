"""The matting detail network: a light decoder that corrects two stock models' masks."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_models.detail import SIZE
from tracking_training.export import export
from tracking_training.networks.backbone import Backbone
from tracking_training.networks.layers import Merge, convolution, pointwise


class Detail(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(stages=5)
        self.backbone.blocks[2:].requires_grad_(True)
        self.guides = nn.ModuleList(
            convolution(*channels, 2) for channels in ((6, 12), (12, 16), (16, 24), (24, 32))
        )
        self.top = pointwise(96, 48)
        self.merges = nn.ModuleList(
            [
                Merge(48 + 48 + 32, 64, (5, 5)),
                Merge(64 + 24 + 24, 32, (5, 3)),
                Merge(32 + 16 + 16, 16, (3,)),
            ]
        )
        self.trust = nn.Conv2d(16, 3, 1)
        self.edges = nn.Sequential(Merge(16 + 12, 12, ()), nn.Conv2d(12, 4, 3, 1, 1))

    def logits(self, layers: Tensor) -> Tensor:
        pixels = self.backbone.normalised(layers[..., :3])
        masks = layers[..., 3:].permute(0, 3, 1, 2).float() / 127.5 - 1
        fine, middle, _, coarse, top = self.backbone(pixels)
        guides = [torch.cat([pixels, masks], 1)]
        for halve in self.guides:
            guides.append(halve(guides[-1]))
        x = self.top(top)
        for merge, features in zip(self.merges, (coarse, middle, fine), strict=True):
            x = merge(x, features, guides.pop())
        detail = functional.pixel_shuffle(self.edges[1](self.edges[0](x, guides.pop())), 2)
        # Fusion: each semantic mask counts for as much as the network trusts it at that place.
        trust = functional.interpolate(self.trust(x), scale_factor=4.0, mode="bilinear") + 1
        return (detail + (trust * masks).sum(1, keepdim=True))[:, 0]

    def forward(self, layers: Tensor) -> Tensor:
        return self.logits(layers).sigmoid()

    def loss(self, layers: Tensor, truth: Tensor) -> Tensor:
        logits, alpha = self.logits(layers), truth.float() / 255
        squared = functional.mse_loss(logits.sigmoid(), alpha)
        return 10 * (functional.binary_cross_entropy_with_logits(logits, alpha) + 3 * squared)

    def export(self, path: Path) -> None:
        example = {"layers": torch.randint(256, (2, *SIZE[::-1], 6), dtype=torch.uint8)}
        export(self, example, ["alpha"], path)
