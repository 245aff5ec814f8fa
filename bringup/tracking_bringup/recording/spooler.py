"""Compressing and writing on a thread of its own, within the limits on disk use."""

import queue
import shutil
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from tracking_bringup.recording.bag_writer import BagWriter
from tracking_bringup.recording.topics import Role, Topic
from tracking_util.commands import explained
from tracking_util.errors import InputError

SYNC_PERIOD = 1.0  # s; a power loss costs no more of the recording than this
WAITING_IMAGES = 64
CHUNK = 2**20  # bytes that the writer may hold back
INDEX_SHARE = 0.002  # of the file, for the index that ends it
GB = 1e9


def check_free_space(folder: Path, min_free: float) -> None:
    if (free := shutil.disk_usage(folder).free / GB) < min_free:
        raise InputError(f"{folder} has {free:.1f} GB free, and record.min_free is {min_free:g}")


class Spooler:
    """Once a limit is met or the disk fails, the bag is closed and `ending` says why."""

    def __init__(self, bag: BagWriter, folder: Path, max_size: float, min_free: float) -> None:
        self._bag, self._folder, self._max_size, self._min_free = bag, folder, max_size, min_free
        self._queue = queue.SimpleQueue[tuple[Topic, int, bytes] | None]()
        self._room = threading.Semaphore(WAITING_IMAGES)
        self.ending, self.dropped, self.size = "", 0, 0
        self._thread = threading.Thread(target=self._run, name="bag writer", daemon=True)
        self._thread.start()

    def put(self, topic: Topic, stamp: int, data: bytes, *, wait: bool) -> None:
        """Unless told to `wait`, it drops images when the disk is too slow, and only images."""
        if self.ending:
            return
        if topic.role is not Role.IMAGE or self._room.acquire(blocking=wait):
            self._queue.put((topic, stamp, data))
        else:
            self.dropped += 1

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        try:
            with closing(self._bag):
                self._write_all()
        except (InputError, OSError) as error:
            self.ending = explained(error)
        finally:
            self.ending = self.ending or "it was closed"
            self._room.release(WAITING_IMAGES)

    def _write_all(self) -> None:
        synced_at = time.monotonic()
        while True:
            with suppress(queue.Empty):
                if (item := self._queue.get(timeout=SYNC_PERIOD / 4)) is None:
                    return
                self._write(*item)
            if time.monotonic() - synced_at >= SYNC_PERIOD:
                synced_at = time.monotonic()
                self._bag.sync()
                check_free_space(self._folder, self._min_free)

    def _write(self, topic: Topic, stamp: int, data: bytes) -> None:
        if self._bag.size + CHUNK + len(data) > (1 - INDEX_SHARE) * self._max_size * GB:
            raise InputError(f"it has reached record.max_size, {self._max_size:g} GB")
        self._bag.write(topic, stamp, data)
        self.size = self._bag.size
        if topic.role is Role.IMAGE:
            self._room.release()
