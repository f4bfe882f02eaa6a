"""What a job and a Docling know of each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import trio

from trio_adapter import errors
from trio_adapter.notices import Notice
from trio_adapter.settings import Settings
from trio_adapter.spool import files

Fields = Sequence[tuple[str, str]]


@dataclass(frozen=True, repr=False)
class Document:
    name: str  # one printable path segment, short enough for a file system
    file: files.File
    fields: Fields  # the client's other form fields, in order

    @property
    def declines_ocr(self) -> bool:
        do_ocr = dict(self.fields).get("do_ocr", "")
        return do_ocr.strip().lower() in {"false", "0", "no", "off"}


@dataclass
class RemoteTask:
    """A document that docling-serve works on. It outlasts an outage that is only the network's."""

    id: str
    submitted: float
    last_pending: float  # Docling's own time-out did not start before this
    timeout: float
    is_done: bool = False
    cut_results: int = 0


class Conversion:
    """One document on its way through Docling, in one turn or several."""

    def __init__(
        self, task_id: str, number: int, document: Document, result: files.File, settings: Settings
    ) -> None:
        self.task_id = task_id
        self.number = number  # turns go to the lowest
        self.document = document
        self.result_limit = settings.adapter_max_result_bytes
        self.notices: list[Notice] = []  # what Docling says that the result lacks
        self._result = result

        self.seconds_left = settings.inference_timeout_seconds  # at the start of its next turn
        self.deadline = math.inf  # of its present or last turn
        self.last_heard = -math.inf  # when Docling last answered about it, or its turn began
        self.seconds_in_vain = 0.0  # spent on calls that were turned away, since that answer
        self.sendings = 0
        self.spent_attempts = 0
        self.was_lost = False
        self.remote_task: RemoteTask | None = None
        # Set by a Docling that converts on after the job has left. The event marks the end.
        self.still_converting: trio.Event | None = None

    def note_answer(self) -> None:
        self.last_heard, self.seconds_in_vain = trio.current_time(), 0

    async def save(self, chunks: files.Chunks) -> None:
        limit = self.result_limit
        await files.store(chunks, self._result, limit=limit, too_large=errors.ResultTooLarge)


class Interruption(Exception):
    """A call failed, and the document may not be to blame."""

    def __init__(self, failure: errors.Failure) -> None:
        self.failure = failure  # what the job ends with if it can wait no longer


class TurnedAway(Interruption):
    """Docling is out, and nothing is lost: it never got the document, or it may still have it."""


class Dropped(Interruption):
    """The call broke off while it carried the document, which may have killed Docling."""


class Forgotten(Interruption):
    """Docling is up, and has lost the document."""


class Docling(Protocol):
    async def convert(self, conversion: Conversion) -> None:
        """Make one attempt: pass the zip to `conversion.save`, or raise why not.

        That is a `Failure` or an `Interruption`. The caller's cancel scope is the deadline.
        """
