"""Stock docling-serve, by its asynchronous routes: submit, poll, fetch."""

import math
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.logs import log
from trio_adapter.units import MIB
from trio_adapter.upstream import facts
from trio_adapter.upstream.facts import Fact, News
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.network import ANSWER_SECONDS, STALL_SECONDS, Answer
from trio_adapter.upstream.protocol import Conversion, Document, Fields, Setback
from trio_adapter.upstream.remote import TRIAL, Remote, not_doclings
from trio_adapter.upstream.turns import Turn

POLL_ROUTE = "/v1/status/poll/"
RESULT_ROUTE = "/v1/result/"

# Other options, such as `callbacks`, can make the server call a URL.
FORWARDED = {"pipeline", "vlm_pipeline_preset", "do_formula_enrichment"}
FORWARDED |= {"do_ocr", "force_ocr", "ocr_engine", "ocr_preset", "ocr_lang"}
AS_ZIP = [("target_type", "zip"), ("to_formats", "json"), ("to_formats", "md")]
AS_ZIP += [("image_export_mode", "referenced")]
TIMEOUT_REFUSED = re.compile(r"document_timeout exceeds the configured maximum of (\d+(\.\d+)?)")

FASTEST_POLL, SLOWEST_POLL = 0.05, 1.0
TIMEOUT_MARGIN = 60


@dataclass
class Task:
    id: str
    submitted: float
    last_pending: float  # Docling's own time-out did not start before this
    timeout: float
    last_answer: float
    is_done: bool = False


class DoclingServe(Remote):
    SUBMIT_ROUTE = "/v1/convert/file/async"
    HEALTH_ROUTE = "/ready"
    FILE_FIELD = "files"

    _longest_timeout = math.inf
    _trial_id = ""

    async def convert(self, conversion: Conversion, turn: Turn) -> list[Notice]:
        return await self._follow(await self.submit(conversion.document, AS_ZIP), conversion)

    async def submit(self, document: Document, target: Fields) -> Task:
        # The time-out frees the server's worker of a task that we have given up. It leaves room
        # for an outage, during which our own deadline stands still.
        ours = self._settings.inference_timeout_seconds + self._settings.adapter_outage_wait_seconds
        timeout = min(math.ceil(ours) + TIMEOUT_MARGIN, self._longest_timeout)
        options = [(name, value) for name, value in document.fields if name in FORWARDED]
        form = self._form(document, options, [*target, ("document_timeout", str(timeout))])
        began = trio.current_time()
        try:
            task_id = await self._post(form)
        except Setback as setback:
            self._trial_id = ""  # only a new trial can show that submits work
            allowed = TIMEOUT_REFUSED.search(setback.fact.detail)
            if not allowed or float(allowed[1]) >= timeout:
                raise
            self._longest_timeout = float(allowed[1])
            log.warning("docling-serve allows a document only %g s", self._longest_timeout)
            return await self.submit(document, target)
        return Task(task_id, trio.current_time(), began, timeout, trio.current_time())

    async def _follow(self, task: Task, conversion: Conversion) -> list[Notice]:
        """The server keeps a task and its result for a while, so this can begin again."""
        before = task.last_answer
        try:
            await self.wait_for(task)
            async with self.asking(RESULT_ROUTE, task.id) as answer:
                await conversion.save(self._zip_in(answer))
            return []
        except Setback as setback:
            fact, resume = setback.fact, partial(self._follow, task, conversion)
            last_answer = task.last_answer if task.last_answer > before else None
            raise Setback(fact, None if fact.news is News.LOST else resume, last_answer) from None

    async def wait_for(self, task: Task) -> None:
        """The server ignores `wait`. Pausing a tenth of the time so far adds a tenth at most."""
        while not task.is_done:
            pause = min(max((task.last_answer - task.submitted) / 10, FASTEST_POLL), SLOWEST_POLL)
            await trio.sleep_until(task.last_answer + pause)
            asked = trio.current_time()
            async with self.asking(POLL_ROUTE, task.id) as answer:
                status, body = await self._field_in(answer, "task_status")
            task.last_answer, task.is_done = trio.current_time(), status == "success"
            if status == "pending":
                task.last_pending = asked
            elif status in {"failure", "partial_success", "skipped"}:
                raise Setback(facts.read_failed_task(body))
            # A task that reaches its time-out yields part of the document, and calls it a success.
            if task.is_done and task.last_answer >= task.last_pending + task.timeout:
                raise Setback(Fact(News.LOST, errors.TimedOut, is_sure=True))

    async def send_trial(self) -> None:
        """It may queue behind long conversions and cannot be cancelled. So nobody waits for its
        end, and it is used again until a submit fails.
        """
        for route in (self.SUBMIT_ROUTE, POLL_ROUTE, RESULT_ROUTE):
            try:
                if route != self.SUBMIT_ROUTE:
                    async with self.asking(route, self._trial_id or "none") as answer:
                        await self._require_doclings(answer)
                elif not self._trial_id:
                    self._trial_id = await self._post(Form(AS_ZIP, self.FILE_FIELD, TRIAL))
            except Setback as setback:  # "busy" and "no such task" are Docling's answers too
                if not setback.fact.is_sure or setback.fact.news is News.DENIED:
                    raise

    async def _post(self, form: Form) -> str:
        async with self.call(self.SUBMIT_ROUTE, form, STALL_SECONDS) as answer:
            await self._require_200(answer, facts.SERVE_SUBMIT)
            return quote((await self._field_in(answer, "task_id"))[0], safe="")

    @asynccontextmanager
    async def asking(self, route: str, task_id: str) -> AsyncIterator[Answer]:
        """If this breaks off, the task may go on all the same. Only the deadline ends polling."""
        silence = ANSWER_SECONDS if route == POLL_ROUTE else STALL_SECONDS
        try:
            async with self.call(route + task_id, silence=silence) as answer:
                await self._require_200(answer, facts.SERVE_TASK)
                yield answer
        except Setback as setback:
            if setback.fact.is_sure or setback.fact.news is News.DENIED:
                raise
            cause = errors.TimedOut if route == POLL_ROUTE else setback.fact.cause
            raise Setback(replace(setback.fact, news=News.INTERRUPTED, cause=cause)) from None

    async def _field_in(self, answer: Answer, name: str) -> tuple[str, str]:
        """That text in a task's status, and the whole status."""
        text = facts.object_in(body := await answer.text(MIB)).get(name)
        if not (text and isinstance(text, str)):
            raise not_doclings(answer)
        self.gate.is_known = True
        return text, body
