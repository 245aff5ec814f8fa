"""The options with which commands choose a tracker."""

import argparse
from collections.abc import Callable

from tracking_models.session import DEVICES, Compute
from tracking_util.boxes import Box
from tracking_util.commands import at_least
from tracking_util.errors import InputError
from turtlebot_tracking.tracking import selection
from turtlebot_tracking.tracking.alone import Alone
from turtlebot_tracking.tracking.frames import Detections, Frame
from turtlebot_tracking.tracking.long_term import LongTerm
from turtlebot_tracking.tracking.models import load_finder, load_tracker
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import Estimate
from turtlebot_tracking.tracking.worker import Worker


def add_tracker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tracker", default="compact", metavar="compact|classic|FILE.onnx")
    parser.add_argument("--short-term", action="store_true", help="GOTURN alone, without identity")
    parser.add_argument("--k1", type=float, default=2.0, help="the classic GOTURN's context factor")
    parser.add_argument("--k2", type=float, default=2.0, help="the classic GOTURN's search factor")
    parser.add_argument("--threads", type=at_least(1), default=1, help="for each network")
    parser.add_argument("--device", choices=DEVICES, default="auto")


class TrackerChoice:
    def __init__(self, args: argparse.Namespace) -> None:
        self._short_term = args.short_term
        compute = Compute(args.threads, args.device)
        self._goturn = load_tracker(args.tracker, compute, k1=args.k1, k2=args.k2)
        self._finder = load_finder(PeopleSettings(), compute)

    def most_prominent(self, frame: Frame) -> Box | None:
        try:
            return selection.nearest(frame, self._finder.sure_of(self._finder.find(frame))).box
        except InputError:
            return None

    def start(
        self, frame: Frame, box: Box, *, is_person: bool = False
    ) -> Callable[[Frame], Estimate]:
        """The function to give each later frame to."""
        if self._short_term:
            return Alone(self._goturn, frame, box).update
        parts = self._goturn, self._finder, Worker[Detections](delay=0.0)
        return LongTerm(*parts, frame, box, is_person=is_person).update
