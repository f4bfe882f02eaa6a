"""How many bytes move at a time. Per-chunk overhead, not copying, is what costs CPU."""

import httpcore

from trio_adapter.units import KIB, MIB

DISK_CHUNK = 2 * MIB  # one thread hop each
SOCKET_CHUNK = 512 * KIB
BUNDLE_CHUNK = 256 * KIB  # small enough that a search in it never keeps the loop from the GIL


def enlarge_httpcore_reads() -> None:
    """httpcore has no setting for this. tests/test_tuning.py fails if the constant moves."""
    httpcore.AsyncHTTP11Connection.READ_NUM_BYTES = SOCKET_CHUNK


def keep_freed_chunks() -> None:
    """Stop glibc from returning each chunk to the kernel and faulting the next one in.

    It raises its thresholds for that to suit the largest block freed so far (see mallopt(3)).
    """
    bytes(4 * DISK_CHUNK)
