"""Keeps glibc from holding on to freed memory, which a container's limit would still count."""

import ctypes
import gc
import platform

M_ARENA_MAX = -8
ARENAS = 2
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def limit_arenas() -> None:
    """Limit malloc's arenas: each thread would otherwise retain its largest allocation."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, ARENAS)


def return_freed_memory() -> None:
    # An exception that is retained holds its frames, and so their image, in a cycle.
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
