import hashlib

import pytest

from tracking_models import catalogue
from tracking_util.errors import InputError


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A hub on disk that holds one model."""
    file = tmp_path / "hub/owner/net/resolve/abc/model.safetensors"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"weights")
    monkeypatch.setenv("HF_ENDPOINT", (tmp_path / "hub").as_uri())
    monkeypatch.setenv(catalogue.CACHE_VARIABLE, str(tmp_path / "cache"))
    return file


SOURCE = catalogue.HubFile("owner/net", "abc", hashlib.sha256(b"weights").hexdigest(), "MIT")


def test_a_converted_model_then_works_offline(served):
    first = catalogue.converted(SOURCE, lambda path: path.read_bytes().upper())
    served.unlink()
    assert catalogue.converted(SOURCE, None) == first
    assert first.read_bytes() == b"WEIGHTS"


@pytest.mark.parametrize(("content", "message"), [(b"weigh", "checksum"), (None, "copy another")])
def test_a_failed_download_leaves_nothing(served, content, message):
    served.write_bytes(content) if content else served.unlink()
    with pytest.raises(InputError, match=message):
        catalogue.download(SOURCE)
    assert not list(catalogue.cache_folder().iterdir())


def test_shipped_weights_are_small_and_have_cards():
    weights = list(catalogue.WEIGHTS.glob("*.onnx"))
    assert len(weights) == 5
    for path in weights:
        assert path.stat().st_size < 8_000_000
        assert path.with_suffix(".md").exists()
