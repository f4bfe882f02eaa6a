"""The spool on disk. Every call runs in a thread and has finished when it returns.

A job's paths are plain strings. pathlib interns each name, and Python 3.12 never frees those.
"""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

import trio

from trio_adapter import errors
from trio_adapter.settings import Settings
from trio_adapter.tuning import DISK_CHUNK, give_back_freed_chunks
from trio_adapter.upstream.bundle import check_and_mend

FOLDER_PATTERN = "job-" + "[0-9a-f]" * 32
CHECKS_AT_ONCE = 4

T = TypeVar("T")


class DiskSpool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Long checks get threads of their own and so never starve uploads and downloads.
        self._checks = trio.CapacityLimiter(CHECKS_AT_ONCE)

    def new_folder(self) -> "DiskFolder":
        # Not the task ID, which is the key to the result and must not show in a listing.
        path = f"{self._settings.adapter_spool_root}/job-{secrets.token_hex(16)}"
        return DiskFolder(path, self._settings, self._checks)

    async def is_usable(self) -> bool:
        return await trio.to_thread.run_sync(can_write_in, self._settings.adapter_spool_root)


class DiskFolder:
    def __init__(self, path: str, settings: Settings, checks: trio.CapacityLimiter) -> None:
        self.upload = DiskFile(f"{path}/upload")
        self.result = DiskFile(f"{path}/result.zip")
        self._path = path
        self._settings = settings
        self._checks = checks

    async def create(self) -> None:
        try:
            await _in_thread(lambda: os.mkdir(self._path, mode=0o700))
        except OSError:
            raise errors.SpoolUnusable from None

    async def check_result(self) -> None:
        def check() -> int:
            with suppress(FileNotFoundError):
                os.unlink(self.upload.path)  # mending may need its room
            check_and_mend(self.result.path, self._settings, trio.from_thread.check_cancelled)
            return os.path.getsize(self.result.path)

        self.result.size = await _in_thread(check, self._checks)

    async def delete(self) -> None:
        def delete() -> None:
            remove_folder(self._path)
            give_back_freed_chunks()

        # Abandoned only when a shutdown gives up: a hung disk must not hold up the exit.
        await trio.to_thread.run_sync(delete, abandon_on_cancel=True)


class DiskFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.size = 0

    async def read(self, offset: int) -> bytes:
        def read() -> bytes:
            with open(self.path, "rb", buffering=0) as file:
                file.seek(offset)
                return file.read(min(DISK_CHUNK, self.size - offset))

        return await _in_thread(read)

    async def write(self, offset: int, pieces: Sequence[bytes]) -> None:
        def write() -> int:
            with open(self.path, "ab" if offset else "wb") as file:
                file.writelines(pieces)
                return file.tell()

        self.size = await _in_thread(write)


def remove_folder(path: str) -> None:
    try:
        shutil.rmtree(path)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.exists(path):
            raise


def can_write_in(folder: Path) -> bool:
    try:
        with TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"?")
    except OSError:
        return False
    return True


async def _in_thread(work: Callable[[], T], limiter: trio.CapacityLimiter | None = None) -> T:
    try:
        return await trio.to_thread.run_sync(work, limiter=limiter)
    except OSError as error:
        if error.errno in {errno.ENOSPC, errno.EDQUOT}:
            raise errors.OutOfSpace from None
        raise
