"""Sizes and durations as people type them."""

import re
from decimal import Decimal

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

_BYTES = {
    **dict.fromkeys(["", "b", "byte", "bytes"], 1),
    **dict.fromkeys(["ki", "kib"], KIB),
    **dict.fromkeys(["mi", "mib"], MIB),
    **dict.fromkeys(["gi", "gib"], GIB),
    "kb": 10**3,
    "mb": 10**6,
    "gb": 10**9,
}
_MILLISECONDS = {
    "ms": 1,
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1000),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60_000),
    **dict.fromkeys(["h", "hour", "hours"], 3_600_000),
}
_QUANTITY = re.compile(r"\+?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*([a-z]*)")


def parse_size(text: object) -> int:
    # A bare "50m" is refused: Docker reads it as MiB, and most other programs as MB.
    hint = "write bytes, or a number with a full unit such as 50MiB or 50MB"
    size = _measure(text, _BYTES, hint)
    if size % 1 and str(text)[-1].isdigit():
        raise ValueError(hint)
    return int(size)


def parse_seconds(text: object) -> float:
    return float(_measure(text, _MILLISECONDS, "write seconds, such as 90, 0.5 or 15min") / 1000)


def _measure(text: object, units: dict[str, int], hint: str) -> Decimal:
    match = _QUANTITY.fullmatch(str(text).lower())
    if match is None or match[2] not in units:
        raise ValueError(hint)
    return Decimal(match[1]) * units[match[2]]
