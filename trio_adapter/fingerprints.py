"""Names a file in a way that only one who has the file can repeat."""

import hashlib

from trio_adapter.units import KIB

HEAD_SIZE = 64 * KIB


def fingerprint(name: str, head: bytes) -> str:
    """`head` is the file's beginning, of `HEAD_SIZE` bytes or more unless the file is shorter."""
    return hashlib.sha256(name.encode() + head[:HEAD_SIZE]).hexdigest()
