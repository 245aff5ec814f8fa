"""A systemd user unit that runs one command for ever."""

import re
from collections.abc import Mapping, Sequence

MARK = "# Written by turtlebot-follower's `service install`, which replaces it."
# A service sources nothing, so it is given what the installing terminal had of these.
INHERITED = re.compile(
    r"PATH|PYTHONPATH|PYTHONNOUSERSITE|LD_LIBRARY_PATH|AMENT_PREFIX_PATH|XDG_(CACHE|STATE)_HOME"
    r"|TRACKING_MODELS_CACHE|(ROS|RMW|FASTRTPS|FASTDDS|CYCLONEDDS|CUDA)_\w+"
)


def _quoted(word: str) -> str:
    """Nothing in it is taken for a specifier, a separator or a new line."""
    data = word.replace("%", "%%").encode(errors="surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\]', lambda found: b"\\x%02x" % found[0][0], data)
    return f'"{escaped.decode()}"'


def unit_text(command: Sequence[str], folder: str, environment: Mapping[str, str]) -> str:
    """`command` runs in `folder`, so that relative paths mean what they meant at installation."""
    kept = sorted(f"{n}={value}" for n, value in environment.items() if INHERITED.fullmatch(n))
    words = (_quoted(word.replace("$", "$$")) for word in (f"--chdir={folder}", *command))
    lines = [
        MARK,
        "[Unit]",
        "Description=Person follower",
        "# It waits for neither the network nor the drivers, and never gives up.",
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        f"ExecStart=/usr/bin/env {' '.join(words)}",
        "Restart=always",
        "RestartSec=2",
        "KillMode=mixed",
        "TimeoutStopSec=20",
        "# The launch's files go where no cleaner of /tmp removes them while it runs.",
        "RuntimeDirectory=%N",
        "Environment=TMPDIR=%t/%N PYTHONUNBUFFERED=1",
        *(f"Environment={_quoted(assignment)}" for assignment in kept),
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines) + "\n"
