"""Image messages as arrays: colour as BGR bytes, depth in metres. Imports no ROS."""

import io
from typing import Any, Protocol, runtime_checkable

import cv2
import numpy as np
import PIL.Image

from tracking_util.arrays import Array

# Encoding: element type, channels, conversion. OpenCV names Bayer patterns from pixel (1, 1).
COLOUR = {
    "bgr8": ("u1", 3, None),
    "8UC3": ("u1", 3, None),
    "rgb8": ("u1", 3, cv2.COLOR_RGB2BGR),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2BGR),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2BGR),
    "mono8": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "8UC1": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "bayer_grbg8": ("u1", 1, cv2.COLOR_BayerGB2BGR),
    "bayer_gbrg8": ("u1", 1, cv2.COLOR_BayerGR2BGR),
    "bayer_rggb8": ("u1", 1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": ("u1", 1, cv2.COLOR_BayerRG2BGR),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
}
# Encoding: element type, metres to a unit.
DEPTH = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
MOST_PIXELS = 4096 * 3072  # in a compressed frame


class ImageError(ValueError):
    pass


class ImageMessage(Protocol):
    """A sensor_msgs/Image, from rclpy or from a bag."""

    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Any


@runtime_checkable
class CompressedMessage(Protocol):
    """A sensor_msgs/CompressedImage, as image_transport's compressed and compressedDepth."""

    format: str
    data: Any


def encoding_of(message: ImageMessage | CompressedMessage) -> str:
    if isinstance(message, CompressedMessage):
        return message.format.split(";")[0]
    return message.encoding


def _decompressed(message: CompressedMessage, start: int, flags: int) -> Array:
    data = np.frombuffer(message.data, np.uint8)[start:]
    try:
        with PIL.Image.open(io.BytesIO(data.tobytes()), formats=["JPEG", "PNG"]) as header:
            small = header.width * header.height <= MOST_PIXELS
    except (OSError, PIL.Image.DecompressionBombError):
        small = False
    if not small or (pixels := cv2.imdecode(data, flags)) is None:
        raise ImageError(
            f"an image of format {message.format[:40]!r} is not a whole JPEG or PNG "
            f"of at most {MOST_PIXELS} pixels"
        )
    return pixels


def _compressed_colour(message: CompressedMessage) -> Array:
    if (encoding := encoding_of(message)).startswith("bayer") and encoding in COLOUR:
        return cv2.cvtColor(_decompressed(message, 0, cv2.IMREAD_GRAYSCALE), COLOUR[encoding][2])
    return _decompressed(message, 0, cv2.IMREAD_COLOR)


def _compressed_depth(message: CompressedMessage) -> Array:
    has_header = "compressedDepth" in message.format
    stored = _decompressed(message, 12 * has_header, cv2.IMREAD_UNCHANGED)
    if stored.dtype != np.uint16 or stored.ndim != 2:
        raise ImageError(f"depth of format {message.format[:40]!r} is not a 16-bit PNG")
    readings = np.where(stored, stored, np.float32("nan")).astype(np.float32)
    if encoding_of(message) != "32FC1":
        return readings / 1000
    gain, offset = np.frombuffer(message.data, "<f4", 2, 4)  # floats are stored inverted
    return gain / (readings - offset)


def _raw(message: ImageMessage, element: str, channels: int) -> Array:
    kind = np.dtype(element).newbyteorder(">" if message.is_bigendian else "<")
    height, width, data = message.height, message.width, np.frombuffer(message.data, np.uint8)
    row = width * channels * kind.itemsize
    if not (height and width and message.step >= row and data.size >= height * message.step):
        raise ImageError(
            f"a {width}x{height} {message.encoding} image cannot have "
            f"{data.size} bytes in rows of {message.step}"
        )
    rows = data[: height * message.step].reshape(height, -1)[:, :row]
    return rows.view(kind).reshape(height, width, channels)


def to_bgr(message: ImageMessage | CompressedMessage) -> Array:
    if isinstance(message, CompressedMessage):
        return _compressed_colour(message)
    if message.encoding not in COLOUR:
        raise ImageError(f"colour encoding {message.encoding!r} is not one of {', '.join(COLOUR)}")
    element, channels, conversion = COLOUR[message.encoding]
    raw = np.ascontiguousarray(_raw(message, element, channels))
    try:
        return raw if conversion is None else cv2.cvtColor(raw, conversion)
    except cv2.error:
        raise ImageError(f"{message.encoding} cannot be {message.width}x{message.height}") from None


def to_metres(message: ImageMessage | CompressedMessage) -> Array:
    """float32, with NaN wherever there is no reading: 0, NaN or either infinity."""
    if isinstance(message, CompressedMessage):
        return _compressed_depth(message)
    if message.encoding not in DEPTH:
        raise ImageError(f"depth encoding {message.encoding!r} is not one of {', '.join(DEPTH)}")
    element, unit = DEPTH[message.encoding]
    with np.errstate(invalid="ignore"):
        metres = np.multiply(_raw(message, element, 1)[..., 0], unit, dtype=np.float32)
        np.maximum(metres, 0, out=metres)
        metres *= metres / metres  # NaN for zero and infinity, in half the time that a mask takes
    return metres
