"""What a job needs of storage. `disk.py` is the real one; the simulator keeps one in memory."""

import io
from collections.abc import Callable
from typing import BinaryIO, Protocol, TypeVar

from trio_adapter.spool.files import File

T = TypeVar("T")

# Opens the result for reading and writing. Each handle has a position of its own.
Opener = Callable[[], io.RawIOBase]
# Blocking work calls this often. It raises once the job has been cancelled.
Checkpoint = Callable[[], None]


class Folder(Protocol):
    """A cancelled call returns at once, even if the disk hangs. `delete` waits for the disk."""

    @property
    def upload(self) -> File: ...

    @property
    def prepared(self) -> File: ...

    @property
    def result(self) -> File: ...

    async def create(self) -> None: ...

    async def inspect_upload(self, work: Callable[[BinaryIO], T]) -> T:
        """Run brief, blocking `work` on the open upload, off the event loop."""

    async def inspect_result(self, work: Callable[[Opener, Checkpoint], T]) -> T:
        """Run blocking `work` off the event loop."""

    async def edit_result(self, work: Callable[[Opener, Checkpoint], T]) -> T:
        """The same, after dropping both copies of the document to make room."""

    async def delete(self) -> None:
        """Return only if nothing is left. Harmless on a folder that was never created."""


class Spool(Protocol):
    def new_folder(self) -> Folder:
        """Name a folder without creating it, so that the job can own it before any I/O."""

    async def is_usable(self) -> bool: ...
