"""What a job needs of storage. `disk.py` is the real one; the harness keeps one in memory."""

from typing import Protocol

from trio_adapter.files import File


class Folder(Protocol):
    @property
    def upload(self) -> File: ...

    @property
    def result(self) -> File: ...

    async def create(self) -> None: ...

    async def check_result(self) -> None:
        """Drop the upload, then check the result and mend its picture paths."""

    async def delete(self) -> None:
        """Return only if nothing is left. Harmless on a folder that was never created."""


class Spool(Protocol):
    def new_folder(self) -> Folder:
        """Name a folder without creating it, so that the job can own it before any I/O."""

    async def is_usable(self) -> bool: ...
