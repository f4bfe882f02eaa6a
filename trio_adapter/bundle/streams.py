"""Replaces what a pattern finds in a text that arrives in chunks."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

_LONGEST_MATCH = 16 * 1024


def substitute(
    chunks: Iterable[bytes], pattern: re.Pattern[bytes], replace: Callable[[bytes], bytes]
) -> Iterator[bytes]:
    """`pattern.sub` on group 1 over a stream of non-empty chunks, wherever they are cut."""
    held = b" "  # its first byte is only there for the pattern to look behind at
    for chunk in chain(chunks, [b""]):
        text = held + chunk
        undecided = len(text) - (_LONGEST_MATCH if chunk else 0)
        pieces, done = [], 1
        for match in pattern.finditer(text, 1):
            if match.start() >= undecided:
                break
            pieces += [text[done : match.start(1)], replace(match[1])]
            done = match.end(1)
        cut = max(done, undecided)
        if decided := b"".join([*pieces, text[done:cut]]):
            yield decided
        held = text[cut - 1 :]
