"""Giving freed memory back to the system."""

import ctypes


def release_freed_memory() -> None:
    """The C library would keep it, and models leave much behind as they load and unload."""
    ctypes.CDLL(None).malloc_trim(0)
