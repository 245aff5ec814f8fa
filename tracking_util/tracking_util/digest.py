"""Telling whether saved results came from the code that is installed now."""

import hashlib
from functools import cache
from importlib import import_module
from pathlib import Path


@cache
def code_digest(*packages: str) -> str:
    """It changes with the source and the weights of those packages."""
    digest = hashlib.sha256()
    for package in packages:
        for path in sorted(Path(import_module(package).__path__[0]).rglob("*")):
            if path.suffix in (".py", ".onnx"):
                digest.update(path.read_bytes())
    return digest.hexdigest()
