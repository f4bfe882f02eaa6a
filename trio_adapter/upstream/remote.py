"""What the two remote Doclings share: the token, the probe, and the meaning of a status code."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import ClassVar

import httpx
import trio

from trio_adapter import errors
from trio_adapter.causes import failure_in
from trio_adapter.settings import Settings
from trio_adapter.units import KIB
from trio_adapter.upstream import network
from trio_adapter.upstream.credential import Credential
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.network import STALL_SECONDS, Answer
from trio_adapter.upstream.outages import Outages
from trio_adapter.upstream.protocol import (
    Conversion,
    Document,
    Dropped,
    Fields,
    Interruption,
    TurnedAway,
)
from trio_adapter.upstream.turns import Turns

LONGEST_ERROR = 64 * KIB
NEVER_FROM_DOCLING = frozenset({*range(300, 400), 405, 502})


class Remote:
    """The base of `Atlas` and `DoclingServe`."""

    SUBMIT_ROUTE: ClassVar[str]
    HEALTH_ROUTE: ClassVar[str]
    FILE_FIELD: ClassVar[str]
    TOKEN_HEADER: ClassVar[str]
    TOKEN_PREFIX: ClassVar[str] = ""

    def __init__(
        self,
        settings: Settings,
        turns: Turns,
        nursery: trio.Nursery,
        transport: httpx.AsyncBaseTransport | None,
        credential: Credential,
    ) -> None:
        # The endpoint may be written with or without the route at its end.
        url = str(settings.adapter_upstream_endpoint).rstrip("/").removesuffix(self.SUBMIT_ROUTE)
        self.client = network.make_client(url, transport)
        self._settings = settings
        self.outages = Outages(settings, turns, nursery, self.probe)
        self._nursery = nursery
        self._credential = credential

    async def probe(self) -> None:
        """A submit without a file meets every check that a document would, and converts nothing."""
        async with self.call("GET", self.HEALTH_ROUTE) as answer:
            if answer.status >= 500:  # a proxy may hide this route, so a 404 says nothing
                raise TurnedAway(errors.Unreachable())
        async with self.call("POST", self.SUBMIT_ROUTE) as answer:
            if answer.status == 404 or await self._is_a_proxys(answer):
                raise TurnedAway(errors.Unreachable())
            await self._require_service(answer)

    @asynccontextmanager
    async def call(
        self, method: str, route: str, form: Form | None = None, silence: float = STALL_SECONDS
    ) -> AsyncIterator[Answer]:
        headers = dict(form.headers) if form else {}
        if token := await self._credential.current():
            headers[self.TOKEN_HEADER] = self.TOKEN_PREFIX + token
        async with network.call(self.client, method, route, headers, form, silence) as answer:
            yield answer

    def _submit(self, form: Form, silence: float) -> AbstractAsyncContextManager[Answer]:
        return self.call("POST", self.SUBMIT_ROUTE, form, silence)

    def _form(self, document: Document, options: Fields, ours: Fields = ()) -> Form:
        """The operator's options win over the caller's `options`."""
        fixed = self._settings.adapter_upstream_options
        kept = [(name, value) for name, value in options if name not in dict(fixed)]
        return Form([*ours, *kept, *fixed], self.FILE_FIELD, document)

    async def _require_taken(self, answer: Answer, conversion: Conversion) -> None:
        """Return if the answer to a submit is a success, or raise what it means."""
        if answer.status == 404 or await self._is_a_proxys(answer):
            failure = errors.Unreachable(detail=f"HTTP {answer.status}")
            raise Dropped(failure) if self.outages.wait else failure
        await self._require_service(answer, conversion)
        if answer.status == 408:  # Docling has given up on a stalled upload
            raise Dropped(errors.TimedOut())
        if answer.status == 504:
            raise errors.TimedOut
        if answer.status == 413:
            raise errors.TooLargeForDocling
        if answer.status != 200:
            raise failure_in(await answer.text(LONGEST_ERROR))

    async def _require_service(self, answer: Answer, conversion: Conversion | None = None) -> None:
        """Raise unless Docling is there, accepts the token and has room."""
        self._require_token(answer)
        is_busy = self._means_busy(answer)
        if not is_busy and (unavailable := await self._unavailability(answer)):
            raise unavailable
        self._note_answer(conversion)
        if is_busy:
            seconds = answer.headers.get("Retry-After", "")
            is_number = seconds.replace(".", "", 1).isdecimal()
            raise errors.Busy(retry_after=float(seconds) if is_number else 0)

    async def _is_a_proxys(self, answer: Answer) -> bool:
        """Whether something else has answered in the place of a Docling that it cannot reach."""
        media_type = answer.headers.get("Content-Type", "")
        if answer.status == 200:
            return "html" in media_type  # a maintenance page
        if answer.status in {404, 500} or answer.status > 503:
            # Docling gives these too, as JSON, and they then mean something else.
            return "json" not in media_type and not await self._is_healthy()
        return answer.status in NEVER_FROM_DOCLING

    async def _is_healthy(self) -> bool:
        with suppress(Interruption):
            async with self.call("GET", self.HEALTH_ROUTE) as answer:
                return answer.status == 200
        return False

    def _require_token(self, answer: Answer) -> None:
        if answer.status in {401, 403}:
            if self._credential.may_be_rotating and self.outages.wait:
                raise TurnedAway(errors.CredentialRefused())
            self.outages.note_answer()
            raise errors.CredentialRefused

    def _note_answer(self, conversion: Conversion | None) -> None:
        self._credential.note_accepted()
        self.outages.note_answer()
        if conversion:
            conversion.note_answer()

    def _means_busy(self, answer: Answer) -> bool:
        return answer.status == 429

    async def _unavailability(self, answer: Answer) -> Exception | None:
        """What to raise if this kind of Docling gives that answer only when it cannot serve."""
        raise NotImplementedError
