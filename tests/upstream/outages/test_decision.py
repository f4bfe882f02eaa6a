"""What follows each setback, for each way in which the trial can go."""

from dataclasses import replace
from pathlib import Path

import pytest

from trio_adapter.causes import errors
from trio_adapter.patience import BRISK, PATIENT
from trio_adapter.settings import Settings
from trio_adapter.upstream.outages.decision import Case, History, Trial, decide, without_a_trial
from trio_adapter.upstream.outages.facts import Fact, News

SETTINGS = Settings()
FOR_EVER = 50  # setbacks in a row


def pauses_and_end(news, trial, cause=errors.Unreachable, patience=BRISK):
    """The same setback again and again, each after a second."""
    history, pauses = History(900), []
    while len(pauses) < FOR_EVER:
        decision = decide(Case(Fact(news, cause), trial, 1, None, history, patience, SETTINGS))
        if decision.failure:
            return pauses, decision.failure
        history = decision.history
        pauses.append(decision.pause)
    return pauses, history


WAITS = [0] * FOR_EVER, History(900)
A_MINUTE = [1, 2, 4, 8, 8, 8, 8, 8, 8]
BLOCKED, UNREACHABLE = errors.Blocked, errors.Unreachable


@pytest.mark.parametrize(
    ("news", "trial", "outcome"),
    [
        (News.VERDICT, Trial.NOT_NEEDED, ([], UNREACHABLE)),
        (News.BUSY, Trial.NOT_NEEDED, ([2, 10], UNREACHABLE)),
        (News.DENIED, Trial.NOT_NEEDED, ([], UNREACHABLE)),
        (News.DENIED, Trial.PASSED, ([0, 15], BLOCKED)),
        (News.DENIED, Trial.FAILED, ([0, 0], BLOCKED)),
        (News.REFUSED, Trial.SKIPPED, ([2, 10], UNREACHABLE)),
        (News.REFUSED, Trial.PASSED, ([0, 15], BLOCKED)),
        (News.REFUSED, Trial.FAILED, WAITS),
        (News.UNANSWERED, Trial.SKIPPED, ([], UNREACHABLE)),
        (News.UNANSWERED, Trial.FAILED, WAITS),
        (News.LOST, Trial.SKIPPED, ([], UNREACHABLE)),
        (News.LOST, Trial.NOT_NEEDED, ([0, 0], UNREACHABLE)),
        (News.LOST, Trial.PASSED, ([0, 0], UNREACHABLE)),
        (News.LOST, Trial.FAILED, ([0, 0], UNREACHABLE)),
        (News.POLL_FAILED, Trial.SKIPPED, ([1] * FOR_EVER, History(800))),
        (News.POLL_FAILED, Trial.PASSED, ([0] + [15] * 49, History(180, refusals=2))),
        (News.POLL_FAILED, Trial.FAILED, WAITS),
        (News.FETCH_FAILED, Trial.PASSED, (A_MINUTE, BLOCKED)),
        (News.FETCH_FAILED, Trial.FAILED, (A_MINUTE, UNREACHABLE)),
        *((news, Trial.STILL_OUT, WAITS) for news in News if news not in {News.VERDICT, News.BUSY}),
    ],
)
def test_each_pair_has_its_pauses_and_its_end(news, trial, outcome):
    assert pauses_and_end(news, trial) == outcome


def test_pauses_use_up_the_deadline_unless_the_client_is_patient():
    for patience, end in [(BRISK, errors.TimedOut), (PATIENT, errors.Busy)]:
        many = replace(patience, attempts=30)
        assert pauses_and_end(News.BUSY, Trial.NOT_NEEDED, errors.Busy, many)[1] is end


@pytest.mark.parametrize(
    ("fact", "settings", "is_trusted", "reason"),
    [
        (Fact(News.LOST), {}, True, None),
        (Fact(News.LOST), {"adapter_outage_wait_seconds": 0}, True, Trial.SKIPPED),
        (Fact(News.LOST, is_sure=True), {}, True, Trial.NOT_NEEDED),
        (Fact(News.DENIED, is_sure=True), {}, True, Trial.NOT_NEEDED),
        (Fact(News.DENIED, is_sure=True), {"api_token_file": Path("token")}, True, None),
        (Fact(News.REFUSED), {}, True, None),
        (Fact(News.REFUSED), {}, False, Trial.SKIPPED),
        (Fact(News.LOST, status=404), {}, False, Trial.SKIPPED),
        (Fact(News.LOST, status=502), {}, False, None),
    ],
)
def test_a_trial_is_sent_only_where_it_can_tell_something(fact, settings, is_trusted, reason):
    assert without_a_trial(fact, SETTINGS.model_copy(update=settings), is_trusted) is reason
