"""The launch arguments as command-line options."""

import argparse
from collections.abc import Collection

from tracking_bringup.description import Arguments
from tracking_util.settings import settings_of


def parse(parser: argparse.ArgumentParser, only: Collection[str] = ()) -> Arguments:
    for name, item in settings_of(Arguments):
        if only and name not in only:
            continue
        option = "--params" if name == "params_file" else f"--{name.replace('_', '-')}"
        common = {"dest": name, "default": item.default, "help": item.description}
        if isinstance(item.default, bool):
            parser.add_argument(option, action=argparse.BooleanOptionalAction, **common)
        else:
            parser.add_argument(option, choices=item.choices or None, **common)
    return Arguments(**vars(parser.parse_args()))
