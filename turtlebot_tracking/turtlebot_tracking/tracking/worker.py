"""Work that must not hold up the frames after it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

T = TypeVar("T")


class Worker(Generic[T]):
    """One job at a time, on a thread.

    With a `delay` it is done on the spot and handed over that much later, so that runs repeat.
    """

    def __init__(self, delay: float | None) -> None:
        self._delay = delay
        self._thread = ThreadPoolExecutor(1, "detector") if delay is None else None
        self._pending: Future[T] | None = None
        self._due = 0.0

    @property
    def busy(self) -> bool:
        return self._pending is not None

    def waited(self, now: float) -> float:
        """For how long a job has been running on the thread."""
        return now - self._due if self._pending and not self._pending.done() else 0.0

    def start(self, now: float, work: Callable[[], T]) -> None:
        self._due = now + (self._delay or 0.0)
        if self._thread:
            self._pending = self._thread.submit(work)
        else:
            self._pending = Future()
            self._pending.set_result(work())

    def collect(self, now: float) -> T | None:
        if not (self._pending and self._pending.done() and now >= self._due - 1e-6):
            return None
        done, self._pending = self._pending, None
        return done.result()

    def discard(self) -> None:
        self._pending = None

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(wait=False)
