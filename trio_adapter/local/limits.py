"""What a worker refuses at once, as Docling would take too long or fail without a reason.

The sentences in errors.py name these numbers.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from trio_adapter.causes import errors
from trio_adapter.units import MIB

MOST_CELLS = 1_000_000  # of one table, which is all that docling-core writes
DEEPEST_NESTING = 512  # as in browsers
MOST_CALLS = 10 * DEEPEST_NESTING  # on the stack, as Docling walks such a page and writes it out
MOST_TEXT = 16 * MIB
MOST_PAGES = 10_000  # which take some minutes

_EMBEDDED_PICTURE = re.compile(rb";base64,[\w+/=]+")
_REFUSED_TABLE = re.compile(r"Value error, Table of \d+x\d+ cells exceeds the limit")


@contextmanager
def named() -> Iterator[None]:
    """A limit that is met inside Docling comes out wrapped in a general error."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause:
            if isinstance(cause, errors.NestedTooDeeply):
                raise cause from None
            if _REFUSED_TABLE.search(str(cause)):
                raise errors.TooManyCells(detail=str(cause)) from None
            cause = cause.__cause__
        raise


def check_pages(pages: int) -> None:
    if pages > MOST_PAGES:
        raise errors.TooManyPages(detail=f"it has {pages} pages")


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
