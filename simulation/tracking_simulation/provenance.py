"""Which code a result came from."""

import hashlib
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from glob import escape
from importlib import import_module
from pathlib import Path

from tracking_bringup.node_specs import NODES
from tracking_bringup.parameter_values import Values

PACKAGES = (
    "tracking_bringup",
    "tracking_models",
    "tracking_simulation",
    "tracking_util",
    "turtlebot_tracking",
)
SIMULATED = ("guard", "tracker", "follower")


@cache
def commit() -> str:
    """Empty outside a checkout."""
    words = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    try:
        done = subprocess.run(words, cwd=Path(__file__).resolve().parent, capture_output=True)
    except FileNotFoundError:
        return ""
    return done.stdout.decode().strip()


def _code_of(module: str) -> list[Path]:
    """Its whole package; for a lone module, also those beside it, which it may import."""
    top = sys.modules.get(name := module.partition(".")[0]) or import_module(name)
    if not hasattr(top, "__path__"):
        return sorted(Path(top.__file__ or "").parent.glob("*.py"))
    files = (path for folder in top.__path__ for path in Path(folder).rglob("*"))
    return sorted(path for path in files if path.is_file() and "__pycache__" not in path.parts)


def _named_in(values: Values) -> Iterator[Path]:
    """The code of the plug-ins, and any file that a parameter names, with its external data."""
    for node in SIMULATED:
        for name, setting in NODES[node].parameters(values[node]).items():
            if not isinstance(value := values[node].get(name), str):
                continue
            if setting.seam:
                yield from _code_of(setting.seam.find(value).__module__)
            if (path := Path(value).expanduser()).is_file():
                yield from sorted(filter(Path.is_file, path.parent.glob(f"{escape(path.name)}*")))


@cache
def _checksum(path: Path, _changed: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def digest(values: Values, modules: Iterable[str] = ()) -> str:
    files = [path for module in (*PACKAGES, *modules) for path in _code_of(module)]
    checksums = (_checksum(p, p.stat().st_mtime_ns) for p in [*files, *_named_in(values)])
    return hashlib.sha256(b"".join(checksums)).hexdigest()
