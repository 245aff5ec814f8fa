"""An ONNX Runtime session that leaves idle cores alone and explains a wrong file."""

from pathlib import Path
from typing import NamedTuple

import onnxruntime

from tracking_util.arrays import Array
from tracking_util.errors import InputError

Signature = dict[str, list[int | None]]  # shapes by name; None where the size is free

DEVICES = ("auto", "cpu", "cuda")
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


class Compute(NamedTuple):
    """Where networks run. `auto` takes CUDA if it works."""

    threads: int = 1
    device: str = "auto"


ONE_THREAD = Compute()


def _providers(device: str) -> list[str]:
    if device != "cpu" and CUDA in onnxruntime.get_available_providers():
        onnxruntime.preload_dlls()
        return [CUDA, CPU]
    if device == "cuda":
        raise InputError("device is cuda, but onnxruntime-gpu is not installed; use auto or cpu")
    return [CPU]


def _signature(tensors: list[onnxruntime.NodeArg]) -> Signature:
    return {t.name: [n if isinstance(n, int) else None for n in t.shape] for t in tensors}


class Session:
    def __init__(self, path: Path, compute: Compute = ONE_THREAD) -> None:
        if not path.is_file():
            raise InputError(f"model file {path} does not exist")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = compute.threads
        options.log_severity_level = 4  # failures are raised; logging would repeat them
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = _providers(compute.device)
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # ONNX Runtime's errors share no base class
            reason = str(error).strip().splitlines()[0]
            raise InputError(f"{path} is not an ONNX model that can be run: {reason}") from None
        self.path = path
        self.inputs = _signature(self._session.get_inputs())
        self.outputs = _signature(self._session.get_outputs())
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.provider: str = self._session.get_providers()[0]
        if compute.device == "cuda":
            # ONNX Runtime would only warn, and carry on with the CPU.
            if self.provider != CUDA:
                raise InputError("device is cuda, but CUDA did not start; see `nvidia-smi`")
            self._session.disable_fallback()

    def run(self, inputs: dict[str, Array]) -> list[Array]:
        try:
            return list(self._session.run(None, inputs))
        except Exception as error:
            reason = " ".join(str(error).split())
            raise InputError(f"{self.path} failed on its input: {reason}") from None

    def mismatch(self, expected: str) -> InputError:
        return InputError(
            f"{self.path} takes {self.inputs} and gives {self.outputs}; expected {expected}"
        )
