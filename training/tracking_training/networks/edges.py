"""The matting edge network: from a picture and a coarse mask to alpha, pixel by pixel."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_training.export import export

WIDTHS = (16, 32, 48, 64)  # at strides 2, 4, 8 and 16


def _convolution(channels: int, out: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(channels, out, 3, stride, 1, bias=False), nn.BatchNorm2d(out), nn.ReLU()
    )


def _enlarged(x: Tensor, factor: float) -> Tensor:
    return functional.interpolate(x, scale_factor=factor, mode="bilinear")


def _local_colours(colour: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """The mean colours nearby under the two `weights`, at half the size of the arguments."""
    front, back = weights[:, :1], weights[:, 1:]
    sums = functional.avg_pool2d(torch.cat([colour * front, front, colour * back, back], 1), 2)
    wide = _enlarged(functional.avg_pool2d(functional.avg_pool2d(sums, 4), 3, 1, 1), 4)
    sums = functional.avg_pool2d(sums, 3, 1, 1) + 0.03 * wide
    return sums[:, :3] / (sums[:, 3:4] + 1e-5), sums[:, 4:7] / (sums[:, 7:] + 1e-5)


def _colour_line(front: Tensor, back: Tensor) -> Tensor:
    """Coefficients of B, G, R and 1 that solve I = aF + (1 - a)B for a - 0.5."""
    gap = front - back
    slope = gap / ((gap * gap).sum(1, keepdim=True) + 2e-3)
    return torch.cat([slope, -(slope * (front + back)).sum(1, keepdim=True) / 2], 1)


def _solved(colour: Tensor, line: Tensor) -> Tensor:
    return ((colour * line[:, :3]).sum(1, keepdim=True) + line[:, 3:]).clamp(-1, 1)


class Edges(nn.Module):
    """A U-Net picks the pure pixels of each side, and corrects the alpha that their colours give.

    The compositing equation is built in, so that a small network generalises from drawn hair.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(4, WIDTHS[0], 4, 2, 1)
        self.evidence = nn.Conv2d(4, WIDTHS[0], 1)
        self.norm = nn.BatchNorm2d(WIDTHS[0])
        pairs = list(zip(WIDTHS[:-1], WIDTHS[1:], strict=True))  # noqa: RUF007
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(fine, coarse, 2), _convolution(coarse, coarse))
            for fine, coarse in pairs
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairs[::-1])
        self.up = nn.ModuleList(_convolution(fine, fine) for fine, _ in pairs[::-1])
        self.purity = nn.Conv2d(WIDTHS[0], 2, 1)
        self.solution = nn.Conv2d(1, WIDTHS[0], 4, 2, 1)
        self.head = nn.Sequential(
            _convolution(WIDTHS[0], WIDTHS[0]), nn.Conv2d(WIDTHS[0], 8, 3, 1, 1)
        )

    def _features(self, colour: Tensor, half: Tensor, coarse: Tensor) -> Tensor:
        share = functional.avg_pool2d(coarse, 2)
        sides = torch.cat([share, 1 - share], 1)
        sides = sides * sides
        front, back = _local_colours(half, sides * sides * sides)
        solved = _solved(half, _enlarged(_colour_line(front, back), 2))
        front, back = _enlarged(front, 2), _enlarged(back, 2)
        gaps = [gap.abs().sum(1, keepdim=True) for gap in (half - front, half - back, front - back)]
        evidence = torch.cat([solved, *((gap + 1e-3).sqrt() for gap in gaps)], 1)
        # Colour is shown as its difference from the surroundings, so that light does not matter.
        contrast = 4 * (colour - _enlarged(functional.avg_pool2d(half, 4), 8))
        with self._quickly(colour):
            x = self.stem(torch.cat([contrast, 2 * coarse - 1], 1)) + self.evidence(2 * evidence)
            skips = [self.norm(x).relu()]
            for down in self.down:
                skips.append(down(skips[-1]))
            x = skips.pop()
            for narrow, up in zip(self.narrow, self.up, strict=True):
                skip = skips.pop()
                x = up(skip + functional.interpolate(narrow(x), scale_factor=2.0))
        return x + skip

    def _quickly(self, like: Tensor) -> torch.autocast:
        return torch.autocast(like.device.type, torch.bfloat16, enabled=self.training)

    def unclipped(self, layers: Tensor) -> Tensor:
        planes = layers.permute(0, 3, 1, 2).float() / 255
        colour, coarse = planes[:, :3].contiguous(), planes[:, 3:].contiguous()
        half = functional.avg_pool2d(colour, 2)
        x = self._features(colour, half, coarse)
        share = functional.avg_pool2d(coarse, 2) - 0.5
        with self._quickly(colour):
            purity = self.purity(x)
        purity = (purity.float() + 8 * torch.cat([share, -share], 1) - 3).sigmoid()
        solved = _solved(colour, _enlarged(_colour_line(*_local_colours(half, purity)), 4))
        with self._quickly(colour):
            mixed = self.head(x + self.solution(2 * solved))
        mixed = functional.pixel_shuffle(mixed.float(), 2)
        trust, shift = mixed[:, :1].sigmoid(), mixed[:, 1:]
        return (coarse + 1.2 * trust * (solved + 0.5 - coarse) + 0.3 * shift)[:, 0]

    def forward(self, layers: Tensor) -> Tensor:
        return self.unclipped(layers).clamp(0, 1)

    def loss(self, layers: Tensor, truth: Tensor) -> Tensor:
        """Going past 0 or 1 costs nothing where that is the truth."""
        gap = self.unclipped(layers) - truth.float() / 255
        gap = gap * ~((truth == 0) & (gap < 0) | (truth == 255) & (gap > 0))
        slopes = gap.diff(dim=1).abs().mean() + gap.diff(dim=2).abs().mean()
        return 10 * (gap.abs().mean() + 2 * gap.square().mean() + 0.5 * slopes)

    def export(self, path: Path) -> None:
        example = {"layers": torch.randint(256, (1, 64, 96, 4), dtype=torch.uint8)}
        export(self, example, ["alpha"], path, free_axes={"layers": [1, 2], "alpha": [1, 2]})
