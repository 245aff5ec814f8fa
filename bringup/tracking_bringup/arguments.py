"""The launch arguments as command-line options."""

import argparse
from collections.abc import Collection

from tracking_bringup.description import Arguments
from tracking_util.settings import settings_of


def add_options(parser: argparse.ArgumentParser, only: Collection[str] = ()) -> None:
    for name, item in settings_of(Arguments):
        if only and name not in only:
            continue
        option = "--params" if name == "params_file" else f"--{name.replace('_', '-')}"
        common = {"dest": name, "default": item.default, "help": item.description}
        if isinstance(item.default, bool):
            parser.add_argument(option, action=argparse.BooleanOptionalAction, **common)
        else:
            parser.add_argument(option, choices=item.choices or None, **common)
