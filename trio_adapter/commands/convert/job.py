"""One document's job at the adapter. Leaving `open_job` cancels it unless it has ended there."""

import secrets
import stat
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import BinaryIO

import click
import httpx
import trio

from trio_adapter.commands.convert import answers
from trio_adapter.commands.convert.answers import NotConverted, Status
from trio_adapter.commands.convert.documents import Document
from trio_adapter.commands.convert.target import require_replaceable
from trio_adapter.tuning import DISK_CHUNK

POLL_SECONDS = 1
ANSWER_SECONDS = 10  # a poll that is silent for longer counts as lost
REPEAT_SECONDS = 60
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0
# Together these are the longest that Ctrl-C takes.
TASK_ID_SECONDS, CANCEL_SECONDS = 2, 5
# A proxy says these when it has lost a request, and the adapter 503 when it is out of connections.
TRY_AGAIN = {502, 503, 504}


class Job:
    def __init__(
        self, http: httpx.AsyncClient, document: Document, show: Callable[[str], None]
    ) -> None:
        self._http = http
        self._document = document
        self._show = show
        self._status: Status | None = None
        self.is_delivered = False

    @property
    def is_accepted(self) -> bool:
        return self._status is not None

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._status.warnings if self._status else ()

    async def submit(self) -> httpx.Response:
        """One attempt. Any refusal raises, except a 429."""
        self._show("uploading")
        source = trio.Path(self._document.source)
        # This raises here, and not after the conversion, if the zip's name is taken or too long.
        await trio.to_thread.run_sync(require_replaceable, self._document.target)
        if not stat.S_ISREG((await source.stat()).st_mode):  # opening a pipe could block for ever
            raise NotConverted("That is no regular file.")
        # A disconnect cancels an upload, but an accepted job can only be cancelled by its ID.
        # So the upload raises this shield with its last byte, to get the answer that has the ID.
        scope = trio.CancelScope()
        async with await source.open("rb") as file, trio.open_nursery() as nursery:
            nursery.start_soon(_pass_on_cancellation, scope, TASK_ID_SECONDS)
            with scope:
                response = await self._post(file.wrapped, scope)
                if response.status_code in {404, 405}:
                    raise answers.no_adapter(response)
                if response.status_code != 429:
                    self._status = answers.status_in(response)
            nursery.cancel_scope.cancel()
        await trio.lowlevel.checkpoint_if_cancelled()
        return response

    async def collect(self) -> None:
        """Wait for the end of the job that was submitted, and write its zip."""
        assert self._status is not None
        task_id = self._status.task_id
        while not self._status.has_ended:
            place = self._status.place_in_queue
            self._show(f"number {place} in the queue" if place else "converting")
            poll = f"/v1/status/poll/{task_id}?wait={POLL_SECONDS}"
            self._status = answers.status_in(await self._ask("GET", poll))
        if self._status.state != "success":
            raise NotConverted(self._status.cause)
        await self._download(task_id)
        self.is_delivered = True

    async def cancel(self) -> None:
        """A job that failed or was delivered holds no slot. Any other may."""
        if self._status and self._status.state != "failure" and not self.is_delivered:
            with trio.move_on_after(CANCEL_SECONDS, shield=True), suppress(httpx.TransportError):
                await self._ask("DELETE", f"/v1/tasks/{self._status.task_id}")

    async def _post(self, file: BinaryIO, scope: trio.CancelScope) -> httpx.Response:
        part = (click.format_filename(self._document.source.name), file)
        form = self._http.build_request("POST", "/v1/convert/file/async", files={"files": part})
        async with aclosing(_body_of(form, scope)) as body:
            return await self._http.post(form.url, headers=form.headers, content=body)

    async def _download(self, task_id: str) -> None:
        """Under another name until it is whole, so a cut download never passes for a result."""
        target = trio.Path(self._document.target)
        partial = target.with_name(f".{secrets.token_hex(8)}.partial")
        await target.parent.mkdir(parents=True, exist_ok=True)
        try:
            async with await partial.open("wb") as file:
                got = await self._ask("GET", f"/v1/result/{task_id}", stream=True)
                async with aclosing(got):
                    if got.status_code != 200:
                        await got.aread()
                        raise answers.refusal_in(got)
                    async for chunk in got.aiter_bytes(DISK_CHUNK):
                        await file.write(chunk)
                        self._show(f"downloading, {got.num_bytes_downloaded // 1024} KiB")
            await trio.to_thread.run_sync(require_replaceable, self._document.target)
            await partial.replace(target)
        except BaseException:
            with trio.CancelScope(shield=True):
                await partial.unlink(missing_ok=True)
            raise

    async def _ask(self, method: str, path: str, *, stream: bool = False) -> httpx.Response:
        """Repeat a request that is lost, for a while. Unlike a submit, these start nothing."""
        timeout = self._http.timeout if stream else ANSWER_SECONDS
        request = self._http.build_request(method, path, timeout=timeout)
        give_up, pause = trio.current_time() + REPEAT_SECONDS, FIRST_PAUSE
        while trio.current_time() < give_up:
            with suppress(httpx.TransportError):
                response = await self._http.send(request, stream=stream)
                if response.status_code not in TRY_AGAIN:
                    return response
                await response.aclose()
            if method != "DELETE":  # by then the document's line may have been printed
                self._show("no answer, asking again")
            await trio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)
        return await self._http.send(request, stream=stream)


@asynccontextmanager
async def open_job(
    http: httpx.AsyncClient, document: Document, show: Callable[[str], None]
) -> AsyncIterator[Job]:
    job = Job(http, document, show)
    try:
        yield job
    finally:
        await job.cancel()


async def _body_of(form: httpx.Request, scope: trio.CancelScope) -> AsyncGenerator[bytes, None]:
    """httpx would read the file on the event loop. Shields `scope` before the last chunk."""
    assert isinstance(form.stream, httpx.SyncByteStream)
    chunks, unsent = iter(form.stream), int(form.headers["Content-Length"])
    while unsent:
        chunk = await trio.to_thread.run_sync(next, chunks, None)
        # The form's closing line must end exactly where the declared length does.
        if chunk is None or (len(chunk) >= unsent and chunk[unsent - 4 :] != b"--\r\n"):
            raise NotConverted("The file changed while it was being sent.")
        unsent -= len(chunk)
        scope.shield = not unsent
        yield chunk


async def _pass_on_cancellation(scope: trio.CancelScope, delay: float) -> None:
    """When this task is cancelled, `scope` is too, `delay` later, even if it is shielded."""
    try:
        await trio.sleep_forever()
    finally:
        scope.deadline = trio.current_time() + delay
