"""DETR with a ResNet-50 (Carion et al. 2020) as ONNX, built from its safetensors."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from tracking_models.converters.graph import Graph

WIDTH = 256
HEADS = 8
LAYERS = 6
RESNET = "model.backbone.conv_encoder.model"


class _Builder:
    def __init__(self, path: Path) -> None:
        self.weights = load_file(path)
        self.graph = Graph("detr")
        self.op = self.graph.op

    def convolution(self, x: str, name: str, norm: str, stride: int = 1) -> str:
        kernel = self.weights[f"{name}.weight"]
        gain = self.weights[f"{norm}.weight"] / np.sqrt(self.weights[f"{norm}.running_var"] + 1e-5)
        bias = self.weights[f"{norm}.bias"] - self.weights[f"{norm}.running_mean"] * gain
        layout = {"strides": [stride] * 2, "pads": [kernel.shape[2] // 2] * 4}
        return self.op("Conv", x, kernel * gain[:, None, None, None], bias, **layout)

    def resnet(self, x: str) -> str:
        x = self.op("Relu", self.convolution(x, f"{RESNET}.conv1", f"{RESNET}.bn1", 2))
        x = self.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, blocks in enumerate((3, 4, 6, 3), 1):
            for block in range(blocks):
                name = f"{RESNET}.layer{stage}.{block}"
                stride = 2 if stage > 1 and block == 0 else 1
                y = self.op("Relu", self.convolution(x, f"{name}.conv1", f"{name}.bn1"))
                y = self.op("Relu", self.convolution(y, f"{name}.conv2", f"{name}.bn2", stride))
                y = self.convolution(y, f"{name}.conv3", f"{name}.bn3")
                if block == 0:
                    x = self.convolution(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
                x = self.op("Relu", self.op("Add", x, y))
        return x

    def pair(self, name: str) -> list[np.ndarray]:
        return [self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]]

    def linear(self, x: str, name: str) -> str:
        return self.op("Gemm", x, *self.pair(name), transB=1)

    def add_and_norm(self, x: str, y: str, name: str) -> str:
        return self.op("LayerNormalization", self.op("Add", x, y), *self.pair(name))

    def attend(self, name: str, x: str, x_places: str, source: str, source_places: str) -> str:
        def heads(tokens: str, projection: str, order: list[int]) -> str:
            projected = self.linear(tokens, f"{name}.{projection}_proj")
            split = self.op("Reshape", projected, [-1, HEADS, WIDTH // HEADS])
            return self.op("Transpose", split, perm=order)

        queries = heads(self.op("Add", x, x_places), "q", [1, 0, 2])
        keys = heads(self.op("Add", source, source_places), "k", [1, 2, 0])
        scores = self.op("Mul", self.op("MatMul", queries, keys), (WIDTH // HEADS) ** -0.5)
        mixed = self.op("MatMul", self.op("Softmax", scores), heads(source, "v", [1, 0, 2]))
        joined = self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), [-1, WIDTH])
        return self.add_and_norm(x, self.linear(joined, f"{name}.out_proj"), f"{name}_layer_norm")

    def feed_forward(self, x: str, name: str) -> str:
        y = self.linear(self.op("Relu", self.linear(x, f"{name}.fc1")), f"{name}.fc2")
        return self.add_and_norm(x, y, f"{name}.final_layer_norm")


def convert(path: Path) -> bytes:
    net = _Builder(path)
    pixels = net.graph.input("pixels", [1, 3, "height", "width"])
    places = net.graph.input("places", ["cells", WIDTH])
    grid = net.op("Conv", net.resnet(pixels), *net.pair("model.input_projection"))
    memory = net.op("Transpose", net.op("Reshape", grid, [WIDTH, -1]))
    for layer in range(LAYERS):
        name = f"model.encoder.layers.{layer}"
        memory = net.attend(f"{name}.self_attn", memory, places, memory, places)
        memory = net.feed_forward(memory, name)
    embeddings = net.weights["model.query_position_embeddings.weight"]
    queries, x = net.graph.constant(embeddings), net.graph.constant(np.zeros_like(embeddings))
    for layer in range(LAYERS):
        name = f"model.decoder.layers.{layer}"
        x = net.attend(f"{name}.self_attn", x, queries, x, queries)
        x = net.feed_forward(net.attend(f"{name}.encoder_attn", x, queries, memory, places), name)
    x = net.op("LayerNormalization", x, *net.pair("model.decoder.layernorm"))
    classes = net.op("Softmax", net.linear(x, "class_labels_classifier"))
    for layer in range(3):
        x = net.op(
            "Relu" if layer < 2 else "Sigmoid", net.linear(x, f"bbox_predictor.layers.{layer}")
        )
    net.graph.output("classes", classes, [100, 92])
    net.graph.output("boxes", x, [100, 4])
    return net.graph.serialised()
