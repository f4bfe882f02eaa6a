"""What an answer other than a success says. Tables, with no I/O and no settings."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from trio_adapter.causes import errors
from trio_adapter.causes.words import failure_in


class News(Enum):
    VERDICT = auto()  # the document cannot be converted
    BUSY = auto()
    DENIED = auto()  # the token is refused, or a firewall dislikes the document
    REFUSED = auto()  # nothing listens, or no local worker starts
    UNANSWERED = auto()  # not even the attempt to connect is answered
    INTERRUPTED = auto()  # a call about a task has failed, and Docling may still have the task
    LOST = auto()  # the document has set out and come to nothing, and may have killed Docling


@dataclass(frozen=True)
class Fact:
    news: News
    cause: type[errors.Failure] = errors.Unreachable  # if the job ends here
    detail: str = ""
    is_sure: bool = False  # else only a trial can tell whose fault it is
    retry_after: float = 0
    status: int | None = None  # of the answer, if there was one


class Proof(Enum):
    """What it takes to believe a status code, which any proxy could have sent."""

    NONE = auto()
    FORM = auto()  # the body is in Docling's own form: JSON with `detail`
    HEALTH = auto()  # that, and the health route says 200
    TRIAL = auto()


Table = Mapping[int | str, tuple[News, type[errors.Failure], Proof]]

_EVERY_CALL: Table = {
    401: (News.DENIED, errors.CredentialRefused, Proof.FORM),
    403: (News.DENIED, errors.CredentialRefused, Proof.TRIAL),
}
_EVERY_SUBMIT: Table = {
    **_EVERY_CALL,
    408: (News.LOST, errors.TimedOut, Proof.TRIAL),
    413: (News.VERDICT, errors.TooLargeForDocling, Proof.NONE),
    415: (News.VERDICT, errors.CouldNotConvert, Proof.HEALTH),
    429: (News.BUSY, errors.Busy, Proof.NONE),  # trials would use up what a rate limit allows
}
ATLAS_SUBMIT: Table = {
    **_EVERY_SUBMIT,
    400: (News.LOST, errors.TimedOut, Proof.TRIAL),  # the upload has missed Atlas's deadline
    422: (News.VERDICT, errors.CouldNotConvert, Proof.HEALTH),
    500: (News.VERDICT, errors.CouldNotConvert, Proof.HEALTH),
    "503 while healthy": (News.LOST, errors.CredentialRefused, Proof.TRIAL),  # it has no token
    504: (News.VERDICT, errors.TimedOut, Proof.HEALTH),
}
SERVE_SUBMIT: Table = {
    **_EVERY_SUBMIT,
    400: (News.VERDICT, errors.CouldNotConvert, Proof.HEALTH),
    422: (News.VERDICT, errors.OptionRejected, Proof.FORM),
    "503 with Retry-After": (News.BUSY, errors.Busy, Proof.FORM),
}
SERVE_TASK: Table = {**_EVERY_CALL, 404: (News.LOST, errors.TaskForgotten, Proof.FORM)}
_ANY_OTHER = (News.LOST, errors.Unreachable, Proof.TRIAL)


def needs_health(table: Table, status: int) -> bool:
    return table.get(status, _ANY_OTHER)[2] is Proof.HEALTH or f"{status} while healthy" in table


def read_answer(table: Table, status: int, retry_after: str, body: str, is_healthy: bool) -> Fact:
    is_own = "detail" in object_in(body)
    news, cause, proof = table.get(status, _ANY_OTHER)
    if is_own:
        when = "while healthy" if is_healthy else "with Retry-After" if retry_after else ""
        news, cause, proof = table.get(f"{status} {when}", (news, cause, proof))
    is_sure = {Proof.NONE: True, Proof.FORM: is_own, Proof.HEALTH: is_own and is_healthy}.get(proof)
    if news is News.VERDICT and not is_sure:
        news, cause = News.LOST, cause if is_own or is_healthy else errors.Unreachable
    if cause is errors.CouldNotConvert:
        cause = type(failure_in(body))
    detail = f"HTTP {status}" if cause is errors.Unreachable else body
    pause = float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else 0
    return Fact(news, cause, detail, bool(is_sure), pause, status)


def read_failed_task(body: str) -> Fact:
    """The RQ engine gives no `retryable`, and says in words that its worker has died."""
    failure, cause = object_in(body).get("failure"), type(failure_in(body))
    is_lost = failure.get("retryable") if isinstance(failure, dict) else cause is errors.WorkerDied
    if is_lost and cause is errors.CouldNotConvert:
        cause = errors.WorkerDied
    return Fact(News.LOST if is_lost else News.VERDICT, cause, body, is_sure=True)


def object_in(body: str) -> dict[str, Any]:
    try:
        return found if isinstance(found := json.loads(body), dict) else {}
    except (ValueError, RecursionError):
        return {}
