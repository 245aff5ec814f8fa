"""Each node's parameter values, from layers such as a profile and a parameter file."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tracking_bringup.documents import read_yaml
from tracking_bringup.node_specs import NODES
from tracking_util.errors import InputError
from tracking_util.settings import SettingError, build, retired_in, unknown

T = TypeVar("T")
Values = dict[str, dict[str, Any]]  # by node, then by dotted name
ANY_NODE = "**"
# Matting's parameters in the files of release 0.1.0.
RENAMED = {
    "model": "matting_model",
    "detector": "matting_detector",
    "compressed": "camera.compressed",
}


class Layer(NamedTuple):
    source: str  # named in errors
    values: dict[str, Any]  # by dotted name
    node: str = ANY_NODE  # then each value goes to every node that has such a parameter


def flat(tree: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{name}.")
        elif f"{prefix}{name}" == "base.footprint" and isinstance(value, list):
            yield "base.footprint", json.dumps(value, default=str)  # ROS has no nested lists
        else:
            yield f"{prefix}{name}", value


def settings_from(kind: type[T], own: dict[str, Any]) -> T:
    """A node's settings. `use_sim_time` is ROS's parameter, not one of them."""
    return build(kind, {name: value for name, value in own.items() if name != "use_sim_time"})


def resolve(layers: Sequence[Layer]) -> Values:
    """Later layers win. Names are checked last, since any layer may choose a plug-in."""
    layers = [part for layer in layers for part in _upgraded(layer)]
    given, known = {node: _merged(node, layers) for node in NODES}, {}
    for node, spec in NODES.items():
        with _blamed(node):
            known[node] = ["use_sim_time", *spec.parameters(given[node])]
            retired = retired_in(spec.settings, given[node]) if spec.settings else set()
            given[node] = {n: value for n, value in given[node].items() if n not in retired}
    for layer in layers:
        nodes = list(NODES) if layer.node == ANY_NODE else [layer.node]
        for name in layer.values:
            if all(name in given[node] and name not in known[node] for node in nodes):
                names = [other for node in nodes for other in known[node]]
                raise InputError(f"{layer.source}: {unknown(name, names)}")
    values = {node: {n: v for n, v in given[node].items() if n in known[node]} for node in NODES}
    for node, spec in NODES.items():
        if spec.settings:
            with _blamed(node):
                settings_from(spec.settings, values[node])
    return values


def _upgraded(layer: Layer) -> list[Layer]:
    """A detector's file that is given to all nodes serves both matting and the tracker."""
    old = {"matting": set(RENAMED), ANY_NODE: {"compressed"}}.get(layer.node, set())
    moved = {RENAMED[name]: value for name, value in layer.values.items() if name in old}
    kept = {name: value for name, value in layer.values.items() if name not in old}
    if layer.node == ANY_NODE and str(kept.get("detector")).lower().endswith(".onnx"):
        moved["matting_detector"] = kept["detector"]
    if layer.node == ANY_NODE and kept.get("detector") == "":  # matting's old default
        del kept["detector"]
    return [Layer(layer.source, moved, "matting"), layer._replace(values=kept)]


def _merged(node: str, layers: Sequence[Layer]) -> dict[str, Any]:
    """A plug-in that a later layer replaces takes its own settings with it."""
    merged: dict[str, Any] = {}
    for values in (layer.values for layer in layers if layer.node in (node, ANY_NODE)):
        replaced = tuple(f"{n}." for n, value in values.items() if merged.get(n, value) != value)
        merged = {n: value for n, value in merged.items() if not n.startswith(replaced)} | values
    return merged


@contextmanager
def _blamed(culprit: object) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        raise InputError(f"{culprit}: {error}") from None


def _sections(tree: Any, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(tree, dict):
        raise SettingError(f"{name.strip('/')} is not under a node's `ros__parameters:`")
    for key, branch in tree.items():
        if key == "ros__parameters" and isinstance(branch or {}, dict):
            yield name, branch or {}
        else:
            yield from _sections(branch, f"{name}/{str(key).strip('/')}")


def file_layers(path: Path, namespace: str = "") -> list[Layer]:
    """A ROS parameter file. A node's bare name counts in any namespace, as it does in Nav2."""
    layers = []
    with _blamed(path):
        for name, section in _sections(read_yaml(path, {"type": "object"}), ""):
            scope, _, node = name.rpartition("/")
            if node not in (*NODES, "*", "**"):
                raise SettingError(f"there is no node {node!r}; there are {', '.join(NODES)}")
            if scope.strip("/") in ("", "*", "**", namespace):  # otherwise it is another robot's
                owner = node if node in NODES else ANY_NODE
                layers.append(Layer(str(path), dict(flat(section)), owner))
    return sorted(layers, key=lambda layer: layer.node != ANY_NODE)
