"""What our command-line programs share."""

import argparse
import signal
import sys
from collections.abc import Callable

from tracking_util.errors import InputError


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


def exit_status(command: Callable[[], int | None]) -> int:
    """Run it, with one line instead of a traceback for what the user can mend."""
    # So that partial files are removed. A script's background job would even ignore SIGINT.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        return command() or 0
    except (InputError, OSError) as error:
        print(f"error: {explained(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
