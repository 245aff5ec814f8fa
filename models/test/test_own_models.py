"""Users' ONNX files, as small graphs with the layouts of the real ones."""

import numpy as np
import pytest

from tracking_models.converters.graph import Graph
from tracking_models.detection.yolo import YoloDetector
from tracking_models.segmenters import OwnSegmenter
from tracking_util.errors import InputError


def constant_model(path, outputs):
    graph = Graph("yolo")
    graph.input("images", [1, 3, 416, 416])
    for index, output in enumerate(outputs):
        graph.output(f"output{index}", graph.constant(output), list(output.shape))
    path.write_bytes(graph.serialised())
    return path


@pytest.mark.parametrize(
    ("side", "offset", "scaling", "expected"),
    [
        ("any", 0.5, "auto", 0.5 + 0.6 / 4),  # MODNet
        (1024, 0.5, "auto", 0.5 + 0.3 / 4),  # ISNet
        (1024, 0.5, "modnet", 0.5 + 0.6 / 4),
        (320, 0.5, "auto", 0.5 + 0.315 / 0.229 / 4),  # U2-Net
        (1024, -1.0, "auto", 1 / (1 + np.exp(1 - 0.315 / 0.229 / 4))),  # BiRefNet gives logits
    ],
)
def test_each_family_of_matting_models_gets_its_own_scaling(
    tmp_path, side, offset, scaling, expected
):
    graph = Graph("matting")
    red = graph.op("Slice", graph.input("input", [1, 3, side, side]), [0], [1], [1])
    graph.output("output", graph.op("Add", graph.op("Div", red, 4.0), offset), [1, 1, side, side])
    (tmp_path / "m.onnx").write_bytes(graph.serialised())
    model = OwnSegmenter(tmp_path / "m.onnx", scaling=scaling)
    image = np.full((*model.size, 3), (0, 0, 204), np.uint8)
    assert model.segment(image)[9, 9] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("kind", "named"), [(YoloDetector, "a YOLO"), (OwnSegmenter, "MODNet")])
def test_a_wrong_file_says_what_was_expected(tmp_path, kind, named):
    with pytest.raises(InputError, match=f"expected .*{named}"):
        kind(constant_model(tmp_path / "classifier.onnx", [np.zeros((1, 1000), np.float32)]))
    (tmp_path / "page.onnx").write_text("<html>")
    with pytest.raises(InputError, match="not an ONNX model"):
        kind(tmp_path / "page.onnx")
