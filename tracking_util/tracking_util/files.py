"""Writing a file so that nobody ever sees half of it."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tracking_util.errors import InputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # a failed write names no file


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which becomes `path` if the block succeeds.

    A link at `path` stays a link, and a file that is replaced keeps its permissions.
    """
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
    final = Path(os.path.realpath(path))
    final.parent.mkdir(parents=True, exist_ok=True)
    partial = final.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())  # some file systems report a full disk only now
        with suppress(OSError):  # there is no such file, or its file system has no permissions
            shutil.copymode(final, partial)
        partial.replace(final)
    except OSError as error:
        if str(error.filename) == str(partial) or (error.errno in NO_ROOM and not error.filename):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            partial.unlink()
