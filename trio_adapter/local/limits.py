"""The limits that a worker meets itself. The sentences in errors.py name the numbers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from trio_adapter.causes import errors

MOST_PAGES = 10_000  # which take some minutes
MOST_CALLS = 5120  # on the stack: ten for each level of the deepest web page that is let in

_REFUSED_TABLE = re.compile(r"Value error, Table of \d+x\d+ cells exceeds the limit")


@contextmanager
def named() -> Iterator[None]:
    """docling-core's refusal of a huge table comes out wrapped in a general error."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause:
            if _REFUSED_TABLE.search(str(cause)):
                raise errors.TooManyCells(detail=str(cause)) from None
            cause = cause.__cause__
        raise


def check_pages(pages: int) -> None:
    if pages > MOST_PAGES:
        raise errors.TooManyPages(detail=f"it has {pages} pages")
