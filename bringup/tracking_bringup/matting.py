"""Start the matting service alone, as matting.launch.py does, without ros2 launch."""

import argparse
import sys
from typing import Any

from tracking_bringup.arguments import add_options
from tracking_bringup.description import Arguments, describe
from tracking_bringup.robot import supervise
from tracking_util.commands import exit_status
from tracking_util.settings import settings_of

# The launch arguments that leave nothing to choose here.
ONLY_MATTING: dict[str, Any] = {
    "part": "matting",
    "matting": True,
    "ros1_master": "",
    "console": "off",
    **dict.fromkeys(("button", "composed", "record", "rviz"), False),
}


def main() -> None:
    parser = argparse.ArgumentParser("./run matting", description=__doc__)
    add_options(parser, [name for name, _ in settings_of(Arguments) if name not in ONLY_MATTING])
    args = Arguments(**vars(parser.parse_args()), **ONLY_MATTING)
    sys.exit(exit_status(lambda: supervise(describe(args))))


if __name__ == "__main__":
    main()
