"""Atlas Docling: one authenticated call that is silent until the zip is ready."""

import math

import trio

from trio_adapter import errors
from trio_adapter.deadlines import deadline
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.network import Answer
from trio_adapter.upstream.protocol import Conversion, TurnedAway
from trio_adapter.upstream.remote import Remote


class _Call:
    """What a job and the task that makes its call know of each other."""

    def __init__(self, conversion: Conversion, form: Form) -> None:
        self.conversion = conversion
        self.form = form
        self.scope = trio.CancelScope()
        self.is_answered = False
        self.has_ended = trio.Event()
        self.error: Exception | None = None


class Atlas(Remote):
    SUBMIT_ROUTE = "/internal/lightrag/bundle"
    HEALTH_ROUTE = "/health"
    FILE_FIELD = "file"
    TOKEN_HEADER, TOKEN_PREFIX = "Authorization", "Bearer "

    async def convert(self, conversion: Conversion) -> None:
        """Once Atlas has a document it converts it, whether or not its caller stays.

        So the call is a task in the upstream's nursery. A job that leaves while Atlas converts
        lets it run on, to learn when Atlas is free. At any other moment the call is using the
        job's files, and is cancelled with the job.
        """
        # Only "no OCR" passes. LightRAG's default `force_ocr=true` would OCR every page.
        options = [("use_ocr", "never")] if conversion.document.declines_ocr else []
        call = _Call(conversion, self._form(conversion.document, options))
        self._nursery.start_soon(self._run, call, name="call")
        try:
            await call.has_ended.wait()
        except BaseException:
            if call.form.is_read and not call.is_answered:
                conversion.still_converting = call.has_ended
            else:
                call.scope.cancel()
            raise
        try:
            if call.error is not None:
                raise call.error
        finally:
            call.error = None  # its traceback leads back here, and that cycle would hold chunks

    async def _run(self, call: _Call) -> None:
        try:
            await self._call(call)
        except Exception as error:  # it is the job's to handle, and must not end the nursery
            call.error = error
        finally:
            call.has_ended.set()

    async def _call(self, call: _Call) -> None:
        conversion = call.conversion
        with call.scope, deadline(conversion.deadline, errors.TimedOut):
            async with self._submit(call.form, silence=math.inf) as answer:
                call.is_answered = True
                await self._require_taken(answer, conversion)
                if conversion.still_converting is None:  # else the job has left
                    await conversion.save(answer.body())

    async def _unavailability(self, answer: Answer) -> Exception | None:
        if answer.status != 503:
            return None
        # A healthy Atlas that has never served and says 503 has no token to compare ours with.
        has_no_token = not self.outages.has_answered and await self._is_healthy()
        return TurnedAway(errors.CredentialRefused() if has_no_token else errors.Unreachable())
