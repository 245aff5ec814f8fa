"""What following costs, with a process for each node and a 30 Hz camera."""

import tempfile
import time
from bisect import bisect_left
from pathlib import Path

import numpy as np
from geometry_msgs.msg import Twist

from tracking_interfaces.msg import Target
from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_system_tests.harness import ROBOT, Program, User, private_ros, running
from tracking_system_tests.standin import Habits, StandIn
from tracking_util.ros.clock import seconds

NODES = ("tracker", "follower", "guard")
WARM_UP = 10.0  # s


def _latencies(
    stamps: list[tuple[float, float]], requests: list[float], commands: list[float]
) -> list[float]:
    """From an image's stamp to the first velocity after the follower's answer to that image."""
    latencies = []
    for stamp, tracked in stamps[:-5]:
        request = requests[min(bisect_left(requests, tracked), len(requests) - 1)]
        latencies.append(commands[min(bisect_left(commands, request), len(commands) - 1)] - stamp)
    return latencies


def measure(size: tuple[int, int], duration: float) -> list[float]:
    with tempfile.TemporaryDirectory() as folder, private_ros():
        Path(folder, "standin.yaml").touch()
        only_following = ("--no-matting", "--no-button", "--console", "off")
        options = ("--profile", f"{folder}/standin.yaml", *only_following)
        robot, user = StandIn(Habits(size, rate=30, odometry_rate=50)), User()
        with running(robot, user), Program(*ROBOT, *options) as program:
            user.wait_until_active()
            user.select()
            result = user.follow()
            robot.room.walking = 0.3
            stamps, requests, commands = list[tuple[float, float]](), list[float](), list[float]()

            def sent(info: dict[str, int]) -> float:
                return info["source_timestamp"] * 1e-9

            user.create_subscription(
                Target, "target", lambda m, i: stamps.append((seconds(m.header.stamp), sent(i))), 50
            )
            user.create_subscription(
                Twist, "cmd_vel_requested", lambda _, i: requests.append(sent(i)), 50
            )
            user.create_subscription(Twist, "cmd_vel", lambda _, i: commands.append(sent(i)), 50)
            processes = [program.child(name) for name in NODES]
            time.sleep(WARM_UP)
            stamps.clear()
            for process in processes:
                process.cpu_percent()
            memory = []
            for pause in (0, duration / 2, duration / 2):
                time.sleep(pause)
                memory.append(sum(p.memory_info().rss for p in processes))
            handled, loads = list(stamps), [p.cpu_percent() for p in processes]
            memory.append(sum(p.memory_full_info().pss for p in processes))
            if result():
                raise OSError(f"the goal ended early: {result().message}")
    latency = np.percentile(_latencies(handled, requests, commands), 95)
    return [
        len(handled) / duration,
        1000 * float(latency),
        *loads,
        sum(loads),
        *(size / 1e6 for size in memory),
    ]


def report(bench: Bench) -> None:
    rows = [
        [
            "{}x{}".format(*size),
            f"{duration:g}",
            *(f"{v:.1f}" for v in bench.once(measure, size, duration)),
        ]
        for size, duration in (
            ((640, 480), 60 * bench.minutes),
            ((1280, 720), min(60 * bench.minutes, 30)),
        )
    ]
    loads = [f"{name} [%]" for name in (*NODES, "all")]
    memory = ["RSS at first [MB]", "RSS half-way [MB]", "RSS at last [MB]", "PSS at last [MB]"]
    columns = ["", "run [s]", "frames/s", "latency p95 [ms]", *loads, *memory]
    table("Cost of following", columns, rows)
