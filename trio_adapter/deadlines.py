"""A deadline that says which one it was."""

from collections.abc import Iterator
from contextlib import contextmanager

import trio


@contextmanager
def deadline(moment: float, error: type[Exception]) -> Iterator[None]:
    """`trio.fail_at`, with an error of the caller's choice."""
    with trio.move_on_at(moment) as scope:
        yield
    if scope.cancelled_caught:
        raise error
