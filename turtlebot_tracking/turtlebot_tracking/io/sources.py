"""Telling which kind of source the user has named."""

from pathlib import Path

from tracking_util.errors import InputError
from turtlebot_tracking.io.footage import Footage, FrameFolder, Video


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or any(path.glob("*.mcap"))
    return path.suffix.lower() in (".bag", ".mcap", ".db3")


def open_footage(source: str) -> Footage:
    """A video, a folder of frames, a camera's number or device, or a stream's URL."""
    path = Path(source)
    if "://" in source:
        return Video.of_url(source)
    if source.isdecimal() and not path.exists():
        path = Path(f"/dev/video{int(source)}")
        if not path.exists():
            raise InputError(f"there is no file {source}, and no camera {path}")
    if not path.exists():
        raise InputError(f"{source} does not exist")
    if path.is_char_device():
        return Video.of_camera(path)
    return FrameFolder(path) if path.is_dir() else Video(path)
