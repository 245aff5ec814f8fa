"""Opening what the user names as a video: a file, a camera's number or device, or a URL."""

import ssl
import warnings
from pathlib import Path
from urllib.parse import urlsplit

from tracking_util.errors import InputError
from tracking_util.media.video import VideoReader

SCHEMES = ("http", "https", "rtsp", "rtmp", "tcp", "udp")


def is_stream(source: str) -> bool:
    """A camera or a URL."""
    path = Path(source)
    return "://" in source or path.is_char_device() or (source.isdecimal() and not path.exists())


def open_video(source: str) -> VideoReader:
    if "://" in source:
        return _open_url(source)
    path = Path(source)
    if source.isdecimal() and not path.exists():
        path = Path(f"/dev/video{int(source)}")
        if not path.exists():
            raise InputError(f"there is no file {source}, and no camera {path}")
    if not path.exists():
        raise InputError(f"{source} does not exist")
    if path.is_char_device():
        return VideoReader(str(path), f"the camera {path}", format="v4l2")
    return VideoReader(path)


def _open_url(url: str) -> VideoReader:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"the stream's URL is not valid: {error}") from None
    if parts.scheme not in SCHEMES:
        raise InputError(f"a stream's URL must start with one of {', '.join(SCHEMES)}")
    # Messages leave out the user name and the query, where cameras take a password.
    name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    options = {
        "analyzeduration": "500000",  # µs; FFmpeg would study the stream for 5 s
        "rtsp_flags": "prefer_tcp",
        "tls_verify": "1",
        "ca_file": ssl.get_default_verify_paths().cafile or "",
    }
    with warnings.catch_warnings(action="ignore"):  # of the options that are for other schemes
        return VideoReader(url, name, container_options=options)
