"""Stock docling-serve, by its asynchronous routes: submit, poll, fetch."""

import math
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.logs import log
from trio_adapter.units import MIB
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.network import ANSWER_SECONDS, STALL_SECONDS, Answer
from trio_adapter.upstream.outages import facts
from trio_adapter.upstream.outages.facts import Fact, News
from trio_adapter.upstream.protocol import Conversion, Document, Fields, Setback
from trio_adapter.upstream.remote import TRIAL, Remote, not_doclings
from trio_adapter.upstream.serve_options import AS_ZIP, options_for
from trio_adapter.upstream.turns import Turn

POLL_ROUTE = "/v1/status/poll/"
RESULT_ROUTE = "/v1/result/"

TIMEOUT_REFUSED = re.compile(r"document_timeout exceeds the configured maximum of (\d+(\.\d+)?)")

FASTEST_POLL, SLOWEST_POLL = 0.05, 1.0
TIMEOUT_MARGIN = 60
LONGEST_FIRST_BYTE = 240
NO_REASON = "Internal processing error"
MODEL_CHECK_SECONDS = 30


@dataclass
class Task:
    id: str
    submitted: float
    last_pending: float  # Docling's own time-out did not start before this
    timeout: float
    last_answer: float
    is_done: bool = False
    # A server that is slow to pack a large result would be as slow on each fetch, so this grows.
    first_byte_seconds: float = STALL_SECONDS


class DoclingServe(Remote):
    SUBMIT_ROUTE = "/v1/convert/file/async"
    HEALTH_ROUTE = "/ready"
    FILE_FIELD = "files"

    _longest_timeout = math.inf
    _trial_id = ""

    async def convert(self, conversion: Conversion, turn: Turn) -> list[Notice]:
        return await self._follow(await self.submit(conversion.document, AS_ZIP), conversion, turn)

    async def submit(self, document: Document, target: Fields) -> Task:
        # The time-out frees the server's worker of a task that we have given up. It leaves room
        # for an outage, during which our own deadline stands still.
        settings = self._settings
        longest = settings.inference_timeout_seconds + settings.adapter_outage_wait_seconds
        timeout = min(math.ceil(longest) + TIMEOUT_MARGIN, self._longest_timeout)
        ours = [*target, ("document_timeout", str(timeout))]
        form = self._form(document, options_for(document), ours)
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

    async def _follow(self, task: Task, conversion: Conversion, turn: Turn) -> list[Notice]:
        """The server keeps a task and its result for a while, so this can begin again."""
        answered_before = task.last_answer
        try:
            await self.wait_for(task, conversion.note_progress)
            turn.pass_on()  # Docling is free for the next document, however the fetch goes
            async with self.fetching(task) as answer:
                await conversion.save(self._zip_in(answer))
            return []
        except Setback as setback:
            if await self._lacks_a_model(setback.fact, conversion.document):
                raise errors.ModelMissing(detail=setback.fact.detail) from None
            if setback.fact.news is not News.LOST:
                setback.resume = partial(self._follow, task, conversion, turn)
            if task.last_answer > answered_before:
                setback.last_answer = task.last_answer
            raise

    async def _lacks_a_model(self, fact: Fact, document: Document) -> bool:
        """The server says the same of that as of a corrupt file. But it loads its models before
        it looks at any file, so without one, a sound document with these options fails too.
        """
        if fact.cause is not errors.CouldNotConvert or NO_REASON not in fact.detail:
            return False
        with trio.move_on_after(MODEL_CHECK_SECONDS):
            try:
                sound = replace(document, name=TRIAL.name, file=TRIAL.file)
                await self.wait_for(await self.submit(sound, AS_ZIP))
            except Setback as setback:
                return NO_REASON in setback.fact.detail
        return False

    def fetching(self, task: Task) -> AbstractAsyncContextManager[Answer]:
        silence = task.first_byte_seconds
        task.first_byte_seconds = min(2 * silence, LONGEST_FIRST_BYTE)
        return self._asking(RESULT_ROUTE, task.id, silence)

    async def wait_for(self, task: Task, note_progress: Callable[[], None] = lambda: None) -> None:
        """The server ignores `wait`. Pausing a tenth of the time so far adds a tenth at most."""
        while not task.is_done:
            pause = min(max((task.last_answer - task.submitted) / 10, FASTEST_POLL), SLOWEST_POLL)
            await trio.sleep_until(task.last_answer + pause)
            asked = trio.current_time()
            async with self._asking(POLL_ROUTE, task.id, ANSWER_SECONDS) as answer:
                status, body = await self._field_in(answer, "task_status")
            task.last_answer = trio.current_time()
            task.is_done = status == "success"
            if status == "pending":
                task.last_pending = asked
            elif status in {"failure", "partial_success", "skipped"}:
                raise Setback(facts.read_failed_task(body))
            if not task.is_done:
                note_progress()
            # A task that reaches its time-out yields part of the document, and calls it a success.
            if task.is_done and task.last_answer >= task.last_pending + task.timeout:
                raise Setback(Fact(News.LOST, errors.TimedOut, is_sure=True))

    async def send_trial(self) -> None:
        """It may queue behind long conversions and cannot be cancelled. So nobody waits for its
        end, and it is used again until a submit fails.
        """
        if not self._trial_id:
            with _accepting_doclings_own_refusal():
                self._trial_id = await self._post(self._form(TRIAL, options_for(TRIAL), AS_ZIP))
        for route in (POLL_ROUTE, RESULT_ROUTE):
            with _accepting_doclings_own_refusal():
                async with self._asking(route, self._trial_id or "none", STALL_SECONDS) as answer:
                    await self._require_doclings(answer)

    async def _post(self, form: Form) -> str:
        async with self.call(self.SUBMIT_ROUTE, form, STALL_SECONDS) as answer:
            await self._require_200(answer, facts.SERVE_SUBMIT)
            return quote((await self._field_in(answer, "task_id"))[0], safe="")

    @asynccontextmanager
    async def _asking(self, route: str, task_id: str, silence: float) -> AsyncIterator[Answer]:
        """If this breaks off, the task may go on all the same."""
        try:
            async with self.call(route + task_id, silence=silence) as answer:
                await self._require_200(answer, facts.SERVE_TASK)
                yield answer
        except Setback as setback:
            if setback.fact.is_sure or setback.fact.news is News.DENIED:
                raise
            news = News.POLL_FAILED if route == POLL_ROUTE else News.FETCH_FAILED
            raise Setback(replace(setback.fact, news=news)) from None

    async def _field_in(self, answer: Answer, name: str) -> tuple[str, str]:
        """That text in a task's status, and the whole status."""
        text = facts.object_in(body := await answer.text(MIB)).get(name)
        if not (text and isinstance(text, str)):
            raise not_doclings(answer)
        self.gate.has_met_docling = True
        return text, body


@contextmanager
def _accepting_doclings_own_refusal() -> Iterator[None]:
    """For a trial, "busy" and "no such task" show that Docling is there, too."""
    try:
        yield
    except Setback as setback:
        if not setback.fact.shows_a_working_docling:
            raise
