"""MobileNetV3-small (Howard et al. 2019), laid out to take timm's ImageNet weights."""

from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from tracking_models import catalogue


class Shape(NamedTuple):
    inner: int
    out: int
    kernel: int
    stride: int
    squeezed: int  # 0 for no squeeze-and-excitation


STAGES = [
    [Shape(16, 16, 3, 2, 8)],
    [Shape(72, 24, 3, 2, 0), Shape(88, 24, 3, 1, 0)],
    [Shape(96, 40, 5, 2, 24), Shape(240, 40, 5, 1, 64), Shape(240, 40, 5, 1, 64)],
    [Shape(120, 48, 5, 1, 32), Shape(144, 48, 5, 1, 40)],
    [Shape(288, 96, 5, 2, 72), Shape(576, 96, 5, 1, 144), Shape(576, 96, 5, 1, 144)],
]


class Excitation(nn.Module):
    def __init__(self, channels: int, squeezed: int) -> None:
        super().__init__()
        self.conv_reduce = nn.Conv2d(channels, squeezed, 1)
        self.conv_expand = nn.Conv2d(squeezed, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        summary = self.conv_reduce(functional.adaptive_avg_pool2d(x, 1)).relu()
        return x * functional.hardsigmoid(self.conv_expand(summary))


class Block(nn.Module):
    """An inverted residual. Batch normalisation is folded into the convolutions on loading."""

    def __init__(self, channels: int, shape: Shape, activation: nn.Module) -> None:
        super().__init__()
        inner = shape.inner
        self.activation = activation
        self.expand = nn.Conv2d(channels, inner, 1) if inner != channels else None
        self.filter = nn.Conv2d(
            inner, inner, shape.kernel, shape.stride, shape.kernel // 2, groups=inner
        )
        self.se = Excitation(inner, shape.squeezed) if shape.squeezed else nn.Identity()
        self.project = nn.Conv2d(inner, shape.out, 1)
        self.residual = shape.stride == 1 and channels == shape.out

    def forward(self, x: Tensor) -> Tensor:
        y = self.activation(self.expand(x)) if self.expand else x
        y = self.project(self.se(self.activation(self.filter(y))))
        return x + y if self.residual else y


class Backbone(nn.Module):
    """BGR bytes (n, h, w, 3) to each stage's features, at strides 4, 8, 16, 16 and 32."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, stages: int) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor([0.406, 0.456, 0.485]).view(3, 1, 1))
        self.register_buffer("deviation", 255 * torch.tensor([0.225, 0.224, 0.229]).view(3, 1, 1))
        self.stem = nn.Conv2d(3, 16, 3, 2, 1)
        self.blocks = nn.ModuleList()
        channels = 16
        for index, shapes in enumerate(STAGES[:stages]):
            stage = nn.Sequential()
            for shape in shapes:
                stage.append(Block(channels, shape, nn.ReLU() if index < 2 else nn.Hardswish()))
                channels = shape.out
            self.blocks.append(stage)
        self.requires_grad_(False)

    def normalised(self, images: Tensor) -> Tensor:
        return (images.permute(0, 3, 1, 2).float() - self.mean) / self.deviation

    def forward(self, normalised: Tensor) -> list[Tensor]:
        x, features = functional.hardswish(self.stem(normalised)), []
        for stage in self.blocks:
            x = stage(x)
            features.append(x)
        return features

    @torch.no_grad()
    def load_imagenet(self) -> None:
        weights = load_file(catalogue.download(catalogue.MOBILENET))

        def fold(into: nn.Conv2d, convolution: str, norm: str) -> None:
            gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
            into.weight.copy_(weights[f"{convolution}.weight"] * gain.view(-1, 1, 1, 1))
            assert into.bias is not None
            into.bias.copy_(weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain)

        fold(self.stem, "conv_stem", "bn1")
        self.stem.weight.copy_(self.stem.weight.flip(1))  # they expect RGB
        for name, block in self.named_modules():
            if not isinstance(block, Block):
                continue
            layers = [(block.filter, "conv_dw"), (block.project, "conv_pw")]
            if block.expand:
                layers = [(block.expand, "conv_pw"), layers[0], (block.project, "conv_pwl")]
            for number, (layer, theirs) in enumerate(layers, 1):
                fold(layer, f"{name}.{theirs}", f"{name}.bn{number}")
            block.se.load_state_dict({k: weights[f"{name}.se.{k}"] for k in block.se.state_dict()})
