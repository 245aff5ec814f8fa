"""Building an ONNX graph one operation at a time.

`onnx` is slow to import, and running a cached model does not need it, so it is imported late.
"""

from pathlib import Path
from typing import Any

import numpy as np

from tracking_util.arrays import Array
from tracking_util.results import SOFTWARE

Shape = list[int | str]


def is_our_network(path: Path) -> bool:
    """Whether `train` or `convert` wrote it."""
    import onnx
    from google.protobuf.message import DecodeError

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
        self._name, self._constants = name, dict[str, Array]()
        self._inputs, self._outputs = dict[str, Shape](), dict[str, Shape]()
        self._nodes: list[tuple[str, list[str], list[str], dict[str, Any]]] = []

    def input(self, name: str, shape: Shape) -> str:
        self._inputs[name] = shape
        return name

    def output(self, name: str, value: str, shape: Shape) -> None:
        self._nodes.append(("Identity", [value], [name], {}))
        self._outputs[name] = shape

    def constant(self, value: Array | list[int] | float) -> str:
        """Integers stay 64-bit, as shapes must be; everything else becomes float32."""
        array, name = np.asarray(value), f"constant{len(self._constants)}"
        self._constants[name] = array.astype(np.float32 if array.dtype.kind == "f" else array.dtype)
        return name

    def op(self, kind: str, *inputs: str | Array | list[int] | float, **attributes: Any) -> str:
        """Add an operation and name its output. Inputs that are not names are constants."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append((kind, names, [output], attributes))
        return output

    def multiple(self, kind: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        """Add an operation that has `count` outputs."""
        outputs = [f"{kind}{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append((kind, list(inputs), outputs, attributes))
        return outputs

    def serialised(self, metadata: dict[str, str] | None = None) -> bytes:
        from onnx import TensorProto, helper, numpy_helper

        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, side[name]) for name in side]
            for side in (self._inputs, self._outputs)
        )
        graph = helper.make_graph([], self._name, inputs, outputs)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        for kind, sources, results, attributes in self._nodes:
            model.graph.node.append(helper.make_node(kind, sources, results, **attributes))
        for name, array in self._constants.items():
            model.graph.initializer.append(numpy_helper.from_array(array, name))
        helper.set_model_props(model, metadata or {})
        return bytes(model.SerializeToString())
