import onnxruntime
import pytest

from tracking_models.catalogue import WEIGHTS
from tracking_models.session import CPU, CUDA, Compute, Session
from tracking_util.errors import InputError

MODEL = WEIGHTS / "person_embedding.onnx"
without_gpu = pytest.mark.skipif(CUDA in onnxruntime.get_available_providers(), reason="has CUDA")


def test_cpu_is_always_the_cpu():
    assert Session(MODEL, Compute(device="cpu")).provider == CPU


@without_gpu
def test_cuda_is_refused_without_its_package():
    with pytest.raises(InputError, match="onnxruntime-gpu"):
        Session(MODEL, Compute(device="cuda"))


@without_gpu
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_only_auto_falls_back_when_cuda_does_not_start(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    assert Session(MODEL).provider == CPU
    with pytest.raises(InputError, match="did not start"):
        Session(MODEL, Compute(device="cuda"))
