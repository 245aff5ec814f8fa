"""The options with which commands choose a tracker."""

import argparse
import json
from contextlib import suppress
from dataclasses import replace

from tracking_models.session import DEVICES
from tracking_util.commands import at_least
from tracking_util.errors import InputError
from tracking_util.settings import SettingError, build, settings_of
from turtlebot_tracking.tracking.pipeline import TrackingSettings
from turtlebot_tracking.tracking.seams import TRACKERS


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"must be NAME=VALUE, not {text!r}")
    return name.strip().removesuffix(":"), value  # ROS users write NAME:=VALUE


def add_tracker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tracker", default="compact", metavar="compact|classic|FILE.onnx|PLUGIN")
    parser.add_argument("--detector", default="fast", metavar="fast|detr|FILE.onnx|PLUGIN")
    parser.add_argument("--embedder", default="parts", metavar="parts|FILE.onnx|PLUGIN")
    parser.add_argument(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter of the tracker or of a plug-in, such as people.period=0.2",
    )
    parser.add_argument("--short-term", action="store_true", help="GOTURN alone, without identity")
    parser.add_argument("--k1", type=float, default=2.0, help="the classic GOTURN's context factor")
    parser.add_argument("--k2", type=float, default=2.0, help="the classic GOTURN's search factor")
    parser.add_argument("--threads", type=at_least(1), default=1, help="for each network")
    parser.add_argument("--device", choices=DEVICES, default="auto")


def tracking_settings(args: argparse.Namespace) -> TrackingSettings:
    is_file = args.tracker.lower().endswith(".onnx")
    is_plugin = not is_file and (":" in args.tracker or args.tracker in TRACKERS.names())
    values: dict[str, object] = {
        "tracker" if is_plugin else "model": args.tracker,
        "long_term": not args.short_term,
        **{name: getattr(args, name) for name in ("detector", "embedder", "k1", "k2", "device")},
        **dict(args.set),
    }
    try:
        declared = dict(settings_of(TrackingSettings, values=values))
        for name, text in args.set:
            if name in declared and not isinstance(declared[name].default, str):
                with suppress(ValueError):  # it stays text, and `build` says what was expected
                    values[name] = json.loads(text.lower())
        settings = build(TrackingSettings, values)
    except SettingError as error:
        raise InputError(str(error)) from None
    return settings if "threads" in values else replace(settings, threads=args.threads)
