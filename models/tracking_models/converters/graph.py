"""Building an ONNX graph one operation at a time."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from tracking_util.arrays import Array
from tracking_util.results import SOFTWARE


def is_our_network(path: Path) -> bool:
    """Whether `train` or `convert` wrote it."""
    try:
        model = onnx.load(path, load_external_data=False)
    except DecodeError:
        return False
    is_converted = model.graph.name == "goturn" and [p.key for p in model.metadata_props] == [
        "border"
    ]
    return is_converted or model.producer_name == SOFTWARE


class Graph:
    def __init__(self, name: str) -> None:
        self._proto = helper.make_graph([], name, [], [])

    def input(self, name: str, shape: list[int | str]) -> str:
        self._proto.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
        return name

    def output(self, name: str, value: str, shape: list[int | str]) -> None:
        self._proto.node.append(helper.make_node("Identity", [value], [name]))
        self._proto.output.append(
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        )

    def constant(self, value: Array | list[int] | float) -> str:
        """Integers stay 64-bit, as shapes must be; everything else becomes float32."""
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(np.float32)
        name = f"constant{len(self._proto.initializer)}"
        self._proto.initializer.append(numpy_helper.from_array(array, name))
        return name

    def op(self, kind: str, *inputs: str | Array | list[int] | float, **attributes: Any) -> str:
        """Add an operation and name its output. Inputs that are not names are constants."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self._proto.node)}"
        self._proto.node.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def multiple(self, kind: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        """Add an operation that has `count` outputs."""
        outputs = [f"{kind}{len(self._proto.node)}_{index}" for index in range(count)]
        self._proto.node.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs

    def serialised(self, metadata: dict[str, str] | None = None) -> bytes:
        model = helper.make_model(
            self._proto, opset_imports=[helper.make_opsetid("", 17)], ir_version=8
        )
        helper.set_model_props(model, metadata or {})
        return bytes(model.SerializeToString())
