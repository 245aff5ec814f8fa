"""What our command-line programs share."""

import argparse
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TextIO

from tracking_util.errors import InputError

# OpenCV, ONNX Runtime, PyTorch and the loader each have an error of their own for it.
NO_MEMORY = re.compile(
    "bad_alloc|(failed to|can't|cannot) allocate|failed to map segment", re.IGNORECASE
)


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more, not {text}")
        return int(text)

    return whole_number


def explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


@contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    """Standard output for a command's data. What anything else prints goes to standard error."""
    sys.stdout.flush()
    with open(os.dup(1), "w", buffering=1) as reserved, redirect_stdout(sys.stderr):
        os.dup2(2, 1)
        try:
            yield reserved
        finally:
            os.dup2(reserved.fileno(), 1)


def _interrupt_on_signals() -> None:
    """So that partial files are removed. A script's background job would even ignore SIGINT."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def watch_signals() -> Callable[[], bool]:
    """From now on Ctrl-C and its kin only make the returned function true.

    The handler takes no lock, as `Event.set` would: a second signal may interrupt it.
    """
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: received.append(number))
    return lambda: bool(received)


def _fail(message: str, status: int) -> int:
    with suppress(OSError):  # after a hang-up there is no terminal
        print(message, file=sys.stderr)
    return status


def exit_status(command: Callable[[], int | None]) -> int:
    """Run it, with one line instead of a traceback for what the user can mend."""
    _interrupt_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name need not be UTF-8
    try:
        return command() or 0
    except KeyboardInterrupt:
        return _fail("interrupted", 128 + signal.SIGINT)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        return 128 + signal.SIGPIPE
    except (InputError, OSError) as error:
        return _fail(f"error: {explained(error)}", 1)
    except Exception as error:
        if not (isinstance(error, MemoryError) or NO_MEMORY.search(str(error))):
            raise
        return _fail("error: there is not enough memory; close programs or use smaller pictures", 1)
