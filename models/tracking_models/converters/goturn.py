"""Convert a released GOTURN, Held's tracker.caffemodel or OpenCV's goturn.caffemodel, to ONNX."""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracking_models.converters.caffe import read_weights
from tracking_models.converters.graph import Graph, is_our_network
from tracking_util.arrays import Array
from tracking_util.commands import exit_status
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.results import add_overwrite_option, check_outputs

SIDE = 227


class Convolution(NamedTuple):
    kernel: int
    stride: int
    pad: int
    groups: int
    pooled: bool
    normalised: bool


CAFFENET = [
    Convolution(11, 4, 0, 1, pooled=True, normalised=True),
    Convolution(5, 1, 2, 2, pooled=True, normalised=True),
    Convolution(3, 1, 1, 1, pooled=False, normalised=False),
    Convolution(3, 1, 1, 2, pooled=False, normalised=False),
    Convolution(3, 1, 1, 2, pooled=True, normalised=False),
]


class Release(NamedTuple):
    towers: tuple[str, str]  # patterns for the layers' names: the target's, then the search's
    connected: tuple[str, ...]
    mean: tuple[float, float, float]
    span: float  # the output that stands for the crop's far edge
    border: str

    @property
    def layers(self) -> list[str]:
        return [*(tower.format(n) for tower in self.towers for n in range(1, 6)), *self.connected]


RELEASES = {
    "Held's": Release(
        ("conv{}", "conv{}_p"),
        ("fc6-new", "fc7-new", "fc7-newb", "fc8-shapes"),
        (104, 117, 123),
        10,
        "black",
    ),
    "OpenCV's": Release(
        ("conv1{}", "conv2{}"), ("fc6", "fc7", "fc8"), (128, 128, 128), SIDE / 10, "replicate"
    ),
}


def _build(release: Release, weights: dict[str, list[Array]]) -> bytes:
    graph, towers = Graph("goturn"), []
    for name, pattern in zip(("target", "search"), release.towers, strict=True):
        x = graph.op(
            "Sub", graph.input(name, [1, SIDE, SIDE, 3]), np.array(release.mean, np.float32)
        )
        x, channels = graph.op("Transpose", x, perm=[0, 3, 1, 2]), 3
        for number, layer in enumerate(CAFFENET, 1):
            kernel, bias = weights[pattern.format(number)]
            kernel = kernel.reshape(len(bias), channels // layer.groups, layer.kernel, layer.kernel)
            layout = {"strides": [layer.stride] * 2, "pads": [layer.pad] * 4, "group": layer.groups}
            x, channels = graph.op("Relu", graph.op("Conv", x, kernel, bias, **layout)), len(bias)
            if layer.pooled:
                x = graph.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2])
            if layer.normalised:
                x = graph.op("LRN", x, size=5, alpha=1e-4, beta=0.75)
        towers.append(x)
    x, width = graph.op("Flatten", graph.op("Concat", *towers, axis=1)), 2 * channels * 6 * 6
    for name in release.connected:
        matrix, bias = weights[name]
        x, width = graph.op("Gemm", x, matrix.reshape(len(bias), width), bias, transB=1), len(bias)
        x = x if name == release.connected[-1] else graph.op("Relu", x)
    graph.output("corners", graph.op("Div", x, float(release.span)), [1, 4])
    return graph.serialised({"border": release.border})


def convert(source: Path, output: Path, *, overwrite: bool = False) -> str:
    """Returns whose release it was."""
    if output.suffix != ".onnx":
        raise InputError(f"the output's name must end in .onnx, not {output}")
    check_outputs([output], is_our_network, overwrite=overwrite, inputs=[source])
    weights = read_weights(source)
    for owner, release in RELEASES.items():
        if set(release.layers) <= set(weights):
            try:
                model = _build(release, weights)
            except ValueError as error:
                raise InputError(f"{source} has {owner} layers in other sizes: {error}") from None
            with replacing(output) as partial:
                partial.write_bytes(model)
            return owner
    raise InputError(
        f"{source} is neither Held's GOTURN (conv1 to fc8-shapes) nor OpenCV's (conv11 to fc8); "
        f"its layers are: {', '.join(weights) or 'none'}"
    )


def main() -> None:
    parser = argparse.ArgumentParser("./run convert", description=__doc__)
    parser.add_argument("source", type=Path, metavar="FILE.caffemodel")
    parser.add_argument("output", type=Path, metavar="FILE.onnx")
    add_overwrite_option(parser)
    args = parser.parse_args()
    owner = convert(args.source, args.output, overwrite=args.overwrite)
    print(f"converted {owner} GOTURN; use --tracker {args.output}")


if __name__ == "__main__":
    sys.exit(exit_status(main))
