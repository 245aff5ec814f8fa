"""Start the nodes as robot.launch.py does, without ros2 launch. Any that dies is started again."""

import argparse
import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable

from ament_index_python import get_package_prefix

from tracking_bringup.arguments import add_options
from tracking_bringup.description import Arguments, Description, Process, describe
from tracking_util.commands import exit_status

PR_SET_PDEATHSIG = 1
RESPAWN_DELAY, GRACE = 1.0, 5.0  # s


def _start(process: Process, environment: dict[str, str]) -> subprocess.Popen[bytes]:
    program = f"{get_package_prefix(process.package)}/lib/{process.package}/{process.executable}"
    return subprocess.Popen(
        [program, *process.arguments],
        env={**os.environ, **environment},
        # Even if this process is killed, nothing is left driving the robot.
        preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM),
    )


def _end(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    for child in children:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(GRACE)
        child.kill()


def supervise(description: Description, must_restart: Callable[[], bool] = lambda: False) -> None:
    description.claim()
    for notice in description.notices:
        print(notice, file=sys.stderr)
    children: list[subprocess.Popen[bytes]] = []
    try:
        children += (_start(process, description.environment) for process in description.processes)
        while True:
            time.sleep(RESPAWN_DELAY)
            if must_restart():
                _end(children)
            for index, process in enumerate(description.processes):
                status = children[index].poll()
                if status is not None and process.package != "rviz2":
                    print(f"{process.executable} ended ({status}); restarting it", file=sys.stderr)
                    children[index] = _start(process, description.environment)
    except KeyboardInterrupt:
        pass
    finally:
        _end(children)


def main() -> None:
    parser = argparse.ArgumentParser("./run robot", description=__doc__)
    add_options(parser)
    args = Arguments(**vars(parser.parse_args()))
    sys.exit(exit_status(lambda: supervise(describe(args))))


if __name__ == "__main__":
    main()
