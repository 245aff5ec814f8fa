"""Making a ROS 1 driver's depth compression quick, as `dynparam` would."""

from tracking_bringup.ros1 import tcpros
from tracking_bringup.ros1.graph import call

PNG_LEVEL = 1  # Kinetic's default of 9 takes about a quarter of a second a frame


def quicken_png(master: str, caller: str, topic: str) -> None:
    """`topic` ends in compressedDepth. PNG is lossless at every level."""
    service, empty = f"{topic}/set_parameters", bytes(4)
    one_integer = (1).to_bytes(4, "little") + tcpros.framed(b"png_level")
    one_integer += PNG_LEVEL.to_bytes(4, "little")
    config = empty + one_integer + 3 * empty  # flags, integers, strings, doubles and groups
    uri = call(master, "lookupService", caller, service)
    tcpros.call_service(str(uri), master, caller, service, config)
