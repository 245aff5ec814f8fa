"""Tracks one target and follows it safely with a TurtleBot 2. For videos, start with `track`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from turtlebot_tracking.api import Result, track

__all__ = ["Result", "track"]


def __getattr__(name: str) -> object:
    """Imported on first use, so that the guard does not hold the tracker's libraries in memory."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from turtlebot_tracking import api

    return getattr(api, name)
