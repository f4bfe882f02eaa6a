"""Atlas Docling: one authenticated call that is silent until the zip is ready."""

from contextlib import aclosing, suppress

import httpx
import trio
from trio_util import AsyncValue

from trio_adapter import errors
from trio_adapter.settings import Settings
from trio_adapter.upstream import remote
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.protocol import Conversion

BUNDLE_ROUTE = "/internal/lightrag/bundle"
CAUSES = {503: errors.CredentialRefused}  # Atlas has no token to compare ours with


class Atlas:
    def __init__(self, settings: Settings, transport: httpx.AsyncBaseTransport | None) -> None:
        credential = {"Authorization": f"Bearer {settings.token}"}
        self.client = remote.make_client(settings, BUNDLE_ROUTE, credential, transport)

    async def convert(self, conversion: Conversion) -> None:
        """Once Atlas has a document it converts it, whether or not its caller stays.

        So the connection belongs to an errand that keeps the turn until Atlas answers, while this
        task alone touches the files and can leave at any moment.
        """
        form = Form(
            [("use_ocr", "never")] * conversion.document.declines_ocr, "file", conversion.document
        )
        feed, body = trio.open_memory_channel[bytes](0)
        answer: AsyncValue[httpx.Response | Exception | None] = AsyncValue(None)
        job_is_done = trio.Event()

        async def call() -> None:
            try:
                with body, remote.naming_network_errors():
                    async with self.client.stream(
                        "POST", BUNDLE_ROUTE, content=body, headers=form.headers
                    ) as response:
                        body.close()  # Atlas may answer before it has read everything
                        answer.value = response
                        await job_is_done.wait()
            except Exception as error:
                answer.value = error

        errand = conversion.turn.keep_for(call)
        try:
            await _feed(form, feed, errand)
            response = await answer.wait_value(lambda value: value is not None)
            if isinstance(response, Exception):
                raise response
            assert response is not None
            remote.require_ok(response, CAUSES)
            await conversion.save(remote.body_of(response))
        finally:
            job_is_done.set()


async def _feed(form: Form, feed: trio.MemorySendChannel[bytes], errand: trio.CancelScope) -> None:
    try:
        with feed, suppress(trio.BrokenResourceError):  # the answer will say why
            async with aclosing(form.chunks()) as chunks:
                async for chunk in chunks:
                    await feed.send(chunk)
    except BaseException:
        errand.cancel()  # Atlas does nothing with half a document, so there is nothing to wait for
        raise
