import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tracking_models import catalogue
from tracking_util.errors import InputError


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A hub on loopback that holds one model."""
    file = tmp_path / "hub/owner/net/resolve/abc/model.safetensors"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"weights")
    hub = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    )
    threading.Thread(target=hub.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv(catalogue.CACHE_VARIABLE, str(tmp_path / "cache"))
    yield file
    hub.shutdown()
    hub.server_close()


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
    assert len(weights) == 7
    for path in weights:
        assert path.stat().st_size < 8_000_000
        assert path.with_suffix(".md").exists()
