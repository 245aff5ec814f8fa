"""The options of `track` for a bag's laser."""

import argparse
import sys
from itertools import count
from pathlib import Path

from tqdm import tqdm

from tracking_util.errors import InputError
from tracking_util.files import replacing
from turtlebot_tracking.io.bags import IMAGES, Bag
from turtlebot_tracking.io.camera_place import profile_parameters
from turtlebot_tracking.io.floor_tracks import FloorTracks
from turtlebot_tracking.io.scan_bags import ScanBag
from turtlebot_tracking.sensing.legs import LegSettings
from turtlebot_tracking.tracking.people.leg_tracks import LegTracks


class Laser:
    def __init__(self, args: argparse.Namespace) -> None:
        profile = profile_parameters(args.profile) if args.profile else None
        self._args, self._scans = args, ScanBag(Path(args.source), args.scan_topic, profile)
        self.table = FloorTracks()

    @property
    def is_alone(self) -> bool:
        """Whether the bag has no camera, and nothing is asked of one."""
        args, topics = self._args, self._scans.bag.topics.values()
        if args.box or args.person or args.output or args.video or args.mot or args.colour_topic:
            return False
        return not any(topic.kind in IMAGES for topic in topics)

    def with_camera(self) -> Bag:
        args = self._args
        bag = Bag(Path(args.source), args.colour_topic, args.depth_topic, args.profile)
        bag.scans = self._scans
        return bag

    def track_alone(self, settings: LegSettings) -> None:
        if not self._args.floor_tracks:
            raise InputError(f"{self._args.source} has no camera, so give --floor-tracks FILE.csv")
        if self._args.start or self._args.end is not None:
            raise InputError("--start and --end count a camera's frames, and this bag has none")
        tracks, scans = LegTracks(settings, count(1).__next__), self._scans
        tracks.watcher = self.table.add
        for _, placed in tqdm(
            scans.read(), total=scans.length, unit="scan", leave=False, delay=0.5
        ):
            tracks.update(placed)
        if scans.bag.warning:
            print(f"warning: {scans.bag.warning}", file=sys.stderr)

    def write(self) -> None:
        if path := self._args.floor_tracks:
            with replacing(path) as partial, partial.open("w") as file:
                tracks = self.table.write(file)
            print(f"wrote {tracks} tracks to {path}", file=sys.stderr)
