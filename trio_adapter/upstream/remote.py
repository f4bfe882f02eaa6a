"""What the two remote Doclings share: the token, the trial document, and reading an answer."""

from contextlib import aclosing, suppress
from functools import partial
from typing import ClassVar

import trio

from trio_adapter.causes import errors
from trio_adapter.settings import Settings
from trio_adapter.spool.files import Chunks
from trio_adapter.spool.memory import InMemory
from trio_adapter.units import KIB
from trio_adapter.upstream import network
from trio_adapter.upstream.credential import Credential
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.network import Answer, Transport
from trio_adapter.upstream.outages import facts
from trio_adapter.upstream.outages.facts import Answered, Fact, News
from trio_adapter.upstream.outages.gate import Gate
from trio_adapter.upstream.protocol import Document, Fields, Setback

LONGEST_ERROR = 64 * KIB
TRIAL = Document("adapter-trial.md", InMemory(b"# Trial\n\nIs Docling there?\n"), [])


class Remote:
    SUBMIT_ROUTE: ClassVar[str]
    HEALTH_ROUTE: ClassVar[str]
    FILE_FIELD: ClassVar[str]

    def __init__(
        self, settings: Settings, nursery: trio.Nursery, transport: Transport, token: Credential
    ) -> None:
        # The endpoint may be written with or without the route at its end.
        url = str(settings.adapter_upstream_endpoint).rstrip("/").removesuffix(self.SUBMIT_ROUTE)
        self.call = partial(network.call, network.make_client(url, token, transport))
        self._settings = settings
        self._nursery = nursery
        self.gate = Gate(settings, nursery, self._what_a_trial_meets)

    async def send_trial(self) -> None:
        """Send `TRIAL` along the way that has failed, and raise the `Setback` that it meets."""
        raise NotImplementedError

    async def _what_a_trial_meets(self) -> Fact | None:
        # An error that nobody foresaw lets the jobs pass, and the one that meets it will name it.
        with suppress(Exception):
            try:
                await self.send_trial()
            except Setback as setback:
                return setback.fact
        return None

    def _form(self, document: Document, options: Fields, ours: Fields = ()) -> Form:
        """The operator's options win over `options`. `ours` are those that nobody may set."""
        fixed = self._settings.adapter_upstream_options
        kept = [(name, value) for name, value in options if name not in dict(fixed)]
        return Form([*ours, *kept, *fixed], self.FILE_FIELD, document)

    async def _require_200(self, answer: Answer, table: facts.Table) -> None:
        if answer.status == 200:
            return
        body = ""
        with suppress(Setback):  # one who refuses an upload may hang up in mid-answer
            body = await answer.text(LONGEST_ERROR)
        is_healthy = facts.needs_health(table, answer.status) and await self._is_healthy()
        fact = facts.read_answer(
            table, Answered(answer.status, body, answer.retry_after, is_healthy)
        )
        self.gate.has_met_docling |= fact.shows_a_working_docling
        raise Setback(fact)

    async def _is_healthy(self) -> bool:
        with suppress(Setback):
            async with self.call(self.HEALTH_ROUTE) as answer:
                return answer.status == 200
        return False

    async def _require_doclings(self, answer: Answer) -> None:
        """For a 200 whose content nobody wants."""
        body = await answer.text(LONGEST_ERROR)
        if not (body.startswith("PK") or facts.object_in(body).keys() & {"task_status", "failure"}):
            raise not_doclings(answer)
        self.gate.has_met_docling = True

    async def _zip_in(self, answer: Answer) -> Chunks:
        head = b""
        async with aclosing(answer.body()) as chunks:
            async for chunk in chunks:
                head = (head + chunk[:2])[:2]
                self.gate.has_met_docling |= head == b"PK"
                yield chunk
        if head != b"PK":
            raise not_doclings(answer)


def not_doclings(answer: Answer) -> Setback:
    """For a 200 that is neither a zip nor a task's status, such as a maintenance page."""
    is_page = answer.headers.get("Content-Type", "").startswith("text/")
    cause = errors.Unreachable if is_page else errors.InvalidResult
    return Setback(Fact(News.LOST, cause, "HTTP 200", status=200))
