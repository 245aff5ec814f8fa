"""Telling which kind of source the user has named."""

from pathlib import Path

from tracking_util.errors import InputError
from tracking_util.media.streams import open_video
from turtlebot_tracking.io.footage import Footage, FrameFolder, Video

BAG_PARTS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")  # as `ros2 bag record` names them


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return any(p.name == "metadata.yaml" or p.name.endswith(BAG_PARTS) for p in path.iterdir())
    return path.name.lower().endswith((".bag", *BAG_PARTS))


def open_source(
    source: str, colour_topic: str | None, depth_topic: str | None, profile: str | None
) -> Footage:
    """A bag, a video, a folder of frames, a camera's number or device, or a stream's URL."""
    path = Path(source)
    if path.exists() and is_bag(path):
        from turtlebot_tracking.io.bags import Bag  # slow to import

        return Bag(path, colour_topic, depth_topic, profile)
    if profile or colour_topic or depth_topic:
        raise InputError("--profile, --colour-topic and --depth-topic are only for a bag")
    return FrameFolder(path) if path.is_dir() else Video(open_video(source))
