"""Cuts people out of pictures and videos. Start with `cut_out`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matting_service.api import cut_out

__all__ = ["cut_out"]


def __getattr__(name: str) -> object:
    """Imported on first use, so that the idle node does not hold its libraries in memory."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from matting_service import api

    return getattr(api, name)
