"""The converter against OpenCV 4, on seeded weights: the released ones are not at hand."""

import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from tracking_models.converters.goturn import convert
from tracking_models.session import Session
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from turtlebot_tracking.tracking.goturn.loading import load_tracker

# Name patterns, fully connected layers, mean, and the output at the crop's far edge.
RELEASES = {
    "Held's": (
        ("conv{}", "conv{}_p"),
        ("fc6-new", "fc7-new", "fc7-newb", "fc8-shapes"),
        (104, 117, 123),
        10,
    ),
    "OpenCV's": (("conv1{}", "conv2{}"), ("fc6", "fc7", "fc8"), (128, 128, 128), 22.7),
}
# Outputs, kernel, stride, padding and groups.
TOWER = [
    (96, 11, 4, 0, 1),
    (256, 5, 1, 2, 2),
    (384, 3, 1, 1, 1),
    (384, 3, 1, 1, 2),
    (256, 3, 1, 1, 2),
]
HIDDEN = 64  # 4,096 in the releases, which would make each file 400 MB


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def field(number, data):
    return varint(8 * number + 2) + varint(len(data)) + data


class Seeded:
    def __init__(self):
        self.random, self.top = np.random.default_rng(0), None
        self.model = b""
        self.text = "".join(
            f'input: "data{n}" input_shape {{dim: [1, 3, 227, 227]}}\n' for n in (1, 2)
        )

    def layer(self, name, kind, options="", bottoms=None):
        sources = " ".join(f'bottom: "{bottom}"' for bottom in bottoms or [self.top])
        self.text += f'layer {{name: "{name}" type: "{kind}" {sources} top: "{name}" {options}}}\n'
        self.top = name

    def weigh(self, shape, gain=1.4, bias=None):
        kernel = self.random.normal(0, gain / np.sqrt(np.prod(shape[1:])), shape)
        blobs = b""
        for values in (kernel, self.random.normal(0, 0.1, shape[0]) if bias is None else bias):
            dimensions = field(1, b"".join(map(varint, values.shape)))
            blobs += field(7, field(7, dimensions) + field(5, values.astype("<f4").tobytes()))
        self.model += field(100, field(1, self.top.encode()) + blobs)

    def tower(self, source, pattern):
        self.top, channels = source, 3
        for number, (outputs, kernel, stride, pad, groups) in enumerate(TOWER, 1):
            name = pattern.format(number)
            sizes = f"num_output: {outputs} kernel_size: {kernel} stride: {stride} pad: {pad}"
            self.layer(name, "Convolution", f"convolution_param {{{sizes} group: {groups}}}")
            self.weigh((outputs, channels // groups, kernel, kernel))
            self.layer(f"{name}-relu", "ReLU")
            if number in (1, 2, 5):
                self.layer(
                    f"{name}-pool", "Pooling", "pooling_param {pool: MAX kernel_size: 3 stride: 2}"
                )
            if number in (1, 2):
                self.layer(
                    f"{name}-norm", "LRN", "lrn_param {local_size: 5 alpha: 0.0001 beta: 0.75}"
                )
            channels = outputs
        return self.top


def write_release(owner, folder):
    (patterns, connected, _, span), net, width = RELEASES[owner], Seeded(), 18432
    towers = [net.tower(f"data{n}", pattern) for n, pattern in enumerate(patterns, 1)]
    net.layer("joined", "Concat", bottoms=towers)
    for name in connected[:-1]:
        net.layer(name, "InnerProduct", f"inner_product_param {{num_output: {HIDDEN}}}")
        net.weigh((HIDDEN, width))
        net.layer(f"{name}-relu", "ReLU")
        width = HIDDEN
    net.layer(connected[-1], "InnerProduct", "inner_product_param {num_output: 4}")
    net.weigh((4, width), 0.0004 * span, span * np.array([0.25, 0.25, 0.75, 0.75]))
    if owner == "OpenCV's":
        net.layer("scale", "Power", "power_param {scale: 10}")
    (folder / "goturn.prototxt").write_text(net.text)
    (folder / "goturn.caffemodel").write_bytes(net.model)
    assert convert(folder / "goturn.caffemodel", folder / "goturn.onnx") == owner


def opencv(folder, *words):
    if "TRACKING_PEERS" not in os.environ:
        pytest.skip("needs the OpenCV 4 that ./run test installs")
    command = [sys.executable, Path(__file__).with_name("opencv_goturn.py"), *words]
    env = {**os.environ, "PYTHONPATH": os.environ["TRACKING_PEERS"]}
    return json.loads(subprocess.check_output(command, cwd=folder, env=env))


@pytest.mark.parametrize("owner", RELEASES)
def test_outputs_match_the_caffe_reader(tmp_path, astronaut, owner):
    write_release(owner, tmp_path)
    crops = np.float32([astronaut[None, :227, :227], astronaut[None, 100:327, 50:277]])
    np.save(
        tmp_path / "blobs.npy", (crops - np.float32(RELEASES[owner][2])).transpose(0, 1, 4, 2, 3)
    )
    (ours,) = Session(tmp_path / "goturn.onnx").run({"target": crops[0], "search": crops[1]})[0]
    theirs = np.divide(opencv(tmp_path, "reader"), 10 if owner == "Held's" else 227)
    assert np.abs(ours - [0.25, 0.25, 0.75, 0.75]).max() > 0.01
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("box", [[150, 100, 160, 200], [10, 20, 160, 200]], ids=["inside", "edge"])
def test_boxes_match_tracker_goturn(tmp_path, astronaut, box):
    write_release("OpenCV's", tmp_path)
    frames = astronaut, np.roll(astronaut, 9, 1)
    for index, frame in enumerate(frames):
        cv2.imwrite(str(tmp_path / f"{index}.png"), frame)
    tracker = load_tracker(str(tmp_path / "goturn.onnx"))
    tracker.start(frames[0], Box(*box))
    ours, theirs = tracker.look(frames[1], Box(*box)).box, opencv(tmp_path, "tracker", str(box))
    assert np.abs(np.subtract(ours, box)).max() > 3
    np.testing.assert_allclose(ours, theirs, atol=1.5)


def test_another_file_is_named(tmp_path):
    (tmp_path / "other.caffemodel").write_bytes(b"PK\x03\x04 a part of a zip")
    with pytest.raises(InputError, match="caffemodel"):
        convert(tmp_path / "other.caffemodel", tmp_path / "goturn.onnx")
