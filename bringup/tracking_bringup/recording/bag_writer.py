"""Writing a ROS 2 bag that stays readable if the power goes."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import yaml
from mcap.writer import Writer

from tracking_bringup.recording.schemas import definition_of, type_name
from tracking_bringup.recording.topics import Role, Topic
from tracking_util.files import replacing
from turtlebot_tracking.io.bag_readers import PARAMETERS, saved_parameters

FILES = MCAP, METADATA, PARAMETER_FILE, PROFILE = (
    "recording.mcap",
    "metadata.yaml",
    "parameters.yaml",
    "profile.yaml",
)
NEVER = {"sec": 9223372036, "nsec": 854775807}
# Keep last, reliable and transient local, in the numbers of version 5 of the metadata.
LATCHED_QOS = {
    "history": 1,
    "depth": 100,
    "reliability": 1,
    "durability": 1,
    "liveliness": 1,
    **{name: dict(NEVER) for name in ("deadline", "lifespan", "liveliness_lease_duration")},
    "avoid_ros_namespace_conventions": False,
}


def _offered_qos(topic: Topic) -> str:
    return yaml.safe_dump([LATCHED_QOS]) if topic.role is Role.LATCHED else ""


def is_our_recording(path: Path) -> bool:
    """Whether a file belongs to a bag that `BagWriter` wrote."""
    mcap = path.with_name(MCAP)
    return path.name in FILES and mcap.is_file() and saved_parameters(mcap) is not None


class BagWriter:
    """A folder with one MCAP file. All that was written before the last `sync` is safe."""

    def __init__(self, folder: Path, texts: Mapping[str, str]) -> None:
        """`texts` are the files to put beside it, by name."""
        self._folder = folder
        self._file = (folder / MCAP).open("xb")
        self._writer = Writer(self._file)
        self._writer.start("ros2")
        # The parameters are in the file too, so that it can be passed on alone.
        self._writer.add_metadata(PARAMETERS, {"yaml": texts[PARAMETER_FILE]})
        self._channels: dict[Topic, int] = {}
        self._schemas: dict[type, int] = {}
        self._counts = Counter[Topic]()
        self._first = self._last = 0
        for name, text in texts.items():
            self._write_text(name, text)
        self.sync()

    @property
    def size(self) -> int:
        return self._file.tell()

    def write(self, topic: Topic, time: int, data: bytes) -> None:
        """`time` is in nanoseconds, and `data` is the serialised message."""
        if topic not in self._channels:
            self._register(topic)
        self._writer.add_message(self._channels[topic], time, data, time)
        self._counts[topic] += 1
        self._first, self._last = min(self._first or time, time), max(self._last, time)

    def _register(self, topic: Topic) -> None:
        if (kind := topic.kind) not in self._schemas:
            text = definition_of(kind).encode()
            self._schemas[kind] = self._writer.register_schema(type_name(kind), "ros2msg", text)
        self._channels[topic] = self._writer.register_channel(
            topic.bag_name,
            "cdr",
            self._schemas[kind],
            {"offered_qos_profiles": _offered_qos(topic)},
        )

    def sync(self) -> None:
        self._writer.flush()
        os.fsync(self._file.fileno())
        self._write_text(
            METADATA, yaml.safe_dump({"rosbag2_bagfile_information": self._metadata()})
        )

    def close(self) -> None:
        with self._file:
            self.sync()
            self._writer.finish()
            self._file.flush()
            os.fsync(self._file.fileno())

    def _write_text(self, name: str, text: str) -> None:
        with replacing(self._folder / name) as partial:
            partial.write_text(text)

    def _metadata(self) -> dict[str, object]:
        def extent() -> dict[str, object]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": self._counts.total(),
            }

        return {
            "version": 5,
            "storage_identifier": "mcap",
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [MCAP],
            "files": [{"path": MCAP, **extent()}],
            **extent(),
            "topics_with_message_count": [
                {
                    "message_count": count,
                    "topic_metadata": {
                        "name": topic.bag_name,
                        "type": type_name(topic.kind),
                        "serialization_format": "cdr",
                        "offered_qos_profiles": _offered_qos(topic),
                    },
                }
                for topic, count in self._counts.items()
            ],
        }
