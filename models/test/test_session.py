import shutil
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from tracking_models import optimised
from tracking_models.catalogue import CACHE_VARIABLE, WEIGHTS
from tracking_models.session import CPU, CUDA, Compute, Session
from tracking_util.errors import InputError

INPUT = {"x": np.array([1, -2], np.float32)}
FAILURES = ["libraries", "ignored", "creation", "run"]


@pytest.fixture
def model(tmp_path):
    text = '<ir_version: 8, opset_import: ["": 17]> g (float[2] x) => (float[2] y) {y = Abs(x)}'
    onnx.save(onnx.parser.parse_model(text), tmp_path / "abs.onnx")
    return tmp_path / "abs.onnx"


@pytest.fixture
def gpu(monkeypatch):
    """A GPU that fails at the step named, as ONNX Runtime's wheel does on old cards."""

    def install(failure):
        shapes = []

        def step(name):
            if name != "run":
                print(f"chatter at {name}")
            if name == failure:
                raise RuntimeError("no kernel image is available")

        class Claiming(onnxruntime.InferenceSession):
            def __init__(self, path, options, providers, **others):
                wanted = (CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}) in providers
                self.on_gpu = wanted and failure != "ignored"
                if wanted:
                    step("creation")
                super().__init__(path, options, [CPU], **others)

            def get_providers(self):
                return [CUDA, CPU] if self.on_gpu else [CPU]

            def run(self, *words):
                if self.on_gpu:
                    step("run")
                    shapes.append([value.shape for value in words[1].values()])
                return super().run(*words)

        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
        monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: step("libraries"))
        monkeypatch.setattr(onnxruntime, "InferenceSession", Claiming)
        return shapes

    return install


def test_cpu_is_always_the_cpu(model, gpu):
    gpu(None)
    assert Session(model, Compute(device="cpu")).provider == CPU


def test_cuda_is_refused_without_its_package(model, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CPU])
    with pytest.raises(InputError, match="onnxruntime-gpu"):
        Session(model, Compute(device="cuda"))


@pytest.mark.parametrize("failure", FAILURES)
def test_auto_ends_on_the_cpu_and_prints_nothing(model, gpu, failure, capfd, caplog):
    gpu(failure)
    session = Session(model)
    assert [session.run(INPUT)[0].tolist() for _ in range(2)] == [[1, 2], [1, 2]]
    assert session.provider == CPU
    assert capfd.readouterr().out == ""
    assert caplog.text.count("runs on the CPU") == 1


@pytest.mark.parametrize("failure", FAILURES)
def test_cuda_never_falls_back(model, gpu, failure):
    gpu(failure)
    with pytest.raises(InputError, match=r"did not start|no kernel image"):
        Session(model, Compute(device="cuda")).run(INPUT)


def test_a_wrong_input_or_file_is_not_blamed_on_the_gpu(model, gpu, caplog):
    gpu(None)
    session = Session(model)
    with pytest.raises(InputError, match="failed on its input"):
        session.run({"x": np.zeros(3, np.float32)})
    assert session.provider == CUDA
    model.write_text("no model")
    with pytest.raises(InputError, match="not an ONNX model"):
        Session(model)
    assert caplog.text == ""


@pytest.mark.parametrize("path", sorted(WEIGHTS.glob("*.onnx")), ids=lambda path: path.stem)
def test_each_network_has_run_on_the_gpu_before_its_first_use(gpu, monkeypatch, path):
    shapes = gpu(None)
    monkeypatch.setattr("tracking_models.session.suppress", lambda _: nullcontext())
    Session(path)
    assert len(shapes) == 1


def test_a_gpu_sees_one_shape_however_many_people_there_are(gpu):
    on_cpu = Session(path := WEIGHTS / "person_embedding.onnx", Compute(device="cpu"))
    shapes, on_gpu = gpu(None), Session(path)
    for count in (1, 3, 11):
        shape = count, *on_cpu.inputs["crops"][1:]
        crops = {"crops": np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)}
        np.testing.assert_allclose(on_gpu.run(crops)[0], on_cpu.run(crops)[0], atol=1e-4)
    assert len(shapes) == 5
    assert all(shape == shapes[0] for shape in shapes)


def test_a_large_stock_model_gets_a_copy_that_is_never_needed(tmp_path, monkeypatch):
    path = Path(shutil.copy(WEIGHTS / "matting_edges.onnx", tmp_path))
    layers = {"layers": np.random.default_rng(0).integers(256, size=(1, 32, 32, 4), dtype="u1")}
    (expected,) = Session(path).run(layers)
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    monkeypatch.setattr(optimised, "LARGE", 0)
    (stale := tmp_path / "matting_edges-optimised-other").mkdir()
    assert (Session(path).run(layers)[0] == expected).all()
    assert not stale.exists()
    (copy,) = tmp_path.glob("*/weights.bin")
    copy.unlink()
    assert (Session(path).run(layers)[0] == expected).all()
