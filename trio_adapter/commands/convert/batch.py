"""Keeps as many documents in flight as the adapter has slots.

    batch
    ├── signal watcher      cancels the batch
    └── document            one for each slot; owns its connection, its job and its partial zip

Documents are submitted one by one, so that none can overtake an earlier one that waits for a slot.
However a document's task ends, its job is cancelled first, so the batch leaves nothing behind.
"""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import click
import httpx
import trio
from trio_util import AsyncValue

from trio_adapter import signals
from trio_adapter.commands.convert import answers
from trio_adapter.commands.convert.documents import Document, Entry, list_entries
from trio_adapter.commands.convert.job import ANSWER_SECONDS, Job, open_job
from trio_adapter.commands.convert.report import WAITING, Report
from trio_adapter.commands.urls import adapter_url, without_password

PATIENCE_SECONDS = 30 * 60  # an unclaimed job gives its slot back within the default deadlines
SLOWEST_RESUBMIT = 10
MOST_JOBS = 64  # each holds a socket and a file, and some systems allow a process only 256


def run(arguments: Sequence[Path], url: str | None, output: Path, jobs: int | None) -> bool:
    """True if every document was converted. A signal ends it with `KeyboardInterrupt`."""
    entries = list_entries(arguments, output)
    base_url = adapter_url("--url", url)
    try:
        with suppress(FileNotFoundError):
            output.stat()  # of a loop of links, `mkdir` would only say that it exists
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise click.BadParameter(str(error.strerror), param_hint="--output") from None
    report = Report(entries)
    try:
        is_finished = trio.run(_Batch(base_url, report).run_until_signal, entries, jobs)
    except* BrokenPipeError:  # as in `convert ... | head`
        raise click.exceptions.Exit(1) from None
    finally:
        report.close()
    if not is_finished:
        raise KeyboardInterrupt
    return not report.has_failure


class _Batch:
    def __init__(self, url: httpx.URL, report: Report) -> None:
        self._url = url
        self._report = report
        self._in_flight = AsyncValue(0)
        self._connect = partial(
            httpx.AsyncClient,
            base_url=url,
            timeout=httpx.Timeout(300, connect=ANSWER_SECONDS),
            verify=httpx.create_ssl_context(trust_env=False),  # slow to make, so it is shared
            trust_env=False,
        )

    async def run_until_signal(self, entries: Sequence[Entry], jobs: int | None) -> bool:
        """False if a signal came first."""
        batch = trio.CancelScope()
        # The receiver outlasts the cleanup, so a second signal cannot cut a cancellation short.
        with trio.open_signal_receiver(*signals.interrupting()) as received:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_cancel_on, received, batch)
                with batch:
                    await self._convert_all(entries, jobs or await self._count_slots())
                nursery.cancel_scope.cancel()
        if batch.cancelled_caught:
            signals.ignore_the_rest()
        return not batch.cancelled_caught

    async def _count_slots(self) -> int:
        """1 if the adapter does not tell. If it is not there at all, each submit says so."""
        slots = None
        with suppress(httpx.RequestError):
            async with self._connect(timeout=ANSWER_SECONDS) as http:
                slots = answers.slots_in((await http.get("/metrics")).text)
        return min(slots or 1, MOST_JOBS)

    async def _convert_all(self, entries: Sequence[Entry], at_once: int) -> None:
        async with trio.open_nursery() as nursery:
            for entry in entries:
                if isinstance(entry, Document):
                    await self._until_fewer_than(at_once)
                    await nursery.start(self._convert, entry)
                else:
                    self._report.end(entry, entry.cause)

    async def _convert(self, document: Document, task_status: trio.TaskStatus[None]) -> None:
        """Counts as started once the adapter has accepted or refused the document."""
        show = partial(self._report.progress, document)
        self._in_flight.value += 1
        # A connection of its own keeps a document with its adapter while another one takes over.
        async with self._connect() as http, open_job(http, document, show) as job:
            with self._reporting_failure(document):
                await self._submit(job, document)
            task_status.started()
            if job.is_accepted:
                with self._reporting_failure(document):
                    await job.collect()
            if job.is_delivered:
                self._report.end(document, warnings=job.warnings)
        self._in_flight.value -= 1

    async def _submit(self, job: Job, document: Document) -> None:
        """Other clients may hold slots too. A pause ends early when a job of ours does."""
        give_up, pause = trio.current_time() + PATIENCE_SECONDS, 1
        while True:
            before = self._in_flight.value
            if (response := await job.submit()).status_code != 429:
                return
            if trio.current_time() > give_up:
                raise answers.refusal_in(response)
            self._report.progress(document, WAITING)
            with trio.move_on_after(pause):
                await self._until_fewer_than(before)
            pause = min(2 * pause, SLOWEST_RESUBMIT)

    async def _until_fewer_than(self, limit: int) -> None:
        await self._in_flight.wait_value(lambda count: count < limit)

    @contextmanager
    def _reporting_failure(self, document: Document) -> Iterator[None]:
        """What goes wrong with one document must not cancel the others."""
        try:
            yield
        except* httpx.RequestError as group:
            kind = type(group.exceptions[0]).__name__
            url = without_password(self._url)
            self._report.end(document, f"No answer from the adapter at {url} ({kind}).")
        except* (answers.NotConverted, OSError) as group:
            self._report.end(document, str(group.exceptions[0]))


async def _cancel_on(received: AsyncIterator[int], scope: trio.CancelScope) -> None:
    async for _ in received:
        scope.cancel()
