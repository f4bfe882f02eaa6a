"""The vocabulary of scenarios. All times are virtual seconds."""

import math
from dataclasses import dataclass

FOREVER = math.inf

TOKEN = "SECRET-token"
NAME = "SECRET-name"
CONTENT = b"SECRET-content"

DISK_STEPS = ("create", "write upload", "read upload", "write result", "check", "read result")


@dataclass(frozen=True)
class Answer:
    """What Docling does with one attempt."""

    what: int | str = 200  # a status code, or "refused", "stalls", "dies", "cut", "endless", "bug"
    after: float = 0  # spent converting
    retry_after: float | None = None


@dataclass(frozen=True)
class Poll:
    at: float  # counted from the answer to the submit, as for Download and Cancel
    wait: float = 0


@dataclass(frozen=True)
class Download:
    at: float
    takes: float = 0  # the reader stalls for this long on the last chunk
    leaves_after: float = FOREVER
    polls_first: bool = False  # as LightRAG does; `at` then counts from the end of that poll


@dataclass(frozen=True)
class Cancel:
    at: float


@dataclass(frozen=True)
class Plan:
    """One document's journey. The defaults are a journey on which nothing takes time or fails."""

    arrives: float = 0
    upload_takes: float = 0
    upload_is_broken: bool = False
    leaves_after: float = FOREVER  # disconnects before its submit is answered
    answers: tuple[Answer, ...] = (Answer(),)  # one for each attempt; the last repeats
    check_takes: float = 0
    disk_fault: tuple[str, str] | None = None  # one of DISK_STEPS, and "full", "error" or "bug"
    deletion_takes: float = 0
    deletion_fails: float = 0  # this many times
    then: tuple[Poll | Download | Cancel, ...] = ()


def converts_in(seconds):
    return (Answer(after=seconds),)
