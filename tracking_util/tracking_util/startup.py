"""`python -m tracking_util.startup MODULE ...` runs a command, as `./run` does."""

import runpy
import signal
import sys


def quiet_interrupt() -> None:
    """Until `exit_status` takes over, Ctrl-C ends the process: imports have nothing to undo."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # `./run` has held it back


if __name__ == "__main__":
    from tracking_util.commands import exit_status

    def run_module() -> None:
        quiet_interrupt()
        runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)

    sys.exit(exit_status(run_module))
