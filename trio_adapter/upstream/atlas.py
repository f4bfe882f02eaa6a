"""Atlas Docling: one authenticated call that is silent until the zip is ready."""

import math
from dataclasses import dataclass, field

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.deadlines import deadline
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.outages.facts import ATLAS_SUBMIT
from trio_adapter.upstream.protocol import Conversion
from trio_adapter.upstream.remote import TRIAL, Remote
from trio_adapter.upstream.turns import Turn


@dataclass
class _Call:
    """What a job and the task that makes its call know of each other."""

    form: Form
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    has_ended: trio.Event = field(default_factory=trio.Event)
    is_answered: bool = False
    is_wanted: bool = True
    error: Exception | None = None


class Atlas(Remote):
    SUBMIT_ROUTE = "/internal/lightrag/bundle"
    HEALTH_ROUTE = "/health"
    FILE_FIELD = "file"

    async def convert(self, conversion: Conversion, turn: Turn) -> list[Notice]:
        """Once Atlas has a document it converts it, whether or not its caller stays.

        So the call is a task in the upstream's nursery, and shares the turn. A job that leaves
        while Atlas converts lets it run on, as the next document would only be refused. At any
        other moment the call is using the job's files, and is cancelled with the job.
        """
        # Only "no OCR" passes. LightRAG's default `force_ocr=true` would OCR every page.
        options = [("use_ocr", "never")] if conversion.document.declines_ocr else []
        call = _Call(self._form(conversion.document, options))
        self._nursery.start_soon(self._run, call, conversion, turn, name="call")
        try:
            await call.has_ended.wait()
            if call.error is not None:
                raise call.error
            return []
        finally:
            # The error's traceback leads back here, and that cycle would hold chunks.
            call.error, call.is_wanted = None, False
            if call.is_answered or not call.form.is_read:
                call.scope.cancel()

    async def _run(self, call: _Call, conversion: Conversion, turn: Turn) -> None:
        atlas_gives_up = trio.current_time() + self._settings.inference_timeout_seconds
        try:
            with turn, call.scope, deadline(atlas_gives_up, errors.TimedOut):
                async with self.call(self.SUBMIT_ROUTE, call.form, math.inf) as answer:
                    call.is_answered = True
                    await self._require_200(answer, ATLAS_SUBMIT)
                    if call.is_wanted:
                        await conversion.save(self._zip_in(answer))
                    else:
                        await self._require_doclings(answer)
        except Exception as error:  # it is the job's to handle, and must not end the nursery
            call.error = error
        finally:
            call.has_ended.set()

    async def send_trial(self) -> None:
        async with self.call(self.SUBMIT_ROUTE, self._form(TRIAL, []), math.inf) as answer:
            await self._require_200(answer, ATLAS_SUBMIT)
            await self._require_doclings(answer)
