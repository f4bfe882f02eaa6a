"""The vocabulary of scenarios. All times are virtual seconds."""

import math
from contextvars import ContextVar
from dataclasses import dataclass

FOREVER = math.inf  # or until the world is healed
ROUNDING = 1e-6

TOKEN = "SECRET-token"
NAME = "SECRET-name"
CONTENT = b"SECRET-content"
SECRETS = f"{TOKEN} {NAME} {CONTENT}"  # what a careless library would put in an exception

DISK_STEPS = ("create", "write upload", "read upload", "write result", "check", "read result")
# The fields that LightRAG sends before its file.
LIGHTRAGS_FORM = {
    "pipeline": "standard",
    "target_type": "zip",
    "image_export_mode": "referenced",
    "to_formats": "json",
    "do_ocr": "true",
    "force_ocr": "true",
    "ocr_engine": "auto",
    "ocr_preset": "auto",
    "do_formula_enrichment": "false",
}

# A job inherits its submitter's context, so the fakes can tell whose job is calling.
VISIT = ContextVar("visit")


@dataclass(frozen=True)
class Answer:
    """What Docling does with one sending of a document.

    `what` is a status code, or:
    "refused"   the connection is refused
    "blocked"   a firewall answers 403
    "stalls"    the upload is not read
    400         the upload misses Atlas's deadline
    "dies"      the conversion is lost: Atlas's connection drops, docling-serve's worker is killed
    "kills"     the document takes all of Docling down for a while
    "no result" a proxy answers 500 in place of the result
    "slow result" the first byte of the result comes after 35 s, on each fetch
    "cut"       the result ends early
    "endless"   the result never ends
    "garbage"   the result is no zip
    "outgrows"  mending the result would overrun the slot's share of the spool
    "bug"       the HTTP client raises something unforeseen
    """

    what: int | str = 200
    after: float = 0  # spent converting
    retry_after: float | None = None
    gives_a_date: bool = False  # in Retry-After


@dataclass(frozen=True)
class Preparation:
    """What the child does with a document that is no PDF.

    "edits"     it writes a copy
    "leaves"    the file needs no edit
    "crashes"   it dies, with half a copy written
    "outgrows"  the copy passes the size limit
    "verdict"   it finds that no Docling could read the file
    """

    what: str = "edits"
    after: float = 0


@dataclass(frozen=True)
class Spell:
    """A stretch of Docling's own timeline, which all documents share.

    "down"         it refuses connections, drops those that it has, and forgets every task
    "cut off"      the same, except that it converts on and forgets nothing
    "vanished"     nothing is answered, not even a connection attempt
    "resets"       connections are accepted and then reset
    403, 404, 429, 502, 503, 504   a proxy answers that, with a page of its own
    "JSON 500", "detail 500"       or with JSON, in its own form or in Docling's; also 504 and 522
    "maintenance", "plain page"    or with 200
    "submits 500", "submits 502"   a proxy answers that, but only to a form with a document
    "late uploads" every upload misses Atlas's deadline
    "busy"         another caller has Docling's attention
    "stalls uploads", "stalls fetches"   the transfer hangs
    ("polls", 502), ("fetches", "cut")   only that route of docling-serve fails; see `TASK_FAULTS`
    "flaky polls"  a proxy answers 502 to the polls for users' documents, and to no others
    "flaky fetches"   the same for their results
    "new token"    Docling changes its token at the beginning, and the file follows at the end
    "new file"     the file changes first, and Docling follows
    "no file"      the token file is missing or empty
    """

    what: int | str
    begins: float
    lasts: float

    @property
    def ends(self):
        return self.begins + self.lasts


@dataclass(frozen=True)
class Poll:
    at: float  # counted from the answer to the submit, as for Download and Cancel
    wait: float = 0


@dataclass(frozen=True)
class Download:
    at: float
    takes: float = 0  # the reader stalls for this long
    leaves_after: float = FOREVER
    polls_first: bool = False  # as LightRAG does; `at` then counts from the job's end


@dataclass(frozen=True)
class Cancel:
    at: float


LIKE_LIGHTRAG = (Download(0, polls_first=True),)


@dataclass(frozen=True)
class Plan:
    """One document's journey. The defaults are a journey on which nothing takes time or fails."""

    arrives: float = 0
    is_lightrags: bool = False
    upload_takes: float = 0
    upload_is_broken: bool = False
    leaves_after: float = FOREVER  # disconnects before its submit is answered
    # Disconnects between two steps of the scheduler, counted from the moment it is given its slot.
    leaves_after_steps: int | None = None
    is_deaf: bool = False  # over HTTP, it does not read the answer to its submit
    preparation: Preparation | None = None  # a PDF has none
    answers: tuple[Answer, ...] = (Answer(),)  # one for each sending; the last repeats
    check_takes: float = 0
    disk_takes: float = 0  # for each read and write
    # One of DISK_STEPS, and "full", "error", "bug" or the seconds for which it hangs.
    disk_fault: tuple[str, str | float] | None = None
    deletion_takes: float = 0
    deletion_fails: float = 0  # this many times
    then: tuple[Poll | Download | Cancel, ...] = ()


def converts_in(seconds):
    return (Answer(after=seconds),)
