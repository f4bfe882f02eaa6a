"""Two ways for a visit to reach the adapter. Each call returns a reply or raises a refusal."""

import json
from contextlib import aclosing, asynccontextmanager, suppress
from types import SimpleNamespace

import h11
import trio
import trio.testing

from tests.harness.plan import FOREVER, LIGHTRAGS_FORM, VISIT
from trio_adapter.causes import errors
from trio_adapter.upstream.protocol import Document

BY_MESSAGE = {
    kind.message: kind
    for kind in [*errors.Refusal.__subclasses__(), *errors.Failure.__subclasses__()]
}


class Disconnected(Exception):
    """The connection ended before the answer did."""


class DirectClient:
    """Calls the jobs as the routes do, at a fraction of HTTP's cost."""

    def __init__(self, world, visit):
        self._world, self._visit = world, visit

    async def store(self, file):
        visit = self._visit
        await file.write(0, [visit.content[:4]])
        await self._world.sleep(visit.plan.upload_takes)
        if visit.plan.upload_is_broken:
            raise errors.BrokenForm
        await file.write(4, [visit.content[4:]])
        return Document(visit.name, file, [], visit.is_lightrags)

    async def deserves_patience(self):
        return self._visit.is_patient

    async def submit(self):
        try:
            await self._world.jobs.submit(self)
        except (OSError, KeyError):  # the routes answer these with a 500
            raise errors.InternalError from None

    async def poll(self, wait):
        job = self._find()
        await self._world.jobs.poll(job, wait)
        return job.failure or job.status

    async def cancel(self):
        return await self._world.jobs.cancel(self._find())

    async def download(self, takes):
        connection, received = trio.CancelScope(), b""
        transfer = self._find().claim(connection.cancel)
        self._visit.claims += 1
        self._world.require(self._visit.claims == 1, "one claim at most")
        try:
            with connection:
                async with aclosing(transfer.chunks()) as chunks:
                    async for chunk in chunks:
                        received += chunk
                        if len(received) == self._visit.folder.result.size:
                            await trio.sleep(takes)
                return received
            raise Disconnected
        finally:
            transfer.close()

    def close(self):
        pass

    def _find(self):
        return self._world.jobs.find(self._visit.job.id)


class HttpClient:
    """Keeps one connection, as LightRAG does, and opens more only for calls that overlap."""

    def __init__(self, world, visit):
        self._world, self._visit = world, visit
        self._wires, self._idle = [], []

    async def submit(self):
        visit = self._visit
        opening = "--cut\r\nContent-Disposition: form-data; name="
        fields = LIGHTRAGS_FORM.items() if visit.is_lightrags else []
        head = "".join(f'{opening}"{name}"\r\n\r\n{value}\r\n' for name, value in fields)
        head += f'{opening}"files"; filename="{visit.name}"\r\n\r\n'
        first = head.encode() + visit.content[:4]
        rest = visit.content[4:] + (b"" if visit.plan.upload_is_broken else b"\r\n--cut--\r\n")
        headers = {
            "Content-Type": "multipart/form-data; boundary=cut",
            "Content-Length": str(len(first + rest)),
        }
        async with self._request("POST", "/v1/convert/file/async", headers) as wire:
            wire.deaf_until = FOREVER if visit.plan.is_deaf else 0
            await wire.send(h11.Data(first))
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._finish_upload, wire, rest)
                answer = await wire.answer()
                nursery.cancel_scope.cancel()
        self._world.require(json.loads(self._body(answer))["task_id"] == visit.job.id, "IDs match")

    async def _finish_upload(self, wire, rest):
        await self._visit.has_slot.wait()
        await self._world.sleep(self._visit.plan.upload_takes)
        await wire.send(h11.Data(rest), h11.EndOfMessage())

    async def poll(self, wait):
        answer = await self._ask("GET", f"/v1/status/poll/{self._visit.job.id}?wait={wait}")
        status = json.loads(self._body(answer))
        return BY_MESSAGE.get(status["error_message"]) or status["task_status"]

    async def cancel(self):
        answer = await self._ask("DELETE", f"/v1/tasks/{self._visit.job.id}")
        self._body(answer)
        return answer[0] == 204

    async def download(self, takes):
        return self._body(await self._ask("GET", f"/v1/result/{self._visit.job.id}", takes))

    def close(self):
        for wire in self._wires:
            wire.close()

    async def _ask(self, method, target, deaf_for=0):
        async with self._request(method, target, {}) as wire:
            wire.deaf_until = trio.current_time() + deaf_for
            await wire.send(h11.EndOfMessage())
            return await wire.answer()

    def _body(self, answer):
        if answer is None:
            raise Disconnected
        status, body = answer
        if status >= 300:
            self._world.said.append(body.decode())
            raise BY_MESSAGE[json.loads(body)["detail"]]
        return body

    @asynccontextmanager
    async def _request(self, method, target, headers):
        usable = [wire for wire in self._idle if not wire.is_closed_by_the_adapter]
        wire = usable.pop() if usable else self._connect()
        self._idle = usable
        try:
            headers = [("Host", "adapter"), *headers.items()]
            await wire.send(h11.Request(method=method, target=target, headers=headers))
            yield wire
        finally:
            if wire.http.states == {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE}:
                wire.http.start_next_cycle()
                self._idle.append(wire)
            else:
                wire.close()

    def _connect(self):
        if not self._world.is_listening:
            raise Disconnected
        self._wires.append(Wire(self._visit))
        self._world.server.take(self._wires[-1].far_end)
        return self._wires[-1]

    @property
    def is_connected(self):
        return any(not wire.is_closed for wire in self._wires)


class Wire:
    """The client's end of a connection made of memory streams."""

    def __init__(self, visit):
        self._stream, far_stream = trio.testing.memory_stream_pair()
        self.far_end = FarEnd(far_stream, self, visit)
        self.http = h11.Connection(h11.CLIENT)
        self.deaf_until = 0
        self.is_closed = self.is_closed_by_the_adapter = False

    async def send(self, *events):
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):  # the answer will tell
            await self._stream.send_all(b"".join(map(self.http.send, events)))

    async def answer(self):
        """The status and the body, or None if the connection ends first."""
        status, body = None, b""
        try:
            while True:
                match event := self.http.next_event():
                    case h11.NEED_DATA:
                        self.http.receive_data(await self._stream.receive_some())
                    case h11.Response():
                        status = event.status_code
                    case h11.Data():
                        body += event.data
                    case _:
                        return status and (status, body)
        except (h11.RemoteProtocolError, trio.ClosedResourceError):
            return None

    def close(self):
        self.is_closed = True
        self._stream.send_stream.close()
        self._stream.receive_stream.close()


class FarEnd(trio.abc.HalfCloseableStream):
    """What the server takes for a socket."""

    socket = SimpleNamespace(fileno=lambda: -1)

    def __init__(self, stream, wire, visit):
        self._stream, self._wire, self._visit = stream, wire, visit

    async def receive_some(self, max_bytes=None):
        VISIT.set(self._visit)
        return await self._stream.receive_some(max_bytes)

    async def send_all(self, data):
        if trio.current_time() < self._wire.deaf_until:
            await trio.sleep_until(self._wire.deaf_until)
        # As on a socket, a cancellation either prevents a short write or comes after it.
        await trio.lowlevel.checkpoint_if_cancelled()
        with trio.CancelScope(shield=True):
            await self._stream.send_all(data)

    async def wait_send_all_might_not_block(self):
        await trio.lowlevel.checkpoint()

    async def send_eof(self):
        self._wire.is_closed_by_the_adapter = True
        await self._stream.send_eof()

    async def aclose(self):
        self._wire.is_closed_by_the_adapter = True
        await self._stream.aclose()

    def setsockopt(self, *_):
        pass
