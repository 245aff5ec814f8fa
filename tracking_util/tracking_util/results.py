"""The rule by which every command replaces files.

An earlier result of ours may be replaced, once the new one is complete. Anything else is replaced
only with `--overwrite`, and an input never is.
"""

import argparse
import hashlib
import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tracking_util.errors import InputError
from tracking_util.files import replacing

SOFTWARE = "turtlebot-follower"  # in the metadata of our pictures, videos and networks
MARKS = (SOFTWARE, "matting_service")  # the second is in the cut-outs of release 0.1
CHECKSUMS = ".results.json"  # in a folder of results
Recogniser = Callable[[Path], bool]


def add_overwrite_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace even files that are not earlier results"
    )


def begins_with(pattern: str) -> Recogniser:
    """For text, which has no place for a mark."""

    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(pattern.encode(), file.read(4096)))

    return matches


def beside_report(name: str, *keys: str) -> Recogniser:
    """For a folder of results that has no checksums: its JSON report shows who wrote it."""

    def matches(path: Path) -> bool:
        try:
            report = json.loads(path.with_name(name).read_bytes())
        except (OSError, ValueError):
            return False
        is_ours = isinstance(report, dict) and report.keys() >= set(keys)
        return is_ours and not path.with_name(CHECKSUMS).exists()

    return matches


def check_outputs(
    outputs: Iterable[Path], is_ours: Recogniser, *, overwrite: bool, inputs: Iterable[Path] = ()
) -> None:
    """Call it before the work, and then write each file with `replacing`."""
    read = {_identity(path) for path in inputs if path.exists()}
    for path in filter(Path.exists, outputs):
        if _identity(path) in read:
            raise InputError(f"{path} is an input and would be overwritten; choose another name")
        if not path.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
        if not (overwrite or path.stat().st_size == 0 or is_ours(path)):
            raise InputError(
                f"{path} is not an earlier result, or has been changed since; "
                "choose another name, or add --overwrite"
            )


def _identity(path: Path) -> tuple[int, int]:
    return path.stat().st_dev, path.stat().st_ino


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class ResultFolder:
    """Files with fixed names, in a folder that may hold the user's own files too."""

    path: Path
    names: tuple[str, ...]  # of files and subfolders; they appear in this order
    overwrite: bool = False
    is_ours: Recogniser = lambda _: False  # for a file whose checksum was never noted
    inputs: tuple[Path, ...] = ()

    def check(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"cannot write results in {self.path}: it is not a folder")
        noted = self._noted()

        def is_ours(path: Path) -> bool:
            checksum = noted.get(str(path.relative_to(self.path)))
            return checksum == _checksum(path) if checksum else self.is_ours(path)

        present = [self.path / name for name in self._files_in(self.path)]
        check_outputs(present, is_ours, overwrite=self.overwrite, inputs=self.inputs)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """An empty folder to write in. Its files replace the earlier ones if the block succeeds."""
        self.check()
        self.path.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=self.path) as name:
            yield (scratch := Path(name))
            new = {file: _checksum(scratch / file) for file in self._files_in(scratch)}
            for file in new:
                mode = (scratch / file).parent.stat().st_mode  # a recording's folder is private
                (self.path / file).parent.mkdir(mode, parents=True, exist_ok=True)
                with replacing(self.path / file) as partial:
                    shutil.move(scratch / file, partial)
            with replacing(self.path / CHECKSUMS) as partial:
                partial.write_text(json.dumps(self._noted() | new, indent=2) + "\n")

    def _files_in(self, folder: Path) -> list[str]:
        places = [folder / name for name in self.names]
        paths = [path for place in places for path in (place, *sorted(place.rglob("*")))]
        return [str(path.relative_to(folder)) for path in paths if path.is_file()]

    def _noted(self) -> dict[str, str]:
        try:
            return dict(json.loads((self.path / CHECKSUMS).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}
