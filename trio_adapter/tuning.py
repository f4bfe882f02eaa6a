"""How many bytes move at a time. Per-chunk overhead, not copying, is what costs CPU."""

import ctypes
import gc
import platform

import httpcore

from trio_adapter.units import KIB, MIB

DISK_CHUNK = 2 * MIB  # one thread hop each
SOCKET_CHUNK = 512 * KIB
BUNDLE_CHUNK = 256 * KIB  # small enough that a search in it never keeps the loop from the GIL
YOUNG_OBJECTS = 5000  # made between two collections. A waiting poll alone holds about 200.

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def enlarge_httpcore_reads() -> None:
    """httpcore has no setting for this. tests/test_tuning.py fails if the constant moves."""
    httpcore.AsyncHTTP11Connection.READ_NUM_BYTES = SOCKET_CHUNK


def reuse_freed_chunks() -> None:
    """Have glibc reuse chunks, in one heap. See mallopt(3); other C libraries are left alone.

    By itself it maps and faults in each chunk afresh, and later lets every thread hoard a few.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 2 * DISK_CHUNK)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 3 * DISK_CHUNK)


def collect_garbage_less_often() -> None:
    """What start-up has made stays for good, and need not be walked again by each collection."""
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)


def give_back_freed_chunks() -> None:
    """Unasked, glibc shrinks its heap only from the top, and so stays near its highest peak."""
    if _GLIBC:
        _GLIBC.malloc_trim(ctypes.c_size_t(0))
