"""Save each command's help, which `./run` shows until that command is installed.

Run it after changing an option: `cd bringup && ../run exec python -m provision.save_help`.
"""

import io
import os
import runpy
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

from provision.commands import COMMANDS, HELP


def help_of(program: tuple[str, ...]) -> str:
    sys.argv = [*program, "--help"]
    with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
        runpy.run_module(program[0], run_name="__main__")
    return text.getvalue()


def main(folder: Path) -> None:
    os.environ["COLUMNS"] = "100"
    for name, command in COMMANDS.items():
        try:
            if command.program:
                (folder / f"{name}.txt").write_text(help_of(command.program))
        except ImportError as error:
            print(f"skipping {name}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else HELP)
