"""Run the tracker, the follower and the guard on a recording, and compare their commands."""

import argparse
import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import rclpy
import yaml
from rclpy.signals import SignalHandlerOptions
from tqdm import tqdm

from tracking_bringup.isolation import isolate
from tracking_bringup.parameter_values import Layer, Values
from tracking_bringup.profiles import load_profile, node_parameters
from tracking_bringup.recording.comparison import Comparison
from tracking_bringup.recording.replay import Replay
from tracking_bringup.recording.schemas import type_name
from tracking_bringup.recording.topics import Role, Topic, topics_for
from tracking_util.commands import exit_status
from tracking_util.errors import InputError
from tracking_util.media.video import writing_video
from tracking_util.results import ResultFolder, add_overwrite_option, beside_report
from turtlebot_tracking.io.bag_readers import BagReader, open_bag

OUTPUTS = VIDEO, TABLE, PLOT, REPORT = "replay.mp4", "commands.csv", "commands.png", "replay.json"
DETECTOR_DELAY = 0.03  # s; on a robot the detector's thread answers about one image later
# A busy machine must not change the result, but a plug-in that hangs is still named.
PATIENT = {"controller_time_limit": 3.0, "source_time_limit": 3.0}
MOST_LINES = 10


def _assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    try:
        if equals:
            return name.strip().removesuffix(":"), yaml.safe_load(value) if value else ""
    except yaml.YAMLError:
        pass
    raise argparse.ArgumentTypeError(f"must be NAME=VALUE, not {text!r}")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run replay", description=__doc__)
    parser.add_argument("bag", type=Path, help="a recording's folder, or its .mcap file")
    parser.add_argument("--output", type=Path, default=Path("output/replay"), metavar="DIR")
    add_overwrite_option(parser)
    parser.add_argument("--params", default="", metavar="FILE", help="overrides the recorded ones")
    parser.add_argument(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="overrides one parameter, such as distance=2",
    )
    parser.add_argument("--profile", default="", help="for a bag that another program recorded")
    parser.add_argument("--namespace", default="", help="of such a bag's topics, and in --params")
    parser.add_argument(
        "--follow", action="store_true", help="follow the nearest person, in a bag with no goal"
    )
    return parser.parse_args()


def _values(args: argparse.Namespace, bag: BagReader) -> Values:
    recorded = [Layer(str(bag.path), own, node) for node, own in (bag.parameters or {}).items()]
    recorded.append(Layer("the replay", PATIENT))
    given = [Layer("--set", dict(args.set))]
    namespace = args.namespace.strip("/")
    values = node_parameters(args.profile, args.params, namespace, under=recorded, over=given)
    # Without a delay the detector runs on a thread, and no two replays would be the same.
    values["tracker"]["detector_delay"] = values["tracker"].get("detector_delay") or DETECTOR_DELAY
    return values


def _played(args: argparse.Namespace, bag: BagReader, values: Values) -> dict[str, Topic]:
    """The topics that the bag has, by its names for them."""
    if bag.parameters is not None:
        wanted = {topic.bag_name: topic for topic in topics_for(bag.parameters)}
    else:
        renamed = load_profile(args.profile).topic if args.profile else str
        space = Path("/", args.namespace)
        wanted = {str(space / renamed(topic.name)): topic for topic in topics_for(values)}
    kinds = {name: info.kind for name, info in bag.topics.items()}
    played = {name: t for name, t in wanted.items() if kinds.get(name) == type_name(t.kind)}
    if not any(topic.role is Role.IMAGE and "color" in topic.name for topic in played.values()):
        name = next(n for n, t in wanted.items() if t.role is Role.IMAGE and "color" in t.name)
        advice = "; give its robot's --profile and --namespace" if bag.parameters is None else ""
        raise InputError(f"{bag.path} has no colour images on {name}{advice}")
    return played


def _run(replay: Replay, bag: BagReader, played: dict[str, Topic], video: Path) -> None:
    count = max(bag.topics[n].messages for n, t in played.items() if "color/image" in t.name)
    rate = min(max(count / max(bag.duration, 1e-3), 1.0), 120.0)
    with closing(replay), writing_video(video, rate) as write:
        for time, view in tqdm(replay.views(), total=count, unit="frame", leave=False, delay=0.5):
            write(view, time)


def _write_results(replay: Replay, warning: str, output: Path) -> dict[str, Any]:
    comparison = Comparison(replay.recorded, replay.replayed, replay.elapsed)
    notes = [*replay.notes, *filter(None, [warning])]
    if not replay.was_asked_to_move:
        notes.append("the bag has no goal, so nothing was followed; --follow adds one")
    elif not replay.recorded.has_commands:
        notes.append("the bag has no commands, so the replay is compared with standing still")
    report = {
        "duration_s": round(replay.elapsed, 2),
        **comparison.largest(),
        "differences": comparison.differences(),
        "notes": notes,
    }
    comparison.write_table(output / TABLE)
    comparison.plot(output / PLOT)
    (output / REPORT).write_text(json.dumps(report, indent=2) + "\n")
    return report


def _summarise(report: dict[str, Any]) -> None:
    spans, duration = report["differences"], report["duration_s"]
    total = sum(span["to_s"] - span["from_s"] for span in spans)
    verdict = f"differ from the recorded ones for {total:.1f} of" if spans else "agree for all"
    print(f"the commands {verdict} {duration:.1f} s")
    for span in spans[:MOST_LINES]:
        print(
            "  from {from_s:.2f} to {to_s:.2f} s, by up to {largest_linear_m_s:.2f} m/s "
            "and {largest_angular_rad_s:.2f} rad/s".format(**span)
        )
    for note in report["notes"]:
        print(f"  {note}")


def _replay(args: argparse.Namespace) -> None:
    bag = open_bag(args.bag)
    if not bag.is_ros2:
        raise InputError(f"{args.bag} is a ROS 1 bag; convert it with rosbags-convert first")
    values = _values(args, bag)
    played = _played(args, bag, values)
    is_ours = beside_report(REPORT, "duration_s", "differences", "notes")
    results = ResultFolder(args.output, OUTPUTS, args.overwrite, is_ours)
    results.check()
    isolate()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    replay = Replay(bag, played, values, follow=args.follow)
    with results.writing() as folder:
        _run(replay, bag, played, folder / VIDEO)
        report = _write_results(replay, bag.warning, folder)
    _summarise(report)
    print(f"wrote {', '.join(OUTPUTS)} in {args.output}")


def main() -> None:
    status = exit_status(lambda: _replay(_arguments()))
    rclpy.try_shutdown()
    sys.exit(status)


if __name__ == "__main__":
    main()
