"""Networks as `train` wrote them in format 2, with every weight made equal to keep them small.

These samples never change.
"""

import lzma
from pathlib import Path

import pytest

from tracking_models.detail import DetailNetwork
from tracking_models.detection.fast import FastDetector
from tracking_models.edges import EdgeNetwork
from tracking_models.embedding import PartEmbedder
from tracking_util.boxes import Box
from turtlebot_tracking import track

SAMPLES = Path(__file__).with_name("format_2")


@pytest.fixture
def stored(tmp_path):
    def unpacked(name):
        path = tmp_path / f"{name}.onnx"
        path.write_bytes(lzma.decompress((SAMPLES / f"{name}.onnx.xz").read_bytes()))
        return path

    return unpacked


@pytest.mark.parametrize("name", ["compact_goturn", "classic_goturn"])
def test_trackers_run(stored, stage, name):
    results = track([stage(100)] * 2, box=(100, 120, 70, 70), tracker=stored(name), short_term=True)
    assert [result.frame for result in results] == [0, 1]


def test_the_other_networks_run(stored, astronaut):
    assert isinstance(FastDetector(stored("person_detector")).detect(astronaut), list)
    assert len(PartEmbedder(stored("person_embedding")).embed(astronaut, [Box(0, 0, 90, 200)])) == 1
    layers = astronaut[:288, :192].repeat(2, axis=2)
    assert DetailNetwork(stored("matting_detail")).refine(layers).shape == (288, 192)
    edges = EdgeNetwork(stored("matting_edges"))
    assert edges.refine(astronaut[:50, :70], astronaut[:50, :70, 0]).shape == (50, 70)


@pytest.mark.parametrize(
    "network", ["compact", "classic", "detector", "identity", "detail", "edges"]
)
def test_each_can_be_fine_tuned(stored, network):
    pytest.importorskip("torch", reason="training needs PyTorch")
    from tracking_training.export import restore
    from tracking_training.recipes import RECIPES

    restore(restored := RECIPES[network].network(), stored(RECIPES[network].weights))
    assert (max(restored.parameters(), key=lambda weights: weights.numel()) == 2**-10).all()
