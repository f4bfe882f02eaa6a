"""What each answer is taken to mean."""

import json

import httpx
import pytest
import trio

from trio_adapter.causes import errors
from trio_adapter.upstream.network import Answer
from trio_adapter.upstream.outages import facts
from trio_adapter.upstream.outages.facts import Answered, News

OWN, PAGE = json.dumps({"detail": "No."}), "<html>No.</html>"
ATLAS, SERVE, TASK = facts.ATLAS_SUBMIT, facts.SERVE_SUBMIT, facts.SERVE_TASK
HEALTHY = {"is_healthy": True}


@pytest.mark.parametrize(
    ("table", "answer", "news", "cause", "is_sure"),
    [
        (ATLAS, Answered(401, OWN), News.DENIED, errors.CredentialRefused, True),
        (ATLAS, Answered(401, PAGE), News.DENIED, errors.CredentialRefused, False),
        (ATLAS, Answered(403, OWN), News.DENIED, errors.CredentialRefused, False),
        (ATLAS, Answered(400, OWN), News.LOST, errors.TimedOut, False),
        (ATLAS, Answered(400, PAGE), News.DENIED, errors.Unreachable, False),
        (ATLAS, Answered(413, PAGE), News.VERDICT, errors.TooLargeForDocling, True),
        (ATLAS, Answered(429, PAGE), News.BUSY, errors.Busy, True),
        (ATLAS, Answered(500, OWN, **HEALTHY), News.VERDICT, errors.CouldNotConvert, True),
        (ATLAS, Answered(500, OWN), News.LOST, errors.CouldNotConvert, False),
        (ATLAS, Answered(500, PAGE, **HEALTHY), News.LOST, errors.CouldNotConvert, False),
        (ATLAS, Answered(500, PAGE), News.LOST, errors.Unreachable, False),
        (ATLAS, Answered(502, OWN, **HEALTHY), News.LOST, errors.Unreachable, False),
        (ATLAS, Answered(503, OWN, **HEALTHY), News.LOST, errors.CredentialRefused, False),
        (ATLAS, Answered(503, OWN), News.LOST, errors.Unreachable, False),
        (ATLAS, Answered(504, OWN, **HEALTHY), News.VERDICT, errors.TimedOut, True),
        (SERVE, Answered(400, OWN, **HEALTHY), News.VERDICT, errors.CouldNotConvert, True),
        (SERVE, Answered(422, OWN), News.VERDICT, errors.OptionRejected, True),
        (SERVE, Answered(503, OWN, retry_after=0), News.BUSY, errors.Busy, True),
        (SERVE, Answered(503, PAGE, retry_after=5), News.LOST, errors.Unreachable, False),
        (SERVE, Answered(503, OWN), News.LOST, errors.Unreachable, False),
        (TASK, Answered(404, OWN), News.LOST, errors.TaskForgotten, True),
        (TASK, Answered(404, PAGE), News.LOST, errors.TaskForgotten, False),
    ],
)
def test_an_answer_is_believed_only_with_its_proof(table, answer, news, cause, is_sure):
    fact = facts.read_answer(table, answer)
    assert (fact.news, fact.cause, fact.is_sure) == (news, cause, is_sure)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, None),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "1.5"}, 1.5),
        ({"Retry-After": "Tue, 01 Jan 2030 00:00:42 GMT", "Date": "1 Jan 2030 00:00:00 GMT"}, 42),
        ({"Retry-After": "Tue Jan  1 00:00:42 2030", "Date": "1 Jan 2030 00:00:00 GMT"}, 42),
        ({"Retry-After": "Thu, 01 Jan 1970 00:17:00 GMT"}, 20),
        ({"Retry-After": "Thu, 01 Jan 1970 00:00:01 GMT"}, 0),
        ({"Retry-After": "Tue, 01 Jan 99999 00:00:00 GMT"}, None),
    ],
)
def test_retry_after_is_seconds_or_a_date(monkeypatch, headers, seconds):
    monkeypatch.setattr("time.time", lambda: 1000)
    assert Answer(httpx.Response(429, headers=headers), trio.CancelScope()).retry_after == seconds
