"""A spool and a Docling in memory. Each acts out the plan of the visit that it is serving."""

import errno
import json
import re
from contextvars import ContextVar

import httpx
import trio

from tests.harness.plan import CONTENT, NAME, TOKEN
from trio_adapter import errors

# A job inherits its submitter's context, so the fakes can tell whose job is calling.
VISIT = ContextVar("visit")
CHUNK = 16
SECRETS = f"{TOKEN} {NAME} {CONTENT}"  # what a careless library would put in an exception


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
        self.deletions = []
        self._spool, self._plan = spool, plan

    @property
    def exists(self):
        return self in self._spool.folders

    async def create(self):
        await trio.lowlevel.checkpoint()
        self._spool.folders.add(self)
        await self.step("create")

    async def edit_result(self, work):
        await trio.sleep(self._plan.check_takes)
        await self.step("check")

    async def delete(self):
        await trio.sleep(self._plan.deletion_takes)
        self.deletions.append(trio.current_time())
        if len(self.deletions) <= self._plan.deletion_fails and not self._spool.world.is_overdue:
            raise PermissionError(errno.EPERM, SECRETS)
        self._spool.folders.discard(self)

    async def step(self, name):
        """Like a call in a thread: once begun, it finishes before a cancellation is seen."""
        await trio.lowlevel.checkpoint_if_cancelled()
        await trio.lowlevel.cancel_shielded_checkpoint()
        self._spool.world.require(self.exists, "no file is touched after its deletion")
        step, fault = self._plan.disk_fault or (None, None)
        if step == name:
            raise {
                "full": errors.OutOfSpace(),
                "error": OSError(errno.EIO, SECRETS),
                "bug": KeyError(SECRETS),
            }[fault]


class MemoryFile:
    def __init__(self, folder, name):
        self.content = b""
        self._folder, self._name = folder, name

    @property
    def size(self):
        return len(self.content)

    async def read(self, offset):
        await self._folder.step(f"read {self._name}")
        return self.content[offset : offset + CHUNK]

    async def write(self, offset, pieces):
        await self._folder.step(f"write {self._name}")
        self.content = self.content[:offset] + b"".join(pieces)


class MemoryDocling(httpx.AsyncBaseTransport):
    """Stands where the network would, so the real Atlas and docling-serve clients run too."""

    def __init__(self, world):
        self.world = world
        self.poll_faults = []  # used up one by one: a status code, "refused" or "stalls"
        self.fetch_faults = []

    async def handle_async_request(self, request):
        visit = VISIT.get()
        if request.method == "GET":
            return await self._serve_task(visit, request.url.path)
        answers = visit.plan.answers
        visit.answer = answer = answers[min(len(visit.attempts), len(answers) - 1)]
        visit.attempts.append(trio.current_time())
        if answer.what == 429:  # before the body
            headers = {"Retry-After": str(answer.retry_after)} if answer.retry_after else {}
            return respond(429, headers=headers)
        await misbehave(answer.what)
        body = b"".join([chunk async for chunk in request.stream])
        if len(body) != int(request.headers["Content-Length"]):
            raise httpx.LocalProtocolError(SECRETS)
        stored = re.search(rb"octet-stream\r\n\r\n(.*)\r\n--", body, re.DOTALL)[1]
        self.world.require(stored == visit.content, "Docling gets the bytes that were sent")
        # From here on the conversion runs, whether or not the caller stays.
        visit.docling_ends = trio.current_time() + answer.after
        if request.url.path.endswith("/async"):
            return respond(200, json.dumps({"task_id": NAME}).encode())
        await trio.sleep(answer.after)
        return bundle(visit)

    async def _serve_task(self, visit, path):
        is_poll = "/poll/" in path
        (visit.upstream_polls if is_poll else visit.fetches).append(trio.current_time())
        if faults := self.poll_faults if is_poll else self.fetch_faults:
            fault = faults.pop(0)
            await misbehave(fault)
            return respond(200, b"half", "cut") if fault == "cut" else respond(fault)
        if not is_poll:
            return bundle(visit)
        status = "started"
        if trio.current_time() >= visit.docling_ends:
            status = "failure" if visit.answer.what == 500 else "success"
        return respond(200, json.dumps({"task_status": status, "error_message": SECRETS}).encode())


async def misbehave(what):
    if what == "refused":
        raise httpx.ConnectError(SECRETS)
    if what == "bug":
        raise KeyError(SECRETS)
    if what == "stalls":
        await trio.sleep_forever()


def bundle(visit):
    what = visit.answer.what
    if what == "dies":
        raise httpx.ReadError(SECRETS)
    if what in {200, "cut", "endless"}:
        return respond(200, visit.expected_result, what)
    return respond(what)


def respond(status, body=None, ending=None, headers=None):
    body = SECRETS.encode() if body is None else body
    return httpx.Response(status, headers=headers, stream=Body(body, ending))


class Body(httpx.AsyncByteStream):
    def __init__(self, content, ending):
        self._chunks, self._ending = [content], ending

    def __aiter__(self):
        return self

    async def __anext__(self):
        await trio.lowlevel.checkpoint()
        if self._chunks:
            return self._chunks.pop()
        if self._ending == "cut":
            raise httpx.RemoteProtocolError(SECRETS)
        if self._ending == "endless":
            return bytes(2**20)
        raise StopAsyncIteration
