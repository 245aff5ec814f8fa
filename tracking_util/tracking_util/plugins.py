"""Parts that users may replace: finding them by name, and naming them when they fail."""

import logging
import pkgutil
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from tracking_util.errors import InputError

ENTRY_POINTS = "turtlebot_follower"  # a seam's group is turtlebot_follower.SEAM
HUNG = 2.0  # s in one call, after which a plug-in is named in the log


class PluginError(InputError):
    """A plug-in raised, returned nonsense or was slow. The message names it."""


@dataclass(frozen=True)
class NoSettings:
    pass


@dataclass(frozen=True)
class Seam:
    """A place for a plug-in. A plug-in is a class, whose `Settings` are a settings dataclass."""

    name: str
    methods: tuple[str, ...]
    shipped: Mapping[str, str]  # our own, as name: "module:Class"
    file_loader: str = ""  # "module:Class" that takes an ONNX file, where that makes sense

    def names(self) -> dict[str, str]:
        return {**_installed(self.name), **self.shipped}

    def find(self, name: str) -> type:
        """The class for an entry point's name, `module:Class`, or an ONNX file."""
        is_file = self.file_loader and name.lower().endswith(".onnx")
        path = self.file_loader if is_file else self.names().get(name, name)
        if ":" not in path:
            others = "module:Class" + (" or an ONNX file" if self.file_loader else "")
            raise PluginError(
                f"there is no {self.name} {name!r}; give {', '.join(self.names())}, {others}"
            )
        try:
            found = pkgutil.resolve_name(path)
        except Exception as error:
            raise PluginError(f"cannot load the {self.name} {name}: {error!r}") from error
        if not isinstance(found, type):
            raise PluginError(f"the {self.name} {name} is not a class")
        if missing := [m for m in self.methods if not callable(getattr(found, m, None))]:
            raise PluginError(f"the {self.name} {name} has no method {', '.join(missing)}")
        return found


@cache
def _installed(seam: str) -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=f"{ENTRY_POINTS}.{seam}")}


@dataclass(frozen=True)
class Plugin:
    """The user's choice for one seam, with its checked settings."""

    seam: str
    name: str
    kind: type
    settings: Any

    def __str__(self) -> str:
        return f"the {self.seam} {self.name}"

    def create(self, *context: object) -> Any:
        """`kind(settings, *context)`. Each seam says what its context is."""
        with self._blamed():
            return self.kind(self.settings, *context)

    @contextmanager
    def supervised(self, time_limit: float = float("inf")) -> Iterator[None]:
        """Round a call into the plug-in, and round the check of what it returned."""
        began = time.monotonic()
        with _watchdog().watching(str(self)), self._blamed():
            yield
        if (taken := time.monotonic() - began) > time_limit:
            raise PluginError(f"{self} took {taken:.2f} s, and may take {time_limit:g} s")

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except PluginError:
            raise
        except InputError as error:
            raise PluginError(f"{self}: {error}") from error
        except Exception as error:
            logging.exception("%s failed", self)
            raise PluginError(f"{self} failed: {error!r}") from error


class _Watchdog:
    """Names a call that never returns. Whoever waits for its result stops the robot."""

    def __init__(self) -> None:
        self._calls: dict[object, tuple[str, float]] = {}
        threading.Thread(target=self._watch, name="plug-in watchdog", daemon=True).start()

    @contextmanager
    def watching(self, name: str) -> Iterator[None]:
        call = object()
        self._calls[call] = name, time.monotonic()
        try:
            yield
        finally:
            del self._calls[call]

    def longest(self) -> float:
        now = time.monotonic()
        return max((now - began for _, began in list(self._calls.values())), default=0.0)

    def _watch(self) -> None:
        while True:
            time.sleep(HUNG / 2)
            for name, began in list(self._calls.values()):
                if HUNG < (taken := time.monotonic() - began) <= 2 * HUNG:
                    logging.error("%s has not returned for %.0f s", name, taken)


_watchdog = cache(_Watchdog)


def longest_call() -> float:
    """For how many seconds a plug-in in this process, on any thread, has not returned."""
    return _watchdog().longest()
