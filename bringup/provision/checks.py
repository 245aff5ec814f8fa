"""`./run test`.

The system's tests run in real time, and leave much of the processor idle. So their files run side
by side, each worker in a ROS domain of its own, and all else runs beside them at a low priority.
"""

import os
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import IO

from provision import layout

SYSTEM = "tracking_system_tests"
MOST_WORKERS = 4
LOW_PRIORITY = ("nice", "-n", "12")
INTERRUPTED = (-signal.SIGINT, 128 + signal.SIGINT)
LINTERS = {
    "ruff check": layout.module("ruff", "check", "--no-cache"),
    "ruff format": layout.module("ruff", "format", "--check", "--no-cache"),
    "mypy": layout.module("mypy"),
}


def _colcon(*words: str) -> tuple[str, ...]:
    bases = ("--build-base", str(layout.BUILD), "--install-base", str(layout.INSTALL))
    options = ("--return-code-on-test-failure", "--executor", "sequential")
    output = ("--event-handlers", "console_direct+", "desktop_notification-")
    return tuple(
        layout.sourced(*layout.module("colcon", "test", *bases, *options, *output, *words))
    )


def _failures(checks: dict[str, tuple[str, ...]], log: IO[str] | None = None) -> list[str]:
    """Every check runs, even after one has failed."""
    failed, environment = list[str](), layout.ros_environment()
    for name, program in checks.items():
        print(f"==> {name}", file=log, flush=True)
        status = subprocess.call(program, cwd=layout.ROOT, env=environment, stdout=log, stderr=log)
        if status in INTERRUPTED:  # Ctrl-C reaches it, but not a thread that waits for it
            return [*failed, name]
        failed += [name] * bool(status)
    return failed


def _side_by_side() -> list[str]:
    # Or two tests would download one model at once. If it fails, those tests say so.
    _failures({"models": tuple(layout.sourced(*layout.module("tracking_models.prefetch")))})
    workers = str(min(len(os.sched_getaffinity(0)), MOST_WORKERS))
    spread = ("--pytest-args", "-n", workers, "--dist", "loadfile")
    others = LINTERS | {"colcon test of the other packages": _colcon("--packages-skip", SYSTEM)}
    with tempfile.TemporaryFile("a+") as log, ThreadPoolExecutor(1) as beside:
        quiet = {name: (*LOW_PRIORITY, *program) for name, program in others.items()}
        rest = beside.submit(_failures, quiet, log)
        failed = _failures(
            {"colcon test of the system": _colcon("--packages-select", SYSTEM, *spread)}
        )
        failed += rest.result()
        log.seek(0)
        print(log.read(), end="")
    return failed


def run_checks(words: list[str]) -> int:
    """With `words`, which go to colcon test, one thing runs after another."""
    failed = _failures(LINTERS | {"colcon test": _colcon(*words)}) if words else _side_by_side()
    print(f"FAILED: {', '.join(failed)}" if failed else "All checks passed")
    return int(bool(failed))
