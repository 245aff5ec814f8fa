"""Writing a trained network as ONNX, checked against PyTorch."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from tracking_models.session import Session
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.results import SOFTWARE


def export(
    network: nn.Module,
    example: dict[str, Tensor],
    outputs: list[str],
    path: Path,
    *,
    free_axes: dict[str, list[int]] | None = None,
    metadata: dict[str, str] | None = None,
) -> None:
    """`path` appears only if ONNX Runtime gives PyTorch's answers for `example`."""
    network.eval()
    with replacing(path) as partial, torch.no_grad(), warnings.catch_warnings(action="ignore"):
        # The tracing exporter needs no further packages and records no source paths.
        torch.onnx.export(
            network,
            tuple(example.values()),
            partial,
            input_names=list(example),
            output_names=outputs,
            dynamic_axes=free_axes,
            opset_version=17,
            dynamo=False,
            do_constant_folding=False,  # keeps the weights' names, for `restore`
        )
        model = onnx.load(partial)
        onnx.helper.set_model_props(model, metadata or {})
        model.producer_name = SOFTWARE
        onnx.save(model, partial)
        expected = network(*example.values())
        found = Session(partial).run({name: value.numpy() for name, value in example.items()})
        for ours, theirs in zip(found, expected if len(outputs) > 1 else [expected], strict=True):
            np.testing.assert_allclose(ours, theirs.numpy(), atol=2e-3, rtol=2e-3)


def restore(network: nn.Module, path: Path) -> None:
    """Load the weights that `export` wrote, to fine-tune them."""
    Session(path)  # for its clear errors
    graph = onnx.load(path).graph
    saved = {
        item.name: torch.tensor(onnx.numpy_helper.to_array(item)) for item in graph.initializer
    }
    # Of several equal tensors, one is stored.
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in saved:
            saved[node.output[0]] = saved[node.input[0]]
    needed = {k: v for k, v in network.state_dict().items() if v.is_floating_point()}
    for name in getattr(network, "training_only", ()):
        del needed[name]
    if any(name not in saved or saved[name].shape != value.shape for name, value in needed.items()):
        raise InputError(f"{path} does not hold the weights of this kind of network")
    network.load_state_dict({name: saved[name] for name in needed}, strict=False)
