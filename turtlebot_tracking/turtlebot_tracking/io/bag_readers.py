"""The messages of a ROS 1 or ROS 2 bag, also of one that was cut off."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import yaml
import zstandard
from mcap import records
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from tracking_util.errors import InputError
from turtlebot_tracking.io.sources import BAG_PARTS

PARAMETERS = "turtlebot_follower"  # the MCAP metadata in which our recorder keeps them
LARGEST_RECORD = 2**29  # bytes; a damaged file may claim any size


class TopicInfo(NamedTuple):
    kind: str  # such as sensor_msgs/msg/Image
    messages: int


class Message(NamedTuple):
    topic: str
    time: int  # ns, when it was recorded
    data: bytes


def parameters_in(text: str) -> dict[str, dict[str, Any]]:
    """By node, from the ROS parameter file that our recorder saves."""
    try:
        sections = yaml.safe_load(text) or {}
        return {node: dict(section["ros__parameters"]) for node, section in sections.items()}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        raise InputError("the recording's parameters are not a ROS parameter file") from None


class BagReader(ABC):
    path: Path
    topics: dict[str, TopicInfo]
    duration: float  # s
    is_ros2 = True
    parameters: dict[str, dict[str, Any]] | None = None  # if our recorder made it
    warning = ""  # complete once it has been read

    @abstractmethod
    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Up to the first damage, if there is any."""

    @abstractmethod
    def _deserialize(self, data: bytes, kind: str) -> Any: ...

    def decoded(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """For ROS's standard types."""
        for topic, time, data in self.messages(topics):
            try:
                message = self._deserialize(data, self.topics[topic].kind)
            except Exception as error:  # the decoder has no error of its own
                raise InputError(f"{self.path} has a damaged message on {topic}: {error}") from None
            yield topic, time, message

    def _note_damage(self) -> None:
        self.warning = f"{self.path} was cut off or is damaged; it is read up to that point"


class _IndexedBag(BagReader):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._reader = AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY))
        self._reader.open()
        self.is_ros2, self.duration = self._reader.is2, self._reader.duration * 1e-9
        self.topics = {
            name: TopicInfo(topic.msgtype, topic.msgcount)
            for name, topic in self._reader.topics.items()
            if topic.msgtype and topic.msgcount
        }

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        connections = [c for c in self._reader.connections if c.topic in topics]
        try:
            for connection, time, data in self._reader.messages(connections) if connections else ():
                yield Message(connection.topic, time, bytes(data))
        except MemoryError:
            raise
        except Exception:  # each storage format raises its own
            self._note_damage()

    def _deserialize(self, data: bytes, kind: str) -> Any:
        return self._reader.deserialize(data, kind)


class _StreamedBag(BagReader):
    """An MCAP file in the order in which it was written, which needs no index at its end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._types = get_typestore(Stores.ROS2_JAZZY)
        self._kinds: dict[str, str] = {}
        counts, times = Counter[str](), list[int]()
        self._survey(path, counts, times)
        self.topics = {name: TopicInfo(self._kinds[name], n) for name, n in counts.items() if n}
        self.duration = (max(times, default=0) - min(times, default=0)) * 1e-9

    def _survey(self, file: Path, counts: Counter[str], times: list[int]) -> None:
        summary = None
        with file.open("rb") as stream, suppress(Exception):  # whatever is in the index's place
            summary = SeekingReader(stream, record_size_limit=LARGEST_RECORD).get_summary()
        if summary and (statistics := summary.statistics):
            for number, channel in summary.channels.items():
                self._kinds[channel.topic] = summary.schemas[channel.schema_id].name
                counts[channel.topic] += statistics.channel_message_counts.get(number, 0)
            times += [statistics.message_start_time, statistics.message_end_time]
        else:
            for message in self._read(file):
                counts[message.topic] += 1
                times.append(message.time)

    def _read(self, file: Path) -> Iterator[Message]:
        schemas, topics = {0: ""}, {}
        with file.open("rb") as stream:
            reader = StreamReader(stream, validate_crcs=True, record_size_limit=LARGEST_RECORD)
            try:
                for record in reader.records:
                    if isinstance(record, records.Schema):
                        schemas[record.id] = record.name
                    elif isinstance(record, records.Channel):
                        topics[record.id] = record.topic
                        self._kinds[record.topic] = schemas[record.schema_id]
                    elif isinstance(record, records.Message):
                        yield Message(topics[record.channel_id], record.log_time, record.data)
            except MemoryError:
                raise
            except Exception:  # the format, the checksum and the decompressor each have their own
                self._note_damage()

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        return (message for message in self._read(self.path) if message.topic in topics)

    def _deserialize(self, data: bytes, kind: str) -> Any:
        return self._types.deserialize_cdr(data, kind)


def saved_parameters(file: Path) -> str | None:
    """Our recorder writes them straight after the header."""
    with file.open("rb") as stream, suppress(Exception):
        found = StreamReader(stream, emit_chunks=True, record_size_limit=LARGEST_RECORD).records
        _, record = next(found), next(found)
        if isinstance(record, records.Metadata) and record.name == PARAMETERS:
            return record.metadata["yaml"]
    return None


class _BagInParts(BagReader):
    """The files of a bag whose metadata is missing or wrong, as after a power cut."""

    def __init__(self, path: Path, files: list[Path]) -> None:
        self.path, self.topics, self._parts = path, {}, list[BagReader]()
        self._scratch = TemporaryDirectory()  # removed with this object
        lost = _missing_parts(path, files)
        for file in files:
            try:
                self._parts.append(_open_file(self._unpacked(file)))
            except InputError:
                lost.append(file.name)
        if lost:
            self.warning = f"{path} is read without {', '.join(lost)}: missing or damaged"
        self.duration = sum(part.duration for part in self._parts)
        for part in self._parts:
            for name, (kind, count) in part.topics.items():
                before = self.topics[name].messages if name in self.topics else 0
                self.topics[name] = TopicInfo(kind, before + count)

    def _unpacked(self, file: Path) -> Path:
        if file.suffix != ".zstd":
            return file
        plain, unpacker = Path(self._scratch.name, file.stem), zstandard.ZstdDecompressor()
        with file.open("rb") as source, plain.open("wb") as copy, suppress(zstandard.ZstdError):
            unpacker.copy_stream(source, copy)  # the part's own reader notices if it ends early
        return plain

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        for part in self._parts:
            yield from part.messages(topics)
            if part.warning and not self.warning:
                self.warning = f"{self.path}: {part.path.name} was cut off or is damaged"

    def _deserialize(self, data: bytes, kind: str) -> Any:
        part = next(p for p in self._parts if any(t.kind == kind for t in p.topics.values()))
        return part._deserialize(data, kind)


def _parts_of(path: Path) -> list[Path]:
    """In counting order. A part that was being compressed is there twice, and is taken plain."""
    files = [file for file in path.glob("[!.]*") if file.name.endswith(BAG_PARTS)]
    files = [file for file in files if file.with_suffix("") not in files]
    return sorted(files, key=lambda file: [int(n) for n in re.findall(r"\d+", file.name)])


def _missing_parts(path: Path, files: list[Path]) -> list[str]:
    """Those that the metadata lists, or else those that the others' numbers skip."""
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError):
        metadata = yaml.safe_load((path / "metadata.yaml").read_bytes())
        listed = [
            Path(n).name for n in metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        ]
        return [name for name in listed if not (path / name).exists()]
    numbers = sorted(int(n[1]) for file in files if (n := re.search(r"_(\d+)\.[a-z]", file.name)))
    return [f"the part after {a}" for a, b in pairwise(numbers) if b > a + 1]


def _open_file(path: Path) -> BagReader:
    try:
        return _IndexedBag(path)
    except Exception as error:  # each storage format raises its own
        if path.suffix.lower() == ".mcap" and (bag := _StreamedBag(path)).topics:
            return bag
        raise InputError(f"cannot read the bag {path}: {error}") from None


def open_bag(path: Path) -> BagReader:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    files = _parts_of(path) if path.is_dir() else [path]
    if len(files) == 1 and (text := saved_parameters(files[0])) is not None:
        ours = _StreamedBag(files[0])
        ours.parameters = parameters_in(text)
        return ours
    try:
        return _open_file(path)
    except InputError:
        if not (path.is_dir() or path.suffix == ".zstd"):
            raise
        if not (bag := _BagInParts(path, files)).topics:
            raise
        return bag
