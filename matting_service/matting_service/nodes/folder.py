"""The one folder that callers on the ROS network may read from and write to."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile

from tracking_util.errors import InputError


class Folder:
    def __init__(self, root: Path) -> None:
        root.expanduser().mkdir(parents=True, exist_ok=True)
        self._root = root.expanduser().resolve()

    def file(self, name: str) -> Path:
        """The same answer whether or not something exists outside, so nothing is learnt of it."""
        try:
            path = (
                self._root / (os.path.expanduser(name) if name.startswith("~/") else name)
            ).resolve()
            if path.is_relative_to(self._root) and path.is_file():
                return path
        except (OSError, RuntimeError, ValueError):  # too long, a loop of links, a null byte
            pass
        raise InputError(
            f"{name[:200]!r} is not a file inside {self._root}, the only folder that is read"
        )

    def save(self, stem: str, writers: dict[str, Callable[[Path], None]]) -> list[Path]:
        """Write STEM-N-KIND.png for every kind or none, with the first N that replaces nothing."""
        stem = re.sub(r"[^\w-]", "_", stem)[:50]
        for number in count(1):
            paths = [self._root / f"{stem}-{number}-{kind}.png" for kind in writers]
            if not any(map(os.path.lexists, paths)):
                break
        with ExitStack() as scratch, ExitStack() as undo:
            for path, write in zip(paths, writers.values(), strict=True):
                partial = scratch.enter_context(
                    NamedTemporaryFile(dir=self._root, prefix=".partial-")
                )
                write(Path(partial.name))
                os.fsync(partial.fileno())  # some file systems report a full disk only now
                os.link(partial.name, path)  # unlike a rename, it fails if the name is taken
                undo.callback(path.unlink)
            undo.pop_all()
        return paths
