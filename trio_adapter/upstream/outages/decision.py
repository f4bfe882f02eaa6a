"""What to do after a setback. Every rule is here, and there is no I/O and no clock.

A failed call seldom says whose fault it was. So the adapter sends a *trial*, a tiny document of
its own. If that gets through, the trouble was this document's, and counts against it. If it does
not, Docling is out, and the document waits at no cost. `TABLE` has one remedy for each pair of
what happened and how the trial went.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from trio_adapter.causes import errors
from trio_adapter.patience import Patience
from trio_adapter.settings import LONGEST_BACKOFF, Settings
from trio_adapter.upstream.outages.facts import Fact, News

MOST_SENDINGS = 3
REFUSAL_PAUSES = (0, 15)  # before the second and the third call, if the first was turned away
POLL_PAUSE = 1
FETCH_SECONDS = 60  # for which a finished result is asked for again
FEWEST_FETCHES = 3  # even if one slow fetch has used up those seconds
LONGEST_FETCH_PAUSE = 8


class Trial(Enum):
    NOT_NEEDED = auto()  # Docling itself has said what happened
    SKIPPED = auto()  # the outage wait is 0, or the address may be mistyped
    PASSED = auto()  # the trouble is over, or it is this document's alone
    FAILED = auto()  # Docling is out, and the gate holds every job until it is back
    STILL_OUT = auto()  # Docling was out already, and the document was let through to try


@dataclass(frozen=True)
class History:
    """What has counted against one document so far."""

    seconds_left: float  # of the conversion deadline
    attempts: int = 0  # that found Docling busy, or nobody listening
    losses: int = 0
    refusals: int = 0  # calls turned away since Docling last spoke of the document
    shuttings: int = 0  # how often in that time its refusal has shut the gate
    fetches: int = 0  # of its finished result, that have failed
    seconds_fetching: float = 0

    @property
    def goes_alone(self) -> bool:
        """On its last sending, so that it can neither kill nor be killed by another document."""
        return self.losses == MOST_SENDINGS - 1

    def charged(self, seconds: float) -> "History":
        return replace(self, seconds_left=self.seconds_left - seconds)

    def for_another_copy(self) -> "History":
        """A refusal of one copy says nothing of the next. The other limits are the job's."""
        return History(self.seconds_left, self.attempts, self.losses)


@dataclass(frozen=True)
class Case:
    fact: Fact
    trial: Trial
    seconds: float  # that the attempt took
    answered_after: float | None  # when Docling last spoke of the document, if it did in that time
    history: History
    patience: Patience
    settings: Settings


class Decision(NamedTuple):
    history: History
    pause: float = 0
    failure: type[errors.Failure] | None = None  # after the pause. With none, try again.


def fail(case: Case) -> Decision:
    return Decision(case.history, failure=_true_cause(case.fact, case.trial))


def wait(case: Case) -> Decision:
    """The gate holds the document until Docling is back, and nothing counts against it."""
    return Decision(case.history)


def suspect(case: Case) -> Decision:
    """The trial is turned away too. If the gate opens all the same, and this document shuts it
    again and again, then a proxy refuses those two and admits others.
    """
    shuttings = case.history.shuttings + 1
    if shuttings >= MOST_SENDINGS and not case.fact.is_sure:
        return Decision(case.history, failure=errors.Blocked)
    return Decision(replace(case.history, shuttings=shuttings))


def back_off(case: Case) -> Decision:
    history = replace(case.history, attempts=case.history.attempts + 1)
    if history.attempts >= case.patience.attempts:
        return fail(case)
    pause = max(case.fact.retry_after, case.settings.backoff(history.attempts))
    pause = min(pause, LONGEST_BACKOFF)
    return Decision(history, pause) if case.patience.pauses_are_free else _charged(history, pause)


def call_again(case: Case) -> Decision:
    """Docling takes the trial. A refusal may have been a blip, but a third in a row is none."""
    refusals = case.history.refusals
    if refusals >= len(REFUSAL_PAUSES):
        return fail(case)
    return Decision(replace(case.history, refusals=refusals + 1), REFUSAL_PAUSES[refusals])


def send_again(case: Case) -> Decision:
    """A restart looks the same as a document that kills Docling, so each gets a few sendings."""
    losses = case.history.losses + 1
    if losses >= MOST_SENDINGS:
        return fail(case)
    whole_deadline = case.settings.inference_timeout_seconds
    return Decision(History(whole_deadline, case.history.attempts, losses))


def poll_soon(case: Case) -> Decision:
    return _charged(case.history, POLL_PAUSE)


def poll_later(case: Case) -> Decision:
    """Only the deadline ends polling. Each trial holds up the others, so the polls grow rare."""
    if case.history.refusals < len(REFUSAL_PAUSES):
        return call_again(case)
    return _charged(case.history, REFUSAL_PAUSES[-1])


def fetch_again(case: Case) -> Decision:
    """The time of an outage does not count, but the fetch that met it does.

    Otherwise a result whose fetching kills Docling would be fetched for ever.
    """
    fetches = case.history.fetches + 1
    seconds = case.history.seconds_fetching + case.seconds
    if fetches >= FEWEST_FETCHES and seconds >= FETCH_SECONDS:
        return fail(case)
    pause = min(2 ** (fetches - 1), LONGEST_FETCH_PAUSE)
    history = replace(case.history, fetches=fetches, seconds_fetching=seconds + pause)
    return _charged(history, pause) if case.trial is Trial.SKIPPED else Decision(history, pause)


Remedy = Callable[[Case], Decision]

# The columns are in the order of `Trial`. `_` marks a pair that cannot occur.
_ = fail
# fmt: off
_ROWS: dict[News, tuple[Remedy, ...]] = {
    #                   NOT_NEEDED  SKIPPED      PASSED       FAILED       STILL_OUT
    News.VERDICT:      (fail,       fail,        _,           _,           _),
    News.BUSY:         (back_off,   back_off,    _,           _,           _),
    News.DENIED:       (fail,       fail,        call_again,  suspect,     wait),
    News.REFUSED:      (back_off,   back_off,    call_again,  wait,        wait),
    News.UNANSWERED:   (_,          fail,        call_again,  wait,        wait),
    News.LOST:         (send_again, fail,        send_again,  send_again,  wait),
    News.POLL_FAILED:  (_,          poll_soon,   poll_later,  wait,        wait),
    News.FETCH_FAILED: (_,          fetch_again, fetch_again, fetch_again, wait),
}
# fmt: on
TABLE = {news: dict(zip(Trial, row, strict=True)) for news, row in _ROWS.items()}


def decide(case: Case) -> Decision:
    # The time that it took to notice a fault is not charged to the document.
    was_tried = case.trial not in {Trial.NOT_NEEDED, Trial.SKIPPED}
    history = case.history.charged((case.answered_after or 0) if was_tried else case.seconds)
    if case.answered_after is not None:
        history = replace(history, refusals=0, shuttings=0)
    return TABLE[case.fact.news][case.trial](replace(case, history=history))


def without_a_trial(fact: Fact, settings: Settings, is_address_trusted: bool) -> Trial | None:
    """Why no trial is sent after this fact, or None if one is."""
    if not settings.adapter_outage_wait_seconds:
        return Trial.SKIPPED
    if fact.is_sure:
        may_be_rotating = fact.news is News.DENIED and settings.api_token_file is not None
        return None if may_be_rotating else Trial.NOT_NEEDED
    if fact.suggests_a_wrong_address and not is_address_trusted:
        return Trial.SKIPPED
    return None


def _charged(history: History, pause: float) -> Decision:
    """A pause that counts against the conversion deadline."""
    if pause >= history.seconds_left:
        return Decision(history, max(history.seconds_left, 0), errors.TimedOut)
    return Decision(history.charged(pause), pause)


def _true_cause(fact: Fact, trial: Trial) -> type[errors.Failure]:
    if trial is Trial.FAILED and fact.cause is not errors.TimedOut:  # Atlas exits after its 504
        return errors.Unreachable
    if trial is Trial.PASSED and fact.cause in {errors.Unreachable, errors.CredentialRefused}:
        return errors.Unreachable if fact.news is News.LOST else errors.Blocked
    return fact.cause
