"""Stock docling-serve, by its asynchronous routes: submit, poll, fetch."""

import json
from contextlib import aclosing, suppress
from urllib.parse import quote

import httpx
import trio

from trio_adapter import errors
from trio_adapter.settings import Settings
from trio_adapter.units import MIB
from trio_adapter.upstream import remote
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.protocol import Conversion, Document

SUBMIT_ROUTE = "/v1/convert/file/async"
POLL_ROUTE = "/v1/status/poll/"
RESULT_ROUTE = "/v1/result/"

# Other options, such as `callbacks`, can make the server call a URL.
FORWARDED = frozenset(
    {
        "pipeline",
        "do_ocr",
        "force_ocr",
        "ocr_engine",
        "ocr_preset",
        "ocr_lang",
        "do_formula_enrichment",
    }
)
ALWAYS = (
    ("target_type", "zip"),
    ("to_formats", "json"),
    ("to_formats", "md"),
    ("image_export_mode", "referenced"),
)
FAILED = frozenset({"failure", "partial_success", "skipped"})

FASTEST_POLL = 0.05
SLOWEST_POLL = 1.0
POLL_SECONDS = 10
MOST_CUT_BODIES = 3
LARGEST_STATUS = MIB

_SUBMIT_CAUSES = {422: errors.OptionRejected}
_TASK_CAUSES = {404: errors.TaskForgotten, 500: errors.Unreachable}
# These say nothing of the task, which may be running or finished all the same.
_OUTAGES = (errors.Unreachable, errors.Busy, errors.TimedOut)


class DoclingServe:
    def __init__(self, settings: Settings, transport: httpx.AsyncBaseTransport | None) -> None:
        credential = {"X-Api-Key": settings.token}
        self.client = remote.make_client(settings, SUBMIT_ROUTE, credential, transport)

    async def convert(self, conversion: Conversion) -> None:
        task = quote(await self._submit(conversion.document), safe="")
        await self._wait_for(task)
        await self._collect(task, conversion)

    async def _submit(self, document: Document) -> str:
        options = [(name, value) for name, value in document.fields if name in FORWARDED]
        form = Form([*ALWAYS, *options], "files", document)
        with remote.naming_network_errors():
            async with (
                aclosing(form.chunks()) as body,
                self.client.stream(
                    "POST", SUBMIT_ROUTE, content=body, headers=form.headers
                ) as response,
            ):
                remote.require_ok(response, _SUBMIT_CAUSES)
                return await _read_text(response, "task_id")

    async def _wait_for(self, task: str) -> None:
        """The server ignores `wait`. Pausing a tenth of the time so far adds a tenth at most."""
        start = trio.current_time()
        while True:
            elapsed = trio.current_time() - start
            await trio.sleep(min(max(elapsed / 10, FASTEST_POLL), SLOWEST_POLL))
            status = await self._poll(task)
            if status == "success":
                return
            if status in FAILED:
                raise errors.CouldNotConvert

    async def _poll(self, task: str) -> str | None:
        with (
            trio.move_on_after(POLL_SECONDS),
            suppress(*_OUTAGES, errors.InvalidResult, errors.CouldNotConvert),  # odd body or code
            remote.naming_network_errors(),
        ):
            async with self.client.stream("GET", POLL_ROUTE + task) as response:
                remote.require_ok(response, _TASK_CAUSES)
                return await _read_text(response, "task_status")
        return None

    async def _collect(self, task: str, conversion: Conversion) -> None:
        """The server keeps a finished result for a while, so no outage need cost the document."""
        cut_bodies = 0
        while True:
            try:
                with suppress(*_OUTAGES), remote.naming_network_errors():
                    async with self.client.stream("GET", RESULT_ROUTE + task) as response:
                        remote.require_ok(response, _TASK_CAUSES)
                        return await conversion.save(remote.body_of(response))
            except errors.InvalidResult:
                cut_bodies += 1
                if cut_bodies == MOST_CUT_BODIES:
                    raise
            await trio.sleep(SLOWEST_POLL)


async def _read_text(response: httpx.Response, key: str) -> str:
    body = bytearray()
    async with aclosing(remote.body_of(response)) as chunks:
        async for chunk in chunks:
            body += chunk
            if len(body) > LARGEST_STATUS:
                raise errors.InvalidResult
    with suppress(ValueError, LookupError, TypeError):
        if isinstance(text := json.loads(body)[key], str) and text:
            return text
    raise errors.InvalidResult
