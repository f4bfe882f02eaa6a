"""Streams bytes into and out of a spooled file."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Protocol

from trio_adapter.causes import errors
from trio_adapter.tuning import DISK_CHUNK

Chunks = AsyncGenerator[bytes, None]

# A dripped body would otherwise gather a million one-byte objects before a write.
MOST_PIECES = 1024


class File(Protocol):
    """Nothing stays open between calls, so there is no handle to close or to leak."""

    @property
    def size(self) -> int: ...

    async def read(self, offset: int) -> bytes:
        """The next chunk from `offset`."""

    async def write(self, offset: int, pieces: Sequence[bytes]) -> None:
        """Start the file anew if `offset` is 0, else append."""


async def store(chunks: Chunks, file: File, *, limit: int, too_large: type[Exception]) -> None:
    """Replace the file's content. No byte past `limit` reaches the disk."""
    pieces: list[bytes] = []
    written = received = 0
    async with aclosing(chunks):
        async for chunk in chunks:
            received += len(chunk)
            if received > limit:
                raise too_large
            pieces.append(chunk)
            if received - written >= DISK_CHUNK or len(pieces) == MOST_PIECES:
                await file.write(written, pieces)
                pieces, written = [], received
    await file.write(written, pieces)


async def empty(file: File) -> None:
    if file.size:
        await file.write(0, [])


async def stream(file: File) -> Chunks:
    offset = 0
    while offset < file.size:
        chunk = await file.read(offset)
        if not chunk:
            raise errors.InternalError  # something else has cut the file short
        offset += len(chunk)
        yield chunk
