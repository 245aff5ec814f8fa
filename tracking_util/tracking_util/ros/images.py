"""Image topics, and arrays as image messages. `pixels` goes the other way."""

import array

import numpy as np
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from tracking_util.arrays import Array
from tracking_util.ros.transports import image_topic_name


def image_topic(kind: str, *, compressed: bool) -> tuple[type, str]:
    """The message type and topic of the camera's color or depth."""
    return CompressedImage if compressed else Image, image_topic_name(kind, compressed=compressed)


def to_message(pixels: Array, encoding: str, header: Header) -> Image:
    pixels = np.ascontiguousarray(pixels)
    message = Image(header=header, encoding=encoding, step=pixels[0].nbytes)
    message.height, message.width = pixels.shape[:2]
    # Any type but array.array is checked byte by byte, which takes tens of milliseconds.
    message.data = array.array("B", pixels.tobytes())
    return message
