"""Stock docling-serve, by its asynchronous routes: submit, poll, fetch."""

import json
import math
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

import trio

from trio_adapter import errors
from trio_adapter.causes import failure_in
from trio_adapter.logs import log
from trio_adapter.units import MIB
from trio_adapter.upstream.network import STALL_SECONDS, Answer
from trio_adapter.upstream.protocol import (
    Conversion,
    Dropped,
    Forgotten,
    RemoteTask,
    TurnedAway,
)
from trio_adapter.upstream.remote import LONGEST_ERROR, Remote

POLL_ROUTE = "/v1/status/poll/"
RESULT_ROUTE = "/v1/result/"

# Other options, such as `callbacks`, can make the server call a URL.
FORWARDED = frozenset(
    {
        "pipeline",
        "vlm_pipeline_preset",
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
# How the RQ engine begins its message when the worker, and not the document, has failed.
DEAD_WORKER = ("Worker heartbeat expired", "Task orphaned")
TIMEOUT_REFUSED = re.compile(r"document_timeout exceeds the configured maximum of (\d+(\.\d+)?)")

FASTEST_POLL = 0.05
SLOWEST_POLL = 1.0
POLL_SECONDS = 10
MOST_CUT_RESULTS = 3
LARGEST_STATUS = MIB
TIMEOUT_MARGIN = 60


class _TimeoutRefused(Exception):
    """The server allows no `document_timeout` that long, and has said what it allows."""


class DoclingServe(Remote):
    SUBMIT_ROUTE = "/v1/convert/file/async"
    HEALTH_ROUTE = "/ready"
    FILE_FIELD = "files"
    TOKEN_HEADER = "X-Api-Key"

    _longest_timeout = math.inf

    async def convert(self, conversion: Conversion) -> None:
        """After an outage, this takes up the task that the server may still have."""
        while conversion.remote_task is None:
            with suppress(_TimeoutRefused):
                conversion.remote_task = await self._submit_task(conversion)
        while True:
            try:
                await self._wait_for(conversion.remote_task, conversion)
                return await self._fetch(conversion.remote_task, conversion)
            except TurnedAway:
                if not self.outages.is_off:
                    raise
            await trio.sleep(SLOWEST_POLL)  # with no outage wait, the deadline bounds the asking

    async def _submit_task(self, conversion: Conversion) -> RemoteTask:
        # The time-out frees the server's worker of a task that we have given up. It leaves room
        # for an outage, during which our own deadline stands still.
        settings, document = self._settings, conversion.document
        ours = settings.inference_timeout_seconds + settings.adapter_outage_wait_seconds
        timeout = min(math.ceil(ours) + TIMEOUT_MARGIN, self._longest_timeout)
        options = [(name, value) for name, value in document.fields if name in FORWARDED]
        form = self._form(document, options, [*ALWAYS, ("document_timeout", str(timeout))])
        began = trio.current_time()
        async with self._submit(form, STALL_SECONDS) as answer:
            if answer.status == 504:  # this route answers at once, so a proxy has lost the call
                raise Dropped(errors.Unreachable(detail="HTTP 504"))
            if answer.status == 422:
                self._note_answer(conversion)
                raise self._rejection(await answer.text(LONGEST_ERROR), timeout)
            await self._require_taken(answer, conversion)
            task_id = _text_in(await answer.text(LARGEST_STATUS), "task_id")
        if not task_id:
            raise errors.InvalidResult
        return RemoteTask(quote(task_id, safe=""), trio.current_time(), began, timeout)

    def _rejection(self, words: str, timeout: float) -> Exception:
        allowed = TIMEOUT_REFUSED.search(words)
        if not allowed or float(allowed[1]) >= timeout:
            return errors.OptionRejected(detail=words)
        self._longest_timeout = float(allowed[1])
        log.warning("docling-serve allows a document only %g s", self._longest_timeout)
        return _TimeoutRefused()

    async def _wait_for(self, task: RemoteTask, conversion: Conversion) -> None:
        """The server ignores `wait`. Pausing a tenth of the time so far adds a tenth at most."""
        while not task.is_done:
            elapsed = trio.current_time() - task.submitted
            await trio.sleep(min(max(elapsed / 10, FASTEST_POLL), SLOWEST_POLL))
            await self._poll(task, conversion)

    async def _poll(self, task: RemoteTask, conversion: Conversion) -> None:
        asked = trio.current_time()
        async with self._asking(POLL_ROUTE + task.id, POLL_SECONDS) as answer:
            words = await answer.text(LARGEST_STATUS)
        if not (status := _text_in(words, "task_status")):  # such as a proxy's own page
            raise TurnedAway(errors.Unreachable())
        self._note_answer(conversion)
        if status == "pending":
            task.last_pending = asked
        elif status in FAILED:
            if _text_in(words, "error_message").startswith(DEAD_WORKER):
                raise Forgotten(errors.WorkerDied(detail=words))
            raise failure_in(words[:LONGEST_ERROR])
        elif status == "success":
            # A task that reaches its time-out yields part of the document, and calls it a success.
            if trio.current_time() >= task.last_pending + task.timeout:
                raise Forgotten(errors.TimedOut())
            task.is_done = True

    async def _fetch(self, task: RemoteTask, conversion: Conversion) -> None:
        """The server keeps a finished result for a while, so a cut one can be fetched again."""
        has_begun = False
        try:
            async with self._asking(RESULT_ROUTE + task.id, STALL_SECONDS) as answer:
                has_begun = True
                self._note_answer(conversion)
                await conversion.save(answer.body())
        except TurnedAway:
            task.cut_results += has_begun
            if task.cut_results == MOST_CUT_RESULTS:
                raise errors.InvalidResult from None
            raise

    @asynccontextmanager
    async def _asking(self, route: str, silence: float) -> AsyncIterator[Answer]:
        """A GET about a task. If it breaks off, the task may be running or done all the same."""
        try:
            async with self.call("GET", route, silence=silence) as answer:
                self._require_token(answer)
                if answer.status not in {200, 404} or await self._is_a_proxys(answer):
                    raise TurnedAway(errors.Unreachable(detail=f"HTTP {answer.status}"))
                if answer.status == 404:
                    self.outages.note_answer()
                    raise Forgotten(errors.TaskForgotten())
                yield answer
        except Dropped as dropped:
            raise TurnedAway(errors.Unreachable(detail=dropped.failure.detail)) from None

    def _means_busy(self, answer: Answer) -> bool:
        return answer.status == 429 or (answer.status == 503 and "Retry-After" in answer.headers)

    async def _unavailability(self, answer: Answer) -> Exception | None:
        if answer.status == 500:  # a submit converts nothing, so the document is hardly to blame
            return Dropped(errors.Unreachable(detail=await answer.text(LONGEST_ERROR)))
        return TurnedAway(errors.Unreachable()) if answer.status == 503 else None


def _text_in(body: str, key: str) -> str:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if isinstance(text := json.loads(body)[key], str):
            return text
    return ""
