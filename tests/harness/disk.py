"""A spool in memory. Each folder acts out the plan of the visit that it is serving."""

import errno
import io

import trio

from tests.harness.plan import SECRETS, VISIT
from trio_adapter.causes import errors

CHUNK = 100


class MemorySpool:
    def __init__(self, world):
        self.world = world
        self.folders = set()

    def new_folder(self):
        visit = VISIT.get()
        visit.folder = MemoryFolder(self, visit.plan)
        return visit.folder

    async def is_usable(self):
        return True


class MemoryFolder:
    def __init__(self, spool, plan):
        self.upload, self.result = MemoryFile(self, "upload"), MemoryFile(self, "result")
        self.prepared = MemoryFile(self, "prepared")
        self.deletions = []
        self.fault = None  # the one that has struck
        self.seconds_spent = 0
        self.busy_until = 0  # a call that hangs goes on after a cancellation, as its thread would
        self._spool, self._world, self._plan = spool, spool.world, plan

    @property
    def exists(self):
        return self in self._spool.folders

    async def create(self):
        await trio.lowlevel.checkpoint_if_cancelled()
        self._spool.folders.add(self)
        await self.step("create", 0)

    async def inspect_upload(self, work):
        await self.step("inspect upload", 0)
        return work(io.BytesIO(self.upload.content))

    async def inspect_result(self, work):
        await self.step("inspect result", 0)
        return work(lambda: Handle(self.result.content), lambda: None)

    def check_room(self):
        held = sum(bool(file.size) for file in (self.upload, self.prepared, self.result))
        self._world.require(held <= 2, "a slot holds two files at most")

    async def edit_result(self, work):
        await self.step("check", self._plan.check_takes)
        try:
            return work(lambda: Handle(self.result.content), lambda: None)
        except errors.ResultTooLarge as error:
            if type(error.__cause__).__name__ == "Overrun":
                self._world.reach("the overrun guard of the zip rewrite")
            raise

    async def delete(self):
        await trio.sleep(self._plan.deletion_takes)
        self.deletions.append(trio.current_time())
        if not self._world.is_healed:
            if trio.current_time() < self.busy_until:
                self._world.reach("a deletion waits for a disk that hangs")
                raise TimeoutError(SECRETS)
            if len(self.deletions) <= self._plan.deletion_fails:
                raise PermissionError(errno.EPERM, SECRETS)
        self._spool.folders.discard(self)

    async def step(self, name, seconds=None):
        await trio.lowlevel.checkpoint_if_cancelled()
        self._world.require(self.exists, "no file is touched after its deletion")
        seconds = self._plan.disk_takes if seconds is None else seconds
        step, fault = self._plan.disk_fault or (None, None)
        if step == name and not isinstance(fault, str):
            seconds += fault
            self.busy_until = trio.current_time() + seconds
        self.seconds_spent += seconds
        await self._world.sleep(seconds)
        if step == name and isinstance(fault, str):
            self.fault = fault
            raise {
                "full": errors.OutOfSpace(),
                "error": OSError(errno.EIO, SECRETS),
                "bug": KeyError(SECRETS),
            }[fault]


class MemoryFile:
    def __init__(self, folder, name):
        self.content = bytearray()
        self._folder, self._name = folder, name

    @property
    def size(self):
        return len(self.content)

    async def read(self, offset):
        await self._folder.step(f"read {self._name}")
        return bytes(self.content[offset : offset + max(CHUNK, self.size // 2 + 1)])

    async def write(self, offset, pieces):
        await self._folder.step(f"write {self._name}")
        self.content[offset:] = b"".join(pieces)
        self._folder.check_room()


class Handle(io.RawIOBase):
    """An open file with a position of its own, on bytes that other handles share."""

    def __init__(self, content):
        self._content, self._position = content, 0

    def readable(self):
        return True

    writable = seekable = readable

    def seek(self, offset, whence=io.SEEK_SET):
        position = offset + (0, self._position, len(self._content))[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "before the file's beginning")
        self._position = position
        return position

    def readinto(self, buffer):
        data = self._content[self._position : self._position + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def write(self, data):
        self._content += bytes(max(0, self._position - len(self._content)))
        self._content[self._position : self._position + len(data)] = data
        self._position += len(data)
        return len(data)

    def truncate(self, size=None):
        del self._content[self._position if size is None else size :]
        return len(self._content)
