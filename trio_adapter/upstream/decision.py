"""What to do after a setback. Every rule is here, and there is no I/O and no clock."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from trio_adapter.causes import errors
from trio_adapter.settings import LONGEST_BACKOFF, Settings
from trio_adapter.upstream.facts import Fact, News

MOST_LOSSES = 3
REBUFF_PAUSES = (0, 15)  # one more rebuff than these fails the document
ASK_AGAIN_SECONDS = 1
PROMPT_SECONDS = 10  # within which a proxy that cannot reach Docling says so
WRONG_ADDRESS = {200, *range(300, 400), 404, 405}


class Trial(Enum):
    NOT_SENT = auto()
    PASSED = auto()  # the trouble is over, or it is this document's alone
    FAILED = auto()  # Docling is out, and the gate holds every job until it is back


@dataclass(frozen=True)
class History:
    seconds_left: float  # of the conversion deadline
    attempts: int = 0  # that found Docling busy, or nobody listening
    losses: int = 0
    is_in_doubt: bool = False  # one of those was a prompt answer, so Docling may never have had it
    rebuffs: int = 0  # other calls that have failed since Docling last spoke of the document

    @property
    def goes_alone(self) -> bool:
        return self.losses == MOST_LOSSES - 1


class Evidence(NamedTuple):
    fact: Fact
    trial: Trial
    had_company: bool  # another document was at Docling during this sending
    began: float  # the attempt
    last_answer: float | None  # when Docling last spoke of the document, if it did in this attempt
    ended: float


class Decision(NamedTuple):
    history: History
    pause: float = 0
    failure: type[errors.Failure] | None = None  # after the pause. With none, try again.


def needs_trial(fact: Fact, settings: Settings, is_known: bool) -> bool:
    """`is_known` is false while a mistyped address could be the cause."""
    if not settings.adapter_outage_wait_seconds:
        return False
    if fact.is_sure:  # a token from a file may be in mid-rotation
        return fact.news is News.DENIED and settings.api_token_file is not None
    if fact.news is News.LOST and not is_known:
        return fact.status not in WRONG_ADDRESS and fact.cause is not errors.CredentialRefused
    return is_known or fact.news not in {News.REFUSED, News.UNANSWERED}


def decide(evidence: Evidence, history: History, settings: Settings) -> Decision:
    fact, trial, had_company, began, last_answer, ended = evidence
    was_tried = trial is not Trial.NOT_SENT
    # The time that it took to notice a fault is not charged to the document.
    seconds = ((last_answer or began) if was_tried else ended) - began
    rebuffs = history.rebuffs if last_answer is None else 0
    history = replace(history, seconds_left=history.seconds_left - seconds, rebuffs=rebuffs)

    # A case that does not return has run out of tries, and falls to the failure below.
    match fact.news, trial:
        case News.LOST, _ if settings.adapter_outage_wait_seconds and (fact.is_sure or was_tried):
            # In company, another document may have been the killer.
            is_prompt = bool(fact.status) and not fact.is_sure and ended - began < PROMPT_SECONDS
            losses, is_in_doubt = history.losses + 1, history.is_in_doubt or is_prompt
            if losses < (MOST_LOSSES if had_company or is_in_doubt else MOST_LOSSES - 1):
                seconds = settings.inference_timeout_seconds
                return Decision(History(seconds, history.attempts, losses, is_in_doubt))

        case News.DENIED | News.REFUSED | News.UNANSWERED, Trial.FAILED:
            return Decision(history)

        case (News.BUSY, _) | (News.REFUSED, Trial.NOT_SENT):
            history = replace(history, attempts=history.attempts + 1)
            if history.attempts < settings.adapter_upstream_max_attempts:
                pause = max(fact.retry_after, settings.backoff(history.attempts))
                pause = min(pause, LONGEST_BACKOFF)
                return Decision(history, pause) if settings.is_patient else _charge(history, pause)

        case News.INTERRUPTED, Trial.NOT_SENT if fact.cause is not errors.InvalidResult:
            return _charge(history, ASK_AGAIN_SECONDS)

        # An outage does not excuse an interruption, or a result whose fetching kills Docling
        # would be fetched for ever.
        case (News.INTERRUPTED, _) | (_, Trial.PASSED):
            if rebuffs < len(REBUFF_PAUSES):
                pause = REBUFF_PAUSES[rebuffs] if trial is Trial.PASSED else 0
                return Decision(replace(history, rebuffs=rebuffs + 1), pause)
            if fact.news is News.INTERRUPTED and fact.cause is errors.TimedOut:  # a mere poll
                return _charge(history, REBUFF_PAUSES[-1])

    return Decision(history, failure=_true_cause(fact, trial))


def _charge(history: History, pause: float) -> Decision:
    if pause >= history.seconds_left:
        return Decision(history, max(history.seconds_left, 0), errors.TimedOut)
    return Decision(replace(history, seconds_left=history.seconds_left - pause), pause)


def _true_cause(fact: Fact, trial: Trial) -> type[errors.Failure]:
    if trial is Trial.FAILED and fact.cause is not errors.TimedOut:  # Atlas exits after its 504
        return errors.Unreachable
    if trial is Trial.PASSED and fact.cause in {errors.Unreachable, errors.CredentialRefused}:
        return errors.Unreachable if fact.news is News.LOST else errors.Blocked
    return fact.cause
