"""Users' YOLO files, as small graphs with the layouts of the real ones."""

import numpy as np
import pytest

from tracking_models.converters.graph import Graph
from tracking_models.detection.yolo import YoloDetector

IMAGE = np.zeros((208, 832, 3), np.uint8)
# The person is at 192,200,32,16 in the 416x416 letterbox.
EXPECTED = (384, 88, 64, 32)
CELLS = 52**2 + 26**2 + 13**2


def constant_model(path, outputs, zoo=False):
    graph = Graph("yolo")
    graph.input("images", [1, 3, 416, 416])
    if zoo:
        graph.input("image_shape", [1, 2])
    for index, output in enumerate(outputs):
        graph.output(f"output{index}", graph.constant(output), list(output.shape))
    path.write_bytes(graph.serialised())
    return path


def rows(count, width, *filled, at=0):
    table = np.zeros((1, count, width), np.float32)
    for index, row in enumerate(filled, at):
        table[0, index, : len(row)] = row
    return table


def darknet():
    maps = [np.full((1, 3, 85, side, side), -20, np.float32) for side in (13, 26, 52)]
    maps[0][0, 0, :6, 6, 6] = 0, 0, np.log(32 / 116), np.log(16 / 90), 9, 9
    return [raw.reshape(1, 255, *raw.shape[3:]) for raw in maps]


def selected(extra):
    """A person and a bicycle, each with the numbers of a mask or a pose."""
    person, bicycle = (192, 200, 224, 216, 0.9, 0), (20, 180, 90, 230, 0.95, 1)
    return rows(300, 6 + extra, (*bicycle, *[0.7] * extra), (*person, *[0.3] * extra))


def v6():
    table = rows(CELLS, 85, (208, 208, 32, 16, 1, 0.9))
    table[..., 4] = 1
    return table


IN_SHARES = 0.5, 0.5, 32 / 416, 16 / 416
LAYOUTS = {
    "v8": [rows(CELLS, 84, (208, 208, 32, 16, 0.9)).transpose(0, 2, 1).copy()],
    "v6": [v6()],
    "v5": [rows(3 * CELLS, 85, (208, 208, 32, 16, 0.9, 0.9))],
    "x": [rows(CELLS, 85, (0, 0, np.log(4), np.log(2), 0.9, 0.9), at=26 * 52 + 26)],
    "end to end": [selected(0)],
    "end to end, with masks": [selected(32), np.zeros((1, 32, 104, 104), np.float32)],
    "end to end, with poses": [selected(51)],
    "RT-DETR": [rows(300, 6, (*IN_SHARES, 0.9, 0), (0.2, 0.5, 0.1, 0.1, 0.95, 1))],
    "RT-DETR, all scores": [rows(300, 84, (*IN_SHARES, 0.9, 0.02), (0.2, 0.5, 0.1, 0.1, 0, 0.95))],
    "v3 maps": darknet(),
    "zoo": [rows(500, 4, (200, 192, 216, 224)), rows(80, 500, (0.9,))],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_yolo_layouts(tmp_path, layout):
    path = constant_model(tmp_path / "yolo.onnx", LAYOUTS[layout], zoo=layout == "zoo")
    (person,) = YoloDetector(path).detect(IMAGE)
    assert person.box == pytest.approx(EXPECTED, abs=0.01)
