"""Writing a file so that nobody ever sees half of it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tracking_util.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which becomes `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
