"""A `File` for a document of the adapter's own, which is too small to be worth a disk."""

from collections.abc import Sequence


class InMemory:
    def __init__(self, content: bytes) -> None:
        self._content, self.size = content, len(content)

    async def read(self, offset: int) -> bytes:
        return self._content[offset:]

    async def write(self, offset: int, pieces: Sequence[bytes]) -> None:
        self._content = self._content[:offset] + b"".join(pieces)
        self.size = len(self._content)
