"""What a worker refuses at once, as Docling would take too long or fail without a reason.

The sentences in errors.py name these numbers.
"""

import re

from trio_adapter import errors
from trio_adapter.units import MIB

MOST_CELLS = 1_000_000  # of one table, which is all that docling-core writes
DEEPEST_NESTING = 512  # as in browsers
MOST_CALLS = 10 * DEEPEST_NESTING  # on the stack, as Docling walks such a page and writes it out
MOST_TEXT = 16 * MIB

_EMBEDDED_PICTURE = re.compile(rb";base64,[\w+/=]+")


def check_table(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise errors.TooManyCells(detail=f"a table has {rows} rows or more, of {columns} cells")


def check_nesting(depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise errors.NestedTooDeeply(detail="elements are left open, or nested, past the limit")


def check_text(content: bytes) -> None:
    size = len(content) - sum(m.end() - m.start() for m in _EMBEDDED_PICTURE.finditer(content))
    if size > MOST_TEXT:
        raise errors.TooMuchText(detail=f"it has {size} bytes of text, as UTF-8")
