"""Arrays as image messages. `pixels` goes the other way."""

import array

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from tracking_util.pixels import Array


def to_message(pixels: Array, encoding: str, header: Header) -> Image:
    pixels = np.ascontiguousarray(pixels)
    message = Image(header=header, encoding=encoding, step=pixels[0].nbytes)
    message.height, message.width = pixels.shape[:2]
    # Any type but array.array is checked byte by byte, which takes tens of milliseconds.
    message.data = array.array("B", pixels.tobytes())
    return message
