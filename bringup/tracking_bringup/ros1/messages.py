"""ROS 1's bytes as ROS 2 messages, and back."""

from typing import Any, NamedTuple

from geometry_msgs.msg import Twist
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from sensor_msgs.msg import BatteryState

from tracking_bringup.nodes.kobuki import B0, battery_of, hazards_of
from tracking_bringup.nodes.signals import Led, Sound
from tracking_interfaces.msg import Hazards

SENSOR_FIELDS = """std_msgs/Header header, uint16 time_stamp, uint8 bumper, uint8 wheel_drop,
uint8 cliff, uint16 left_encoder, uint16 right_encoder, int8 left_pwm, int8 right_pwm,
uint8 buttons, uint8 charger, uint8 battery, uint16[] bottom, uint8[] current, uint8 over_current,
uint16 digital_input, uint16[] analog_input""".replace(",", "\n")
TWIST = "geometry_msgs/msg/Twist"

_store = get_typestore(Stores.ROS2_JAZZY)
_store.register(get_types_from_msg(SENSOR_FIELDS, "kobuki_msgs/msg/SensorState"))
for _kind in (Led, Sound):  # their constants count in the checksum that subscribers compare
    _fields = [*(f"uint8 {member.name}={member.value}" for member in _kind), "uint8 value"]
    _store.register(get_types_from_msg("\n".join(_fields), f"kobuki_msgs/msg/{_kind.__name__}"))


class SensorState(NamedTuple):
    hazards: Hazards
    battery: BatteryState
    is_button_down: bool


def ros1_type(kind: type) -> str:
    package = "kobuki_msgs" if kind in (SensorState, Led, Sound) else kind.__module__.split(".")[0]
    return f"{package}/{kind.__name__}"


def received(data: memoryview, kind: type) -> Any:
    name = ros1_type(kind).replace("/", "/msg/")
    try:
        converted = _store.ros1_to_cdr(data, name)
        if kind is not SensorState:
            return deserialize_message(bytes(converted), kind)
        sensors: Any = _store.deserialize_cdr(converted, name)
    except Exception as error:  # what bad bytes raise depends on where they go wrong
        raise OSError(f"a message is not a {ros1_type(kind)} ({error!r:.80})") from None
    hazards, stamp = hazards_of(sensors), sensors.header.stamp
    hazards.header.stamp.sec, hazards.header.stamp.nanosec = stamp.sec, stamp.nanosec
    return SensorState(hazards, battery_of(sensors), bool(sensors.buttons & B0))


def twist_bytes(message: Twist) -> bytes:
    return bytes(_store.cdr_to_ros1(serialize_message(message)[:52], TWIST))


def publisher_header(caller: str, topic: str, kind: type) -> dict[str, str]:
    definition, md5sum = _store.generate_msgdef(ros1_type(kind).replace("/", "/msg/"))
    named = {"callerid": caller, "topic": topic, "type": ros1_type(kind)}
    return {**named, "md5sum": md5sum, "message_definition": definition, "latching": "0"}
