from functools import partial
from itertools import pairwise

import pytest

from tests.harness.plan import FOREVER, Answer, Cancel, Poll, Spell, converts_in
from tests.harness.world import open_world, run_in_virtual_time
from trio_adapter.causes import errors
from trio_adapter.settings import Kind

pytestmark = pytest.mark.trio(run=run_in_virtual_time)
open_serve_world = partial(open_world, adapter_upstream_kind=Kind.DOCLING_SERVE)


@pytest.mark.parametrize("takes", [0, 0.07, 0.3, 0.66, 1])
async def test_a_short_conversion_is_noticed_within_100_ms(takes):
    async with open_serve_world() as world:
        document = world.send(answers=converts_in(takes), then=(Poll(0, wait=5),))
        await world.at(takes + 0.1)
        assert [reply for _, reply in document.replies] == ["success"]


async def test_a_long_conversion_costs_a_request_a_second():
    async with open_serve_world() as world:
        document = world.send(answers=converts_in(100))
        await world.at(101)
        pauses = [b - a for a, b in pairwise(document.upstream_polls) if a >= 10]
        assert pauses == pytest.approx([1] * 90)
        assert document.state == "success"


@pytest.mark.parametrize("fault", [400, 429, 500, 502, 503, 504, 200, "refused", "stalls", "cut"])
@pytest.mark.parametrize("wait", [0, 600])
async def test_a_passing_error_on_a_poll_loses_nothing(fault, wait):
    spells = [Spell(("polls", fault), 0, 25)]
    async with open_serve_world(spells=spells, adapter_outage_wait_seconds=wait) as world:
        document = world.send()
        await world.at(70)
        assert (document.state, document.attempts) == ("success", [0])


async def test_polls_that_fail_while_each_trial_slips_through_lose_nothing():
    async with open_serve_world(spells=[Spell("flaky polls", 0, 60)]) as world:
        document = world.send()
        await world.at(80)
        assert (document.state, document.attempts) == ("success", [0])


@pytest.mark.parametrize(
    ("fault", "cause"), [(404, errors.TaskForgotten), (401, errors.CredentialRefused)]
)
async def test_a_forgotten_task_and_a_refused_key_fail_at_once_with_no_outage_wait(fault, cause):
    spells = [Spell(("polls", fault), 0, 1)]
    async with open_serve_world(spells=spells, adapter_outage_wait_seconds=0) as world:
        document = world.send()
        await world.at(0.1)
        assert document.state is cause


@pytest.mark.parametrize("fault", [503, 429, "refused", "cut"])
async def test_the_result_is_fetched_again_after_a_passing_error(fault):
    async with open_serve_world(spells=[Spell(("fetches", fault), 0, 100)]) as world:
        document = world.send()
        await world.at(102)
        assert len(world.docling.trials) == 1  # it is asked about again, and not sent again
        assert (document.folder.result.content, document.attempts) == (
            document.expected_result,
            [0],
        )


async def test_a_result_that_is_cut_for_a_minute_is_invalid():
    async with open_serve_world() as world:
        document = world.send(answers=(Answer("cut"),))
        await world.at(60)
        assert document.state in {"pending", "started"}
        await world.at(90)
        assert document.state is errors.InvalidResult


async def test_a_result_is_asked_for_again_for_a_minute_while_the_next_document_converts():
    spells = [Spell("flaky fetches", 0, 59)]
    async with open_serve_world(spells=spells, concurrency=1) as world:
        first, second = world.send(), world.send(arrives=1, answers=converts_in(70))
        await world.at(75)
        assert (first.state, first.attempts) == ("success", [0])
        assert (second.state, second.attempts[0] < 2) == ("success", True)


async def test_a_result_gets_longer_for_its_first_byte_each_time():
    async with open_serve_world(concurrency=1) as world:
        slow, other = world.send(answers=(Answer("slow result"),)), world.send(arrives=1)
        await world.at(2)
        assert other.state == "success"
        await world.at(70)
        assert (slow.state, len(slow.attempts), len(slow.fetches)) == ("success", 1, 2)


async def test_a_task_that_may_have_met_doclings_time_out_is_not_taken_for_whole():
    """Two outages stop our own deadline for longer than the time-out allows for."""
    spells = [Spell("cut off", 10, 500), Spell("cut off", 520, 500)]
    async with open_serve_world(spells=spells) as world:
        document = world.send(answers=(Answer(after=FOREVER), Answer()))
        await world.at(1562)
        assert (document.state, len(document.attempts)) == ("success", 2)


async def test_every_slot_has_a_turn_and_a_cancel_keeps_none():
    async with open_serve_world(adapter_max_jobs=3) as world:
        slow = {"answers": converts_in(FOREVER), "then": (Cancel(at=1),)}
        documents = [world.send(**slow) for _ in range(3)] + [world.send(arrives=2)]
        await world.at(3)
        assert [d.attempts for d in documents] == [[0], [0], [0], [2]]
