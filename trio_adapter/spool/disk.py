"""The spool on disk. Every call runs in a thread.

A job's paths are plain strings. pathlib interns each name, and Python 3.12 never frees those.
"""

import errno
import io
import os
import secrets
import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, TypeVar

import trio

from trio_adapter.causes import errors
from trio_adapter.spool.folders import Checkpoint, Opener
from trio_adapter.tuning import DISK_CHUNK, give_back_freed_chunks

FOLDER_PATTERN = "job-" + "[0-9a-f]" * 32
EDITS_AT_ONCE = 4
SECONDS_TO_LET_GO = 1.0
HEALTH_SECONDS = 3

T = TypeVar("T")


class DiskSpool:
    def __init__(self, root: Path) -> None:
        self._root = root
        # Long edits get threads of their own and so never starve uploads and downloads.
        self._edits = trio.CapacityLimiter(EDITS_AT_ONCE)
        # A disk that hangs then costs one thread, however often it is asked about.
        self._health_checks = trio.CapacityLimiter(1)

    def new_folder(self) -> "DiskFolder":
        # Not the task ID, which is the key to the result and must not show in a listing.
        return DiskFolder(f"{self._root}/job-{secrets.token_hex(16)}", self._edits)

    async def is_usable(self) -> bool:
        with trio.move_on_after(HEALTH_SECONDS):
            return await trio.to_thread.run_sync(
                can_write_in, self._root, abandon_on_cancel=True, limiter=self._health_checks
            )
        return False


class DiskFolder:
    def __init__(self, path: str, edits: trio.CapacityLimiter) -> None:
        self._path = path
        self._edits = edits
        self._in_use = threading.Lock()
        self.upload = DiskFile(f"{path}/upload", self._in_use)
        self.prepared = DiskFile(f"{path}/prepared", self._in_use)
        self.result = DiskFile(f"{path}/result.zip", self._in_use)

    async def create(self) -> None:
        try:
            await _in_thread(lambda: os.mkdir(self._path, mode=0o700), self._in_use)
        except OSError:
            raise errors.SpoolUnusable from None

    async def inspect_upload(self, work: Callable[[BinaryIO], T]) -> T:
        def inspect() -> T:
            with open(self.upload.path, "rb") as upload:
                return work(upload)

        return await _in_thread(inspect, self._in_use)

    async def inspect_result(self, work: Callable[[Opener, Checkpoint], T]) -> T:
        opener = partial(io.FileIO, self.result.path)
        inspect = partial(work, opener, trio.from_thread.check_cancelled)
        return await _in_thread(inspect, self._in_use, self._edits)

    async def edit_result(self, work: Callable[[Opener, Checkpoint], T]) -> T:
        def edit() -> tuple[T, int]:
            for copy in (self.upload, self.prepared):
                with suppress(FileNotFoundError):
                    os.unlink(copy.path)
            opener = partial(io.FileIO, self.result.path, "r+")
            return work(opener, trio.from_thread.check_cancelled), os.path.getsize(self.result.path)

        outcome, self.result.size = await _in_thread(edit, self._in_use, self._edits)
        return outcome

    async def delete(self) -> None:
        def delete() -> None:
            # An abandoned thread may still have a file open, and its bytes still take space.
            if not self._in_use.acquire(timeout=SECONDS_TO_LET_GO):
                raise TimeoutError
            try:
                remove_folder(self._path)
            finally:
                self._in_use.release()
            give_back_freed_chunks()

        await trio.to_thread.run_sync(delete, abandon_on_cancel=True)


class DiskFile:
    def __init__(self, path: str, in_use: threading.Lock) -> None:
        self.path = path
        self.size = 0
        self._in_use = in_use

    async def read(self, offset: int) -> bytes:
        def read() -> bytes:
            with open(self.path, "rb", buffering=0) as file:
                file.seek(offset)
                return file.read(min(DISK_CHUNK, self.size - offset))

        return await _in_thread(read, self._in_use)

    async def write(self, offset: int, pieces: Sequence[bytes]) -> None:
        def write() -> int:
            with open(self.path, "ab" if offset else "wb") as file:
                file.writelines(pieces)
                return file.tell()

        self.size = await _in_thread(write, self._in_use)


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


async def _in_thread(
    work: Callable[[], T], in_use: threading.Lock, limiter: trio.CapacityLimiter | None = None
) -> T:
    """A cancellation leaves the thread behind, since nothing can interrupt a disk that hangs."""

    def work_unless_abandoned() -> T:
        with in_use:
            trio.from_thread.check_cancelled()  # the deletion may have had the lock first
            return work()

    try:
        return await trio.to_thread.run_sync(
            work_unless_abandoned, abandon_on_cancel=True, limiter=limiter
        )
    except OSError as error:
        if error.errno in {errno.ENOSPC, errno.EDQUOT}:
            raise errors.OutOfSpace from None
        raise
