"""The three steps from an upload to its result. `lifecycle.produce_result` takes them in order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import trio

from trio_adapter.bundle.check import CHECK_SECONDS, check_and_mend
from trio_adapter.bundle.unmapped import is_mostly_unmapped
from trio_adapter.causes import errors, signatures
from trio_adapter.causes.notices import Notice
from trio_adapter.deadlines import deadline
from trio_adapter.jobs.job import Job
from trio_adapter.jobs.preparers import Prepared, Preparers, unprepared
from trio_adapter.patience import Patience
from trio_adapter.settings import Settings
from trio_adapter.spool import files
from trio_adapter.spool.folders import Folder
from trio_adapter.upstream.converter import Converter, Stay
from trio_adapter.upstream.protocol import Document
from trio_adapter.upstream.serve_options import may_force_ocr

# A job that is being prepared keeps its place in the queue for this long. Then others may pass it.
PLACE_SECONDS = 3
LOOK_SECONDS = 5

# Docling has looked at the copy and turned it down. After a crash or a timeout, the original would
# only cost as much again.
_REFUSALS = (
    errors.CouldNotConvert,
    errors.UnsupportedType,
    errors.TooLargeForDocling,
    errors.Blocked,
)


class Steps:
    def __init__(self, settings: Settings, preparers: Preparers, upstream: Converter) -> None:
        self._settings = settings
        self._preparers = preparers
        self._upstream = upstream
        self._preparing: dict[int, tuple[float, trio.Event]] = {}  # by the job's number

    async def prepare(self, job: Job, document: Document) -> Prepared:
        is_over = trio.Event()
        self._preparing[job.number] = trio.current_time() + PLACE_SECONDS, is_over
        try:
            await trio.lowlevel.checkpoint()  # lets a job that was accepted just before it enter
            prepared = await self._preparers.prepare(document, job.folder.prepared)
            for number, (kept_until, is_theirs_over) in list(self._preparing.items()):
                if number < job.number:
                    with trio.move_on_at(kept_until):
                        await is_theirs_over.wait()
            return prepared
        finally:
            del self._preparing[job.number]
            is_over.set()

    async def convert(self, job: Job, prepared: Prepared, patience: Patience) -> list[Notice]:
        folder, original = job.folder, prepared.original
        with self._upstream.stay(job.id, job.number, patience, job.set_waiting) as stay:
            if prepared.copy:
                try:
                    result = _Displacing(folder.result, spare=folder.upload)
                    return prepared.notices + await stay.convert(prepared.copy, result)
                except _REFUSALS:
                    if not folder.upload.size:  # an earlier sending's result has displaced it
                        raise
                await files.empty(folder.prepared)
                prepared = unprepared(original, "refused")
            return prepared.notices + await self._convert_original(stay, folder, original)

    async def _convert_original(
        self, stay: Stay, folder: Folder, document: Document
    ) -> list[Notice]:
        try:
            notices = await stay.convert(document, folder.result)
        except (errors.CouldNotConvert, errors.UnsupportedType) as general:
            raise await _cause_in_the_file(folder, document.name, general) from None
        if may_force_ocr(self._settings, document):
            with deadline(trio.current_time() + CHECK_SECONDS, errors.TimedOut):
                is_garbled = await folder.inspect_result(is_mostly_unmapped)
            if is_garbled:
                return await stay.convert(replace(document, needs_ocr=True), folder.result)
        return notices

    async def check(self, job: Job) -> list[Notice]:
        with deadline(trio.current_time() + CHECK_SECONDS, errors.TimedOut):
            return await job.folder.edit_result(partial(check_and_mend, self._settings))


@dataclass
class _Displacing:
    """A result that takes the room of a spare copy: a slot holds two files, and never three."""

    result: files.File
    spare: files.File

    @property
    def size(self) -> int:
        return self.result.size

    async def read(self, offset: int) -> bytes:
        return await self.result.read(offset)

    async def write(self, offset: int, pieces: Sequence[bytes]) -> None:
        await files.empty(self.spare)
        await self.result.write(offset, pieces)


async def _cause_in_the_file(folder: Folder, name: str, general: errors.Failure) -> errors.Failure:
    """The general cause stands if the upload shows no better one, or the disk does not answer."""
    with trio.move_on_after(LOOK_SECONDS), suppress(OSError):
        if cause := await folder.inspect_upload(partial(signatures.cause_in, name)):
            cause.detail = general.detail
            return cause
    return general
