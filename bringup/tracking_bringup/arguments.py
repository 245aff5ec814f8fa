"""The launch arguments as command-line options."""

import argparse
from collections.abc import Collection

from tracking_bringup.description import Arguments
from tracking_util.settings import settings_of


def _option(name: str) -> str:
    return "params" if name == "params_file" else name.replace("_", "-")


def as_options(args: Arguments) -> list[str]:
    """Those that differ from their defaults."""
    given = {_option(n): value for n, value in vars(args).items() if value != vars(Arguments())[n]}
    return [
        f"--{'no-' * (not value)}{name}" if isinstance(value, bool) else f"--{name}={value}"
        for name, value in given.items()
    ]


def add_options(parser: argparse.ArgumentParser, only: Collection[str] = ()) -> None:
    for name, item in settings_of(Arguments):
        if only and name not in only:
            continue
        option = f"--{_option(name)}"
        common = {"dest": name, "default": item.default, "help": item.description}
        if isinstance(item.default, bool):
            parser.add_argument(option, action=argparse.BooleanOptionalAction, **common)
        else:
            parser.add_argument(option, choices=item.choices or None, **common)
