"""The mask branch of MediaPipe's TFLite segmentation networks as ONNX, in NCHW."""

from pathlib import Path
from typing import Any

import numpy as np
import tflite

from tracking_models.converters.graph import Graph
from tracking_util.arrays import Array

ELEMENTWISE = {"RELU": "Relu", "HARD_SWISH": "HardSwish", "LOGISTIC": "Sigmoid"}
TYPES = {
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.INT32: np.int32,
}
SIDE = 256


def _options(operator: Any, kind: Any) -> Any:
    options, table = kind(), operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    return options


def _window(options: Any) -> dict[str, Any]:
    return {
        "strides": [options.StrideH(), options.StrideW()],
        "auto_pad": "SAME_UPPER" if options.Padding() == tflite.Padding.SAME else "VALID",
    }


class _Builder:
    def __init__(self, path: Path) -> None:
        self.model = tflite.Model.GetRootAs(path.read_bytes())
        self.source = self.model.Subgraphs(0)
        self.graph = Graph(path.stem)
        self.op = self.graph.op
        self.values: dict[int, Any] = {
            self.source.Inputs(0): self.graph.input("rgb", [1, 3, SIDE, SIDE])
        }
        for operator in map(self.source.Operators, range(self.source.OperatorsLength())):
            self._translate(operator)

    def _stored(self, index: int) -> Array | None:
        tensor = self.source.Tensors(index)
        buffer = self.model.Buffers(tensor.Buffer())
        if not buffer.DataLength():
            return None
        return np.asarray(buffer.DataAsNumpy().view(TYPES[tensor.Type()])).reshape(
            tensor.ShapeAsNumpy()
        )

    def _translate(self, operator: Any) -> None:
        kind = tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        inputs = [self.values.get(i, self._stored(i)) for i in operator.InputsAsNumpy()]
        # Only the landmark heads reshape, and the mask does not depend on them.
        if kind != "RESHAPE" and not any(value is None for value in inputs):
            self.values[operator.Outputs(0)] = self._apply(kind, operator, *inputs)

    def _apply(self, kind: str, operator: Any, x: Any, *rest: Any) -> Any:
        if kind == "DEQUANTIZE":
            return x.astype(np.float32)
        if kind in ELEMENTWISE:
            return self.op(ELEMENTWISE[kind], x)
        if kind == "PAD":
            return self.op("Pad", x, rest[0][[0, 3, 1, 2]].T.ravel().tolist())
        if kind == "CUSTOM":  # Convolution2DTransposeBias, 2x2 with stride 2
            return self.op(
                "ConvTranspose", x, rest[0].transpose(3, 0, 1, 2), rest[1], strides=[2, 2]
            )
        if kind == "RESIZE_BILINEAR":
            centred = _options(operator, tflite.ResizeBilinearOptions).HalfPixelCenters()
            size = self.source.Tensors(operator.Outputs(0)).ShapeAsNumpy()[[0, 3, 1, 2]].tolist()
            grid = "half_pixel" if centred else "asymmetric"
            return self.op(
                "Resize", x, "", "", size, mode="linear", coordinate_transformation_mode=grid
            )
        y, options = self._before_activation(kind, operator, x, *rest)
        activation = options.FusedActivationFunction()
        if activation == tflite.ActivationFunctionType.RELU6:
            return self.op("Clip", y, 0.0, 6.0)
        return self.op("Relu", y) if activation == tflite.ActivationFunctionType.RELU else y

    def _before_activation(self, kind: str, operator: Any, x: Any, *rest: Any) -> tuple[str, Any]:
        if kind in ("ADD", "MUL"):
            options = _options(operator, getattr(tflite, f"{kind.title()}Options"))
            return self.op(kind.title(), x, *rest), options
        if kind == "CONV_2D":
            options = _options(operator, tflite.Conv2DOptions)
            kernel = rest[0].transpose(0, 3, 1, 2)
            return self.op("Conv", x, kernel, rest[1], **_window(options)), options
        if kind == "DEPTHWISE_CONV_2D":
            options = _options(operator, tflite.DepthwiseConv2DOptions)
            kernel = rest[0].transpose(3, 0, 1, 2)
            return self.op(
                "Conv", x, kernel, rest[1], group=len(kernel), **_window(options)
            ), options
        pool = {"MAX_POOL_2D": "MaxPool", "AVERAGE_POOL_2D": "AveragePool"}[kind]
        options = _options(operator, tflite.Pool2DOptions)
        shape = [options.FilterHeight(), options.FilterWidth()]
        return self.op(pool, x, kernel_shape=shape, **_window(options)), options


def convert_pose(path: Path) -> bytes:
    net = _Builder(path)
    alpha = net.op("Sigmoid", net.values[net.source.Outputs(2)])
    net.graph.output("alpha", alpha, [1, 1, SIDE, SIDE])
    return net.graph.serialised()


def convert_selfie(path: Path) -> bytes:
    net = _Builder(path)
    net.graph.output("alpha", net.values[net.source.Outputs(0)], [1, 1, SIDE, SIDE])
    return net.graph.serialised()
