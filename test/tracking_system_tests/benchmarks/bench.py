"""What the parts of the benchmark share: their inputs, their saved results, and tables."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tracking_util.digest import code_digest
from tracking_util.files import replacing

PACKAGES = (
    "matting_service",
    "tracking_bringup",
    "tracking_models",
    "tracking_util",
    "turtlebot_tracking",
)


class MissingInput(Exception):
    """The part is skipped, with this as the reason."""


@dataclass(frozen=True)
class Bench:
    data: Path
    output: Path
    peers: Path | None
    mot: Path | None
    market: Path | None
    training: list[Path]
    width: int
    jobs: int
    minutes: float
    trackers: list[str]
    seeds: int

    def folder(self, name: str) -> Path:
        if not (self.data / name).is_dir():
            raise MissingInput(f"there is no folder {self.data / name}; give --data")
        return self.data / name

    def peer(self, name: str) -> Path | None:
        if self.peers and (self.peers / name).is_file():
            return self.peers / name
        print(f"skipping a peer: --peers has no {name}")
        return None

    def place(self, *key: object) -> Path:
        """Results are reused only while the code and the weights stay the same."""
        inputs = hashlib.sha256(repr((self.data, key)).encode()).hexdigest()[:6]
        name = re.sub(r"\W+", "-", " ".join(map(str, key)))[-80:]
        return self.output / code_digest(*PACKAGES)[:8] / f"{name}-{inputs}"

    def once(self, measure: Callable[..., Any], *inputs: object) -> Any:
        path = self.place(measure.__name__, *inputs).with_suffix(".json")
        if not path.exists():
            result = json.dumps(measure(*inputs))
            with replacing(path) as partial:
                partial.write_text(result)
        return json.loads(path.read_text())


def with_opencv_4() -> dict[str, str]:
    """An environment in which `cv2` is the release that has the peer trackers."""
    if "TRACKING_PEERS" not in os.environ:
        raise MissingInput("OpenCV 4 is installed by ./run; start this by it")
    path = os.pathsep.join([os.environ["TRACKING_PEERS"], os.environ.get("PYTHONPATH", "")])
    return {**os.environ, "PYTHONPATH": path}


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [columns, ["---"] * len(columns), *rows]
    print(
        f"\n{title}\n",
        *(f"| {' | '.join(map(str, line))} |" for line in lines),
        sep="\n",
        flush=True,
    )
