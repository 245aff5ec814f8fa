"""The propagation network: a small U-Net that corrects a mask which optical flow has carried."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_models.propagation import CARRIED, CHANNELS, SIZE
from tracking_training.export import export
from tracking_training.networks.layers import convolution
from tracking_training.networks.mobilenet_v4 import half_precision


class Propagation(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(convolution(CHANNELS, 16, 2), convolution(16, 16)),
                nn.Sequential(convolution(16, 32, 2), convolution(32, 32)),
                nn.Sequential(
                    convolution(32, 48, 2), convolution(48, 48), convolution(48, 48, dilation=2)
                ),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(48, 32, 1), nn.Conv2d(32, 16, 1)])
        self.up = nn.ModuleList([convolution(32, 32), convolution(16, 16)])
        self.change = nn.Conv2d(16, 4, 3, 1, 1)
        nn.init.zeros_(self.change.weight)  # it starts by trusting the flow

    def logits(self, layers: Tensor) -> Tensor:
        levels = [shown := layers.permute(0, 3, 1, 2).float() / 127.5 - 1]
        for down in self.down:
            levels.append(down(levels[-1]))
        x = levels.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(functional.interpolate(narrow(x), scale_factor=2.0) + levels.pop())
        return functional.pixel_shuffle(self.change(x).float(), 2)[:, 0] + 3 * shown[:, CARRIED]

    def forward(self, layers: Tensor) -> Tensor:
        return self.logits(layers).sigmoid()

    def loss(self, layers: Tensor, truth: Tensor) -> Tensor:
        with half_precision(layers):
            logits, alpha = self.logits(layers), truth.float() / 255
        squared = functional.mse_loss(logits.sigmoid(), alpha)
        return 10 * (functional.binary_cross_entropy_with_logits(logits, alpha) + 2 * squared)

    def export(self, path: Path) -> None:
        example = {"layers": torch.randint(256, (1, *SIZE, CHANNELS), dtype=torch.uint8)}
        export(self, example, ["alpha"], path)
