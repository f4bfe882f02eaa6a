"""What an answer other than a success says. Tables, with no I/O and no settings.

Any proxy on the way to Docling can send any status code. So each row of a table gives what a code
means if it is Docling's, and the proof that it takes to believe that.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from trio_adapter.causes import errors
from trio_adapter.causes.words import failure_in

# What a web server that is no Docling answers: a page, a redirect, or "no such route".
_ANSWERS_OF_ANOTHER_SERVER = {200, *range(300, 400), 404, 405}


class News(Enum):
    VERDICT = auto()  # the document cannot be converted
    BUSY = auto()
    DENIED = auto()  # the token is refused, or a firewall dislikes the document
    REFUSED = auto()  # nothing listens, or no local worker starts
    UNANSWERED = auto()  # not even the attempt to connect is answered
    LOST = auto()  # the document has set out and come to nothing, and may have killed Docling
    POLL_FAILED = auto()  # Docling may still be converting the document
    FETCH_FAILED = auto()  # Docling has converted it, and may still have the result


@dataclass(frozen=True)
class Fact:
    news: News
    cause: type[errors.Failure] = errors.Unreachable  # if the job ends here
    detail: str = ""
    is_sure: bool = False  # else only a trial can tell whose fault it is
    retry_after: float = 0
    status: int | None = None  # of the answer, if there was one

    @property
    def shows_a_working_docling(self) -> bool:
        return self.is_sure and self.news is not News.DENIED

    @property
    def suggests_a_wrong_address(self) -> bool:
        """Or a wrong setup at the right one, such as an Atlas that has no token itself."""
        if self.news is News.LOST:
            is_another_server = self.status in _ANSWERS_OF_ANOTHER_SERVER
            return is_another_server or self.cause is errors.CredentialRefused
        return self.news in {News.REFUSED, News.UNANSWERED}


class Answered(NamedTuple):
    status: int
    body: str = ""
    retry_after: float | None = None
    is_healthy: bool = False  # the health route says 200


class Proof(Enum):
    NONE = auto()
    FORM = auto()  # the body is in Docling's own form: JSON with `detail`
    HEALTH = auto()  # that, and the health route says 200
    TRIAL = auto()  # nothing in the answer is proof enough


class When(Enum):
    """A row with a condition holds only for an answer in Docling's own form."""

    ALWAYS = auto()
    IN_FORM = auto()
    HEALTHY = auto()
    WITH_RETRY_AFTER = auto()


@dataclass(frozen=True, kw_only=True)
class Row:
    status: int
    news: News
    cause: type[errors.Failure]
    proof: Proof
    when: When = When.ALWAYS


Table = Sequence[Row]

_EVERY_CALL = (
    Row(status=401, news=News.DENIED, cause=errors.CredentialRefused, proof=Proof.FORM),
    Row(status=403, news=News.DENIED, cause=errors.CredentialRefused, proof=Proof.TRIAL),
)
_EVERY_SUBMIT = (
    *_EVERY_CALL,
    Row(status=408, news=News.LOST, cause=errors.TimedOut, proof=Proof.TRIAL),
    Row(status=413, news=News.VERDICT, cause=errors.TooLargeForDocling, proof=Proof.NONE),
    Row(status=415, news=News.VERDICT, cause=errors.CouldNotConvert, proof=Proof.HEALTH),
    # Trials would use up what a rate limit allows, so a proxy's 429 is believed too.
    Row(status=429, news=News.BUSY, cause=errors.Busy, proof=Proof.NONE),
)
ATLAS_SUBMIT = (
    *_EVERY_SUBMIT,
    # The upload has missed Atlas's deadline. A proxy says with this code that it dislikes a file.
    Row(status=400, when=When.IN_FORM, news=News.LOST, cause=errors.TimedOut, proof=Proof.TRIAL),
    Row(status=400, news=News.DENIED, cause=errors.Unreachable, proof=Proof.TRIAL),
    Row(status=422, news=News.VERDICT, cause=errors.CouldNotConvert, proof=Proof.HEALTH),
    Row(status=500, news=News.VERDICT, cause=errors.CouldNotConvert, proof=Proof.HEALTH),
    # Atlas has no token itself. While it is not healthy, the same code says that it is starting.
    Row(
        status=503,
        when=When.HEALTHY,
        news=News.LOST,
        cause=errors.CredentialRefused,
        proof=Proof.TRIAL,
    ),
    Row(status=504, news=News.VERDICT, cause=errors.TimedOut, proof=Proof.HEALTH),
)
SERVE_SUBMIT = (
    *_EVERY_SUBMIT,
    Row(status=400, news=News.VERDICT, cause=errors.CouldNotConvert, proof=Proof.HEALTH),
    Row(status=422, news=News.VERDICT, cause=errors.OptionRejected, proof=Proof.FORM),
    Row(
        status=503,
        when=When.WITH_RETRY_AFTER,
        news=News.BUSY,
        cause=errors.Busy,
        proof=Proof.FORM,
    ),
)
SERVE_TASK = (
    *_EVERY_CALL,
    Row(status=404, news=News.LOST, cause=errors.TaskForgotten, proof=Proof.FORM),
)
_ANY_OTHER = Row(status=0, news=News.LOST, cause=errors.Unreachable, proof=Proof.TRIAL)


def needs_health(table: Table, status: int) -> bool:
    rows = (row for row in table if row.status == status)
    return any(row.proof is Proof.HEALTH or row.when is When.HEALTHY for row in rows)


def read_answer(table: Table, answer: Answered) -> Fact:
    is_in_doclings_form = "detail" in object_in(answer.body)
    holds = {
        When.ALWAYS: True,
        When.IN_FORM: is_in_doclings_form,
        When.HEALTHY: is_in_doclings_form and answer.is_healthy,
        When.WITH_RETRY_AFTER: is_in_doclings_form and answer.retry_after is not None,
    }
    is_proven = {
        Proof.NONE: True,
        Proof.FORM: is_in_doclings_form,
        Proof.HEALTH: is_in_doclings_form and answer.is_healthy,
        Proof.TRIAL: False,
    }
    rows = (row for row in table if row.status == answer.status and holds[row.when])
    row = next(rows, _ANY_OTHER)

    news, cause = row.news, row.cause
    if news is News.VERDICT and not is_proven[row.proof]:
        news = News.LOST
        if not (is_in_doclings_form or answer.is_healthy):
            cause = errors.Unreachable
    if cause is errors.CouldNotConvert:
        cause = type(failure_in(answer.body))
    return Fact(
        news,
        cause,
        detail=f"HTTP {answer.status}" if cause is errors.Unreachable else answer.body,
        is_sure=is_proven[row.proof],
        retry_after=answer.retry_after or 0,
        status=answer.status,
    )


def read_failed_task(body: str) -> Fact:
    """The RQ engine gives no `retryable`, and says in words that its worker has died."""
    failure = object_in(body).get("failure")
    cause = type(failure_in(body))
    is_lost = failure.get("retryable") if isinstance(failure, dict) else cause is errors.WorkerDied
    if is_lost and cause is errors.CouldNotConvert:
        cause = errors.WorkerDied
    return Fact(News.LOST if is_lost else News.VERDICT, cause, body, is_sure=True)


def object_in(body: str) -> dict[str, Any]:
    try:
        return found if isinstance(found := json.loads(body), dict) else {}
    except (ValueError, RecursionError):
        return {}
