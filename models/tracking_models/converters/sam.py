"""SAM 2.1 with the tiny Hiera (Ravi et al. 2024) as ONNX, built from its safetensors.

SAM was trained on pictures of 1024x1024 pixels. Ours are smaller, and are given the position
embedding of the middle of such a picture, so that SAM sees everything at a size that it knows.
Their sides must be multiples of 224, which every attention window divides.
"""

from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load_file

from tracking_models.converters.graph import Graph
from tracking_util.arrays import Array

TRAINED_CELLS = 256  # along a side, at stride 4
WIDTH = 256
# For each stage of Hiera: blocks, heads, and the side of an attention window in cells.
STAGES = ((1, 1, 8), (2, 2, 4), (7, 4, 14), (2, 8, 7))
GLOBAL_BLOCKS = (5, 7, 9)
HEAD_WIDTH = 96
DECODER_HEADS = 8
WHOLE = 3  # the output token of the mask that takes the whole of a thing, not a part
HIERA = "vision_encoder.backbone"
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
LARGEST_WEIGHT = 63  # 7 bits, so that sums cannot overflow on a processor without VNNI


class _Builder:
    """Feature maps are (rows, columns, channels), and tokens are (count, channels)."""

    def __init__(self, path: Path) -> None:
        self.weights = load_file(path)
        self.graph = Graph("sam")
        self.op = self.graph.op

    def pair(self, name: str) -> list[Array]:
        return [self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]]

    def linear(self, x: str, name: str) -> str:
        weight, bias = self.pair(name)
        return self.op("Add", self.op("MatMul", x, weight.reshape(len(weight), -1).T), bias)

    def quantised(self, x: str, name: str) -> str:
        """`linear` in 8-bit integers."""
        weight, bias = self.pair(name)
        step = np.abs(weight).max(1) / LARGEST_WEIGHT
        levels, scale, zero = self.graph.multiple("DynamicQuantizeLinear", 3, x)
        sums = self.op("MatMulInteger", levels, np.rint(weight.T / step).astype(np.int8), zero)
        product = self.op("Mul", self.op("Cast", sums, to=1), self.op("Mul", scale, step))
        return self.op("Add", product, bias)

    def norm(self, x: str, name: str, epsilon: float = 1e-6) -> str:
        return self.op("LayerNormalization", x, *self.pair(name), epsilon=epsilon)

    def gelu(self, x: str) -> str:
        """In the form that ONNX Runtime fuses into one operation."""
        bent = self.op("Add", self.op("Erf", self.op("Div", x, 2**0.5)), 1.0)
        return self.op("Mul", self.op("Mul", x, bent), 0.5)

    def size(self, x: str, start: int, end: int) -> str:
        return self.op("Shape", x, start=start, end=end)

    def joined(self, *parts: str | list[int]) -> str:
        return self.op("Concat", *parts, axis=0)

    def attention(self, queries: str, keys: str, values: str, heads: int, width: int) -> str:
        """Each is (groups, tokens, heads * width)."""

        def split(x: str, order: list[int]) -> str:
            return self.op("Transpose", self.op("Reshape", x, [0, 0, heads, width]), perm=order)

        scores = self.op("MatMul", split(queries, [0, 2, 1, 3]), split(keys, [0, 2, 3, 1]))
        shares = self.op("Softmax", self.op("Mul", scores, width**-0.5))
        mixed = self.op("MatMul", shares, split(values, [0, 2, 1, 3]))
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])


class _Encoder(_Builder):
    def patches(self, image: str) -> str:
        rgb = self.op("Div", self.op("Sub", image, 255 * MEAN), 255 * DEVIATION)
        planes = self.op("Unsqueeze", self.op("Transpose", rgb, perm=[2, 0, 1]), [0])
        projection = self.pair(f"{HIERA}.patch_embed.projection")
        x = self.op("Conv", planes, *projection, strides=[4, 4], pads=[3] * 4)
        x = self.op("Transpose", self.op("Squeeze", x, [0]), perm=[1, 2, 0])
        return self.op("Add", x, self.positions(x))

    def positions(self, x: str) -> str:
        """A 7x7 embedding enlarged to the map, one axis at a time, plus one that repeats."""

        def enlarging(axis: int) -> str:
            cubic = cv2.resize(np.eye(7), (7, TRAINED_CELLS), interpolation=cv2.INTER_CUBIC)
            cells = self.size(x, axis, axis + 1)
            first = self.op("Div", self.op("Sub", [TRAINED_CELLS], cells), [2])
            return self.op("Slice", cubic, first, self.op("Add", first, cells), [0])

        coarse = self.weights[f"{HIERA}.pos_embed"][0].transpose(1, 2, 0).reshape(7, -1)
        tall = self.op("Reshape", self.op("MatMul", enlarging(0), coarse), [0, 7, -1])
        window = self.weights[f"{HIERA}.pos_embed_window"][0].transpose(1, 2, 0)
        repeats = self.op("Div", self.size(x, 0, 3), list(window.shape))
        return self.op(
            "Add", self.op("MatMul", enlarging(1), tall), self.op("Tile", window, repeats)
        )

    def pooled(self, x: str, channels: int) -> str:
        """The largest of each 2x2 cells."""
        rows = self.op("Reshape", x, self.joined([-1, 2], self.size(x, 1, 2), [channels]))
        rows = self.op("Max", *self.graph.multiple("Split", 2, rows, axis=1))
        columns = self.op("Reshape", rows, [0, -1, 2 * channels])
        return self.op("Max", *self.graph.multiple("Split", 2, columns, axis=2))

    def windows(self, x: str, side: int, channels: int) -> str:
        """(windows, cells, channels). A `side` of 0 is one window over everything."""
        if not side:
            return self.op("Reshape", x, [1, -1, channels])
        strips = self.op(
            "Transpose", self.op("Reshape", x, [0, -1, side * channels]), perm=[1, 0, 2]
        )
        return self.op("Reshape", strips, [-1, side * side, channels])

    def unwindowed(self, x: str, side: int, channels: int, like: str) -> str:
        if side:
            shape = self.joined([-1], self.size(like, 0, 1), [side * channels])
            x = self.op("Transpose", self.op("Reshape", x, shape), perm=[1, 0, 2])
        return self.op("Reshape", x, self.size(like, 0, 3))

    def block(self, x: str, number: int, heads: int, side: int, *, halves: bool) -> str:
        name, channels = f"{HIERA}.blocks.{number}", heads * HEAD_WIDTH
        normal = self.norm(x, f"{name}.layer_norm1")
        projected = self.quantised(normal, f"{name}.attn.qkv")
        queries, keys, values = self.graph.multiple("Split", 3, projected, axis=2)
        if halves:
            x = self.pooled(self.quantised(normal, f"{name}.proj"), channels)
            queries = self.pooled(queries, channels)
        own_side = side // 2 if halves else side
        queries = self.windows(queries, own_side, channels)
        keys, values = (self.windows(part, side, channels) for part in (keys, values))
        mixed = self.attention(queries, keys, values, heads, HEAD_WIDTH)
        mixed = self.quantised(mixed, f"{name}.attn.proj")
        x = self.op("Add", x, self.unwindowed(mixed, own_side, channels, x))
        hidden = self.quantised(self.norm(x, f"{name}.layer_norm2"), f"{name}.mlp.proj_in")
        return self.op("Add", x, self.quantised(self.gelu(hidden), f"{name}.mlp.proj_out"))

    def stages(self, x: str) -> list[str]:
        maps, number = [], 0
        for stage, (blocks, heads, side) in enumerate(STAGES):
            for block in range(blocks):
                halves = stage > 0 and block == 0
                window = STAGES[stage - 1][2] if halves else side * (number not in GLOBAL_BLOCKS)
                x = self.block(x, number, heads, window, halves=halves)
                number += 1
            maps.append(x)
        return maps

    def skip(self, x: str, level: int) -> str:
        """The neck's convolution and the decoder's, multiplied into one."""
        first, first_bias = self.pair(f"vision_encoder.neck.convs.{3 - level}")
        second, second_bias = self.pair(f"mask_decoder.conv_s{level}")
        first, second = first[..., 0, 0], second[..., 0, 0]
        return self.op(
            "Add", self.op("MatMul", x, (second @ first).T), second @ first_bias + second_bias
        )


def convert_encoder(path: Path) -> bytes:
    """From `rgb` in 0..255 to features at strides 4, 8 and 16."""
    net = _Encoder(path)
    fine, middle, coarse, top = net.stages(net.patches(net.graph.input("rgb", ["h", "w", 3])))
    top = net.op(
        "Resize", net.linear(top, "vision_encoder.neck.convs.0"), "", np.array([2.0, 2, 1])
    )
    coarse = net.op("Add", net.linear(coarse, "vision_encoder.neck.convs.1"), top)
    net.graph.output("fine", net.skip(fine, 0), ["h4", "w4", 32])
    net.graph.output("middle", net.skip(middle, 1), ["h8", "w8", 64])
    net.graph.output("coarse", coarse, ["h16", "w16", WIDTH])
    return net.graph.serialised()


class _Decoder(_Builder):
    def encoded(self, points: str) -> str:
        """The Fourier features of x and y in 0..1."""
        frequencies = 2 * np.pi * self.weights["shared_image_embedding.positional_embedding"]
        angles = self.op("MatMul", self.op("Sub", self.op("Mul", points, 2.0), 1.0), frequencies)
        return self.op("Concat", self.op("Sin", angles), self.op("Cos", angles), axis=-1)

    def tokens(self, points: str, kinds: str) -> str:
        names = ("obj_score_token", "iou_token", "mask_tokens")
        outputs = np.vstack([self.weights[f"mask_decoder.{name}.weight"] for name in names])
        labels = self.op("MatMul", kinds, self.weights["prompt_encoder.point_embed.weight"])
        padding = self.weights["prompt_encoder.not_a_point_embed.weight"]
        prompts = self.op("Add", self.encoded(points), labels)
        return self.op("Unsqueeze", self.op("Concat", outputs, prompts, padding, axis=0), [0])

    def dense(self, hint: str, has_hint: str) -> str:
        """The embedding of a mask's logits, or the one that stands for no mask."""
        name, x = "prompt_encoder.mask_embed", self.op("Unsqueeze", hint, [0, 1])
        for layer, order in ((1, [0, 1, 2, 3]), (2, [0, 3, 1, 2])):
            x = self.op("Transpose", x, perm=order)
            x = self.op("Conv", x, *self.pair(f"{name}.conv{layer}"), strides=[2, 2])
            x = self.op("Transpose", x, perm=[0, 2, 3, 1])
            x = self.gelu(self.norm(x, f"{name}.layer_norm{layer}"))
        absent = self.weights["prompt_encoder.no_mask_embed.weight"]
        change = self.op("Sub", self.linear(x, f"{name}.conv3"), absent)
        return self.op("Add", self.op("Mul", change, has_hint), absent)

    def attend(self, name: str, queries: str, keys: str, values: str) -> str:
        width = len(self.weights[f"{name}.q_proj.bias"]) // DECODER_HEADS
        queries, keys, values = (
            self.linear(x, f"{name}.{part}_proj")
            for x, part in zip((queries, keys, values), "qkv", strict=True)
        )
        return self.linear(
            self.attention(queries, keys, values, DECODER_HEADS, width), f"{name}.o_proj"
        )

    def perceptron(self, x: str, name: str) -> str:
        for layer in ("proj_in", "layers.0"):
            if f"{name}.{layer}.weight" in self.weights:
                x = self.op("Relu", self.linear(x, f"{name}.{layer}"))
        return self.linear(x, f"{name}.proj_out")

    def transformer(self, prompts: str, cells: str, places: str) -> tuple[str, str]:
        def add_and_norm(x: str, y: str, name: str) -> str:
            return self.norm(self.op("Add", x, y), name, 1e-5)

        def placed() -> tuple[str, str]:
            return self.op("Add", tokens, prompts), self.op("Add", cells, places)

        tokens, root = prompts, "mask_decoder.transformer"
        for layer in range(2):
            name = f"{root}.layers.{layer}"
            own = placed()[0] if layer else tokens
            mixed = self.attend(f"{name}.self_attn", own, own, tokens)
            tokens = self.norm(
                self.op("Add", tokens, mixed) if layer else mixed, f"{name}.layer_norm1", 1e-5
            )
            seen = self.attend(f"{name}.cross_attn_token_to_image", *placed(), cells)
            tokens = add_and_norm(tokens, seen, f"{name}.layer_norm2")
            tokens = add_and_norm(
                tokens, self.perceptron(tokens, f"{name}.mlp"), f"{name}.layer_norm3"
            )
            told = self.attend(f"{name}.cross_attn_image_to_token", *placed()[::-1], tokens)
            cells = add_and_norm(cells, told, f"{name}.layer_norm4")
        seen = self.attend(f"{root}.final_attn_token_to_image", *placed(), cells)
        return add_and_norm(tokens, seen, f"{root}.layer_norm_final_attn"), cells

    def doubled(self, x: str, name: str, skip: str) -> str:
        """A 2x2 transposed convolution, added to `skip`."""
        weight, bias = self.pair(f"mask_decoder.{name}")
        cells = self.op("MatMul", x, weight.transpose(0, 2, 3, 1).reshape(len(weight), -1))
        rows = self.op("Transpose", self.op("Reshape", cells, [0, 0, 2, -1]), perm=[0, 2, 1, 3])
        return self.op(
            "Add", self.op("Add", self.op("Reshape", rows, self.size(skip, 0, 3)), bias), skip
        )


def convert_decoder(path: Path) -> bytes:
    """From features, points and a hint to a mask's logits, and how well it should fit the truth.

    `kinds` is one-hot: a point outside, a point inside, a box's first corner, its last corner.
    """
    net = _Decoder(path)
    fine = net.graph.input("fine", ["h4", "w4", 32])
    middle = net.graph.input("middle", ["h8", "w8", 64])
    coarse = net.graph.input("coarse", ["h16", "w16", WIDTH])
    places = net.encoded(net.graph.input("centres", ["cells", 2]))
    prompts = net.tokens(net.graph.input("points", ["n", 2]), net.graph.input("kinds", ["n", 4]))
    dense = net.dense(net.graph.input("hint", ["h4", "w4"]), net.graph.input("has_hint", [1]))
    cells = net.op("Reshape", net.op("Add", coarse, dense), [1, -1, WIDTH])
    cells = net.op("Add", cells, net.weights["no_memory_embedding"])
    tokens, cells = net.transformer(prompts, cells, places)
    x = net.doubled(net.op("Reshape", cells, net.size(coarse, 0, 3)), "upscale_conv1", middle)
    x = net.gelu(net.norm(x, "mask_decoder.upscale_layer_norm"))
    x = net.gelu(net.doubled(x, "upscale_conv2", fine))

    def head(token: int, name: str) -> str:
        output = net.op("Gather", tokens, np.array(token), axis=1)
        return net.op("Squeeze", net.perceptron(output, f"mask_decoder.{name}"), [0])

    logits = net.op("MatMul", x, head(WHOLE, "output_hypernetworks_mlps.1"))
    overlap = net.op("Gather", net.op("Sigmoid", head(1, "iou_prediction_head")), [1])
    net.graph.output("logits", logits, ["h4", "w4"])
    net.graph.output("overlap", overlap, [1])
    return net.graph.serialised()
