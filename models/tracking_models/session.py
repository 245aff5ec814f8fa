"""An ONNX Runtime session that leaves idle cores alone and explains a wrong file."""

import logging
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from tracking_models.optimised import optimised_copy
from tracking_util.arrays import Array
from tracking_util.errors import InputError

Signature = dict[str, list[int | None]]  # shapes by name; None where the size is free

DEVICES = ("auto", "cpu", "cuda")
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# By default cuDNN tries every algorithm for each new shape, which takes seconds.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC"}
GPU_BATCH = 8  # a GPU gets batches of one size, since each new shape is slow there
TYPICAL_SIDE = 256  # pixels, for warming up a network that takes any size


class Compute(NamedTuple):
    """Where networks run. `auto` takes CUDA, and the CPU after any failure of it."""

    threads: int = 1
    device: str = "auto"


ONE_THREAD = Compute()


def _signature(tensors: list[onnxruntime.NodeArg]) -> Signature:
    return {t.name: [n if isinstance(n, int) else None for n in t.shape] for t in tensors}


def _reason(error: Exception) -> str:
    return " ".join(str(error).split())[:400]


def _in_even_batches(
    session: onnxruntime.InferenceSession, inputs: dict[str, Array]
) -> list[Array]:
    ((name, batch),) = inputs.items()
    size = GPU_BATCH, *batch.shape[1:]
    parts = [
        session.run(None, {name: np.resize(batch[first : first + GPU_BATCH], size)})
        for first in range(0, max(len(batch), 1), GPU_BATCH)
    ]
    return [np.concatenate(output)[: len(batch)] for output in zip(*parts, strict=True)]


class Session:
    """ONNX Runtime's errors share no base class, so any exception is caught."""

    def __init__(self, path: Path, compute: Compute = ONE_THREAD) -> None:
        if not path.is_file():
            raise InputError(f"model file {path} does not exist")
        self.path, self._compute = path, compute
        self._session = self._start()
        self.inputs = _signature(self._session.get_inputs())
        self.outputs = _signature(self._session.get_outputs())
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        shapes = [*self.inputs.values(), *self.outputs.values()]
        self._takes_batches = (
            len(self.inputs) == 1
            and None not in shapes[0][1:]
            and all(shape[:1] == [None] for shape in shapes)
        )
        if self.provider == CUDA:
            self._warm_up()

    def _warm_up(self) -> None:
        """The first run on a GPU takes seconds, in which the robot would lose its target."""
        blanks = {}
        for tensor in self._session.get_inputs():
            shape = [
                n or (TYPICAL_SIDE if axis else 1)
                for axis, n in enumerate(self.inputs[tensor.name])
            ]
            kind = tensor.type.removeprefix("tensor(").removesuffix(")")
            with suppress(TypeError):
                blanks[tensor.name] = np.zeros(shape, "float32" if kind == "float" else kind)
        with suppress(InputError):  # the guessed sizes may not fit each other
            self._run(self._session, blanks)

    @property
    def provider(self) -> str:
        return self._session.get_providers()[0]

    def _start(self) -> onnxruntime.InferenceSession:
        device = self._compute.device
        if device == "cpu" or CUDA not in onnxruntime.get_available_providers():
            if device == "cuda":
                raise InputError(
                    "device is cuda, but onnxruntime-gpu is not installed; use auto or cpu"
                )
            return self._on_cpu()
        try:
            return self._on_gpu()
        except Exception as error:
            session = self._on_cpu()  # a wrong file fails here too, and is not the GPU's fault
            if device == "cuda":
                raise InputError(
                    f"device is cuda, but CUDA did not start: {_reason(error)}"
                ) from None
            self._warn(error)
            return session

    def _on_gpu(self) -> onnxruntime.InferenceSession:
        with redirect_stdout(sys.stderr):  # ONNX Runtime prints where a command writes its results
            onnxruntime.preload_dlls()
            session = self._create([(CUDA, CUDA_OPTIONS), CPU])
        if session.get_providers()[0] != CUDA:
            raise RuntimeError("see `nvidia-smi`")
        return session

    def _on_cpu(self) -> onnxruntime.InferenceSession:
        if copy := optimised_copy(self.path):
            with suppress(Exception):  # the original serves as well
                return self._create([CPU], copy)
        try:
            return self._create([CPU])
        except Exception as error:
            problem = f"{self.path} is not an ONNX model that can be run: {_reason(error)}"
            raise InputError(problem) from None

    def _create(
        self, providers: list[Any], optimised: Path | None = None
    ) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._compute.threads
        options.enable_mem_pattern = False  # it keeps a buffer for each shape, and gains no time
        options.log_severity_level = 4  # failures are raised; logging would repeat them
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if optimised:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Its own fallback covers only some failures, and prints.
        session = onnxruntime.InferenceSession(
            optimised or self.path, options, providers, enable_fallback=0
        )
        session.disable_fallback()
        return session

    def _warn(self, error: Exception) -> None:
        logging.warning("the GPU failed, so %s runs on the CPU: %s", self.path.name, _reason(error))

    def run(self, inputs: dict[str, Array]) -> list[Array]:
        session = self._session
        try:
            return self._run(session, inputs)
        except InputError as error:
            if self._compute.device != "auto" or session.get_providers()[0] == CPU:
                raise
            session = self._on_cpu()
            outputs = self._run(session, inputs)  # a wrong input fails here too
            self._session = session
            self._warn(error)
            return outputs

    def _run(self, session: onnxruntime.InferenceSession, inputs: dict[str, Array]) -> list[Array]:
        try:
            if self._takes_batches and session.get_providers()[0] == CUDA:
                return _in_even_batches(session, inputs)
            return list(session.run(None, inputs))
        except Exception as error:
            raise InputError(f"{self.path} failed on its input: {_reason(error)}") from None

    def mismatch(self, expected: str) -> InputError:
        return InputError(
            f"{self.path} takes {self.inputs} and gives {self.outputs}; expected {expected}"
        )
