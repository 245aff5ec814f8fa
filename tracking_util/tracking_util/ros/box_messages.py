"""Between Box messages and boxes."""

from tracking_interfaces.msg import Box as BoxMessage
from tracking_util.boxes import Box


def box_of(message: BoxMessage) -> Box:
    return Box(message.x, message.y, message.width, message.height)


def box_message(box: Box) -> BoxMessage:
    x, y, width, height = map(float, box)
    return BoxMessage(x=x, y=y, width=width, height=height)
