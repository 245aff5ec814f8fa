"""MobileNetV4-conv-small (Qin et al. 2024), laid out to take timm's ImageNet weights."""

from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from tracking_models import catalogue

CHANNELS = (32, 64, 96, 128)  # of the features at strides 4, 8, 16 and 32
MEAN = 255 * torch.tensor([0.406, 0.456, 0.485])  # ImageNet's, as BGR
DEVIATION = 255 * torch.tensor([0.225, 0.224, 0.229])


class Shape(NamedTuple):
    """A kernel of 0 leaves that depthwise convolution out."""

    first_kernel: int
    middle_kernel: int
    expansion: int


THIRD_STAGE = [Shape(5, 5, 3), *[Shape(0, 3, 2)] * 4, Shape(3, 0, 4)]
LAST_STAGE = [Shape(3, 3, 6), Shape(5, 5, 4), Shape(0, 5, 4), Shape(0, 5, 3), *[Shape(0, 3, 4)] * 2]


def half_precision(tensor: Tensor) -> torch.autocast:
    """bfloat16 where the hardware has it, which doubles the speed of training."""
    native = torch.cuda.is_bf16_supported() if tensor.is_cuda else _cpu_has_bfloat16()
    return torch.autocast(tensor.device.type, torch.bfloat16, native)


def _cpu_has_bfloat16() -> bool:
    return bool(torch.cpu._is_avx512_bf16_supported())


class Convolution(nn.Module):
    def __init__(
        self, channels: int, out: int, kernel: int = 1, stride: int = 1, *, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, out, kernel, stride, kernel // 2, bias=False)
        self.bn = nn.BatchNorm2d(out)
        self.relu = relu

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.bn(self.conv(x))
        return y.relu_() if self.relu else y


class Depthwise(Convolution):
    def __init__(self, channels: int, kernel: int, stride: int = 1, *, relu: bool = True) -> None:
        super().__init__(1, channels, relu=relu)
        self.conv = nn.Conv2d(channels, channels, kernel, stride, kernel // 2, 1, channels, False)

    def forward(self, x: Tensor) -> Tensor:
        if self.conv.kernel_size == (3, 3) and self.conv.stride == (1, 1):
            return super().forward(x)
        # On a CPU, the gradients of the other shapes are ten times slower in bfloat16.
        with torch.autocast(x.device.type, enabled=False):
            return super().forward(x.float())


class Bottleneck(nn.Module):
    def __init__(self, channels: int, out: int, shape: Shape, stride: int) -> None:
        super().__init__()
        first, middle, inner = shape.first_kernel, shape.middle_kernel, channels * shape.expansion
        self.dw_start = Depthwise(channels, first, relu=False) if first else nn.Identity()
        self.pw_exp = Convolution(channels, inner)
        self.dw_mid = Depthwise(inner, middle, stride) if middle else nn.Identity()
        self.pw_proj = Convolution(inner, out, relu=False)
        self.residual = channels == out

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(x))))
        return x + y if self.residual else y


def _stage(channels: int, out: int, shapes: list[Shape]) -> nn.Sequential:
    rest = (Bottleneck(out, out, shape, 1) for shape in shapes[1:])
    return nn.Sequential(Bottleneck(channels, out, shapes[0], 2), *rest)


class MobileNetV4(nn.Module):
    """BGR bytes (n, h, w, 3) to the features of four stages.

    The first stage is frozen, with its normalisation folded in: it would cost a third of training.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.ModuleList(
            [nn.Conv2d(3, 32, 3, 2, 1), nn.Conv2d(32, 32, 3, 2, 1), nn.Conv2d(32, 32, 1)]
        ).requires_grad_(False)
        self.stages = nn.ModuleList(
            [
                nn.Sequential(Convolution(32, 96, 3, 2), Convolution(96, 64)),
                _stage(64, 96, THIRD_STAGE),
                _stage(96, 128, LAST_STAGE),
            ]
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        x = images.permute(0, 3, 1, 2).float() - MEAN.view(3, 1, 1).to(images.device)
        for layer in self.stem:
            x = functional.relu(layer(x), inplace=True)
        features = [x]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features

    @torch.no_grad()
    def load_imagenet(self) -> None:
        weights = load_file(catalogue.download(catalogue.MOBILENET_V4))
        # They expect RGB, divided by its deviation.
        weights["conv_stem.weight"] = weights["conv_stem.weight"].flip(1) / DEVIATION.view(3, 1, 1)
        folded = [("conv_stem", "bn1")] + [
            (f"blocks.0.{n}.conv", f"blocks.0.{n}.bn1") for n in "01"
        ]
        for layer, (convolution, norm) in zip(self.stem, folded, strict=True):
            gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
            weight = weights[f"{convolution}.weight"] * gain.view(-1, 1, 1, 1)
            bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
            layer.load_state_dict({"weight": weight, "bias": bias})
        for number, stage in enumerate(self.stages, 1):
            norm = ".bn1." if number == 1 else ".bn."
            theirs = {k: f"blocks.{number}.{k.replace('.bn.', norm)}" for k in stage.state_dict()}
            stage.load_state_dict({ours: weights[name] for ours, name in theirs.items()})
