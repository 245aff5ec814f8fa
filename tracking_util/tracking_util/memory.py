"""What the C library does with freed memory."""

import ctypes

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # of glibc's malloc.h


def release_freed_memory() -> None:
    """The C library would keep it, and models leave much behind as they load and unload."""
    ctypes.CDLL(None).malloc_trim(0)


def reuse_freed_memory() -> None:
    """For a command that works on frames, whose arrays would each be mapped and zeroed afresh."""
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 32 << 20)
    ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 128 << 20)
