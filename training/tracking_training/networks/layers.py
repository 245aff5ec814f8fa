"""Building blocks of the parts that we train."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def pointwise(channels: int, out: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(channels, out, 1, bias=False), nn.BatchNorm2d(out), nn.ReLU())


def convolution(channels: int, out: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(channels, out, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(out), nn.ReLU())


class Separable(nn.Module):
    """A residual depthwise-separable convolution."""

    def __init__(self, channels: int, kernel: int = 3) -> None:
        super().__init__()
        self.filter = nn.Conv2d(channels, channels, kernel, 1, kernel // 2, 1, channels, False)
        self.mix = pointwise(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        mixed: Tensor = self.mix(self.filter(x))
        return x + mixed


class Merge(nn.Module):
    """One step up a decoder: coarse features, doubled in size, joined with finer ones."""

    def __init__(self, channels: int, out: int, kernels: tuple[int, ...]) -> None:
        super().__init__()
        self.layers = nn.Sequential(pointwise(channels, out), *(Separable(out, k) for k in kernels))

    def forward(self, coarse: Tensor, *finer: Tensor) -> Tensor:
        doubled = functional.interpolate(coarse, scale_factor=2.0, mode="bilinear")
        merged: Tensor = self.layers(torch.cat([doubled, *finer], 1))
        return merged
