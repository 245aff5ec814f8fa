"""Copies of the large stock models as ONNX Runtime lays them out for this processor.

Such a copy is mapped into memory as it is, which takes a tenth of the time.
"""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import onnxruntime

from tracking_models.catalogue import cache_folder

LARGE = 100_000_000  # bytes
MODEL = "model.onnx"


def optimised_copy(path: Path) -> Path | None:
    """None for any other model, and where the cache cannot be written to."""
    if path.parent != cache_folder() or path.stat().st_size < LARGE:
        return None
    with suppress(Exception):  # ONNX Runtime's errors share no base class
        features = re.findall(r"^(?:flags|Features).*", Path("/proc/cpuinfo").read_text(), re.M)
        key = hashlib.sha256(f"{onnxruntime.__version__}{features[:1]}".encode()).hexdigest()[:8]
        folder = path.with_name(f"{path.stem}-optimised-{key}")
        if not folder.exists():
            for stale in path.parent.glob(f"{path.stem}-optimised-*"):
                shutil.rmtree(stale)
            _write(path, folder)
        return folder / MODEL
    return None


def _write(path: Path, folder: Path) -> None:
    with TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
        (partial := Path(scratch, "copy")).mkdir()
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = str(partial / MODEL)
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        entry = "session.optimized_model_external_initializers_file_name"
        options.add_session_config_entry(entry, "weights.bin")
        onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        for written in partial.iterdir():
            with written.open("rb") as file:
                os.fsync(file.fileno())  # or a power cut could leave a copy of zeros
        partial.rename(folder)
