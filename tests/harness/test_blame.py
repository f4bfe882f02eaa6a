"""Whose fault it is: Docling's costs no document, and a document's costs no other."""

from functools import partial

import pytest

from tests.harness.plan import LIKE_LIGHTRAG, Answer, Preparation, Spell, converts_in
from tests.harness.world import open_world, run_in_virtual_time
from trio_adapter.causes import errors
from trio_adapter.settings import Kind

pytestmark = pytest.mark.trio(run=run_in_virtual_time)


@pytest.fixture(params=[Kind.ATLAS, Kind.DOCLING_SERVE])
def open_remote(request):
    return partial(open_world, adapter_upstream_kind=request.param, lightrag=True)


def send(world, arrives=0, answers=None):
    answers = answers or converts_in(1)
    return world.send(arrives=arrives, answers=answers, then=LIKE_LIGHTRAG)


async def all_of_a_queue_arrive(world):
    documents = [send(world, arrives=number) for number in range(6)]
    await world.at(60)
    return all(document.is_delivered for document in documents)


@pytest.mark.parametrize(
    "what",
    [
        *("JSON 500", "JSON 504", "JSON 522", "detail 500", "detail 504", "detail 522"),
        *("plain page", 403, 429, "submits 500", "submits 502", "late uploads"),
    ],
)
async def test_12_seconds_of_answers_in_doclings_place_cost_no_document(open_remote, what):
    async with open_remote(spells=[Spell(what, 1.5, 12)]) as world:
        assert await all_of_a_queue_arrive(world)


async def test_an_outage_ends_though_the_proxy_hides_the_health_route(open_remote):
    async with open_remote(spells=[Spell("down", 1.5, 2)], hides_health=True) as world:
        assert await all_of_a_queue_arrive(world)
        corrupt = send(world, 60, (Answer(500),))
        await world.at(65)
        assert corrupt.job.error is errors.CouldNotConvert


@pytest.mark.parametrize("lightrag", [False, True])
@pytest.mark.parametrize("what", ["new file", "new token"])
async def test_the_token_may_rotate_before_the_first_document(open_remote, what, lightrag):
    options = {"token_file": True, "lightrag": lightrag, "adapter_max_jobs": 6}
    async with open_remote(spells=[Spell(what, 0, 5)], **options) as world:
        assert await all_of_a_queue_arrive(world)


@pytest.mark.parametrize("has_proxy", [False, True])
@pytest.mark.parametrize("concurrency", [1, 3])
async def test_a_killer_takes_no_other_document(open_remote, concurrency, has_proxy):
    options = {"adapter_max_jobs": 4, "concurrency": concurrency, "has_proxy": has_proxy}
    async with open_remote(**options) as world:
        killer = send(world, 1, (Answer("kills", 1.5),))
        others = [send(world, moment, converts_in(5)) for moment in (0, 1.5, 3)]
        await world.at(60)
        assert killer.job.error in {errors.Unreachable, errors.TaskForgotten}
        assert len(killer.attempts) == 3
        assert [other.is_delivered for other in others] == [True] * 3


@pytest.mark.parametrize("what", ["blocked", "no result"])
async def test_a_document_that_alone_is_refused_holds_no_other_for_30_seconds(open_remote, what):
    async with open_remote(concurrency=1) as world:
        refused, other = send(world, 0, (Answer(what),)), send(world, 0.5)
        await world.at(30)
        assert other.is_delivered
        await world.at(90)
        assert refused.job.error in {errors.Blocked, errors.CouldNotConvert}
        assert not any(line.startswith("Docling is out") for line in world.said)


async def test_after_a_restart_six_documents_are_sent_again_together():
    options = {"adapter_upstream_kind": Kind.DOCLING_SERVE, "adapter_max_jobs": 6}
    async with open_world(spells=[Spell("down", 4, 2)], **options) as world:
        documents = [send(world, answers=converts_in(8)) for _ in range(6)]
        await world.at(17)
        assert [(d.is_delivered, len(d.attempts)) for d in documents] == [(True, 2)] * 6


@pytest.mark.parametrize("count", [1, 2])
async def test_two_restarts_cost_no_document_and_the_last_sending_is_alone(open_remote, count):
    async with open_remote(spells=[Spell("down", at, 2) for at in (4, 10)], concurrency=2) as world:
        documents = [send(world, answers=converts_in(8)) for _ in range(count)]
        await world.at(40)
        assert [(d.is_delivered, len(d.attempts)) for d in documents] == [(True, 3)] * count
        assert count == 1 or abs(documents[0].attempts[2] - documents[1].attempts[2]) >= 8


@pytest.mark.parametrize("trials", ["refused", "slow", "hang"])
@pytest.mark.parametrize("what", ["down", 502])
async def test_a_blip_costs_30_seconds_at_most_where_no_trial_passes(open_remote, trials, what):
    options = {"trials": trials, "adapter_max_jobs": 6, "concurrency": 1}
    async with open_remote(spells=[Spell(what, 1.5, 1)], **options) as world:
        documents = [send(world, arrives=number) for number in range(6)]
        await world.at(2.5 + 30 + 6)
        assert [document.is_delivered for document in documents] == [True] * 6
        assert not world.says_docling_is_out


@pytest.mark.parametrize("what", [502, "resets"])
async def test_trying_a_shut_gate_costs_a_document_nothing(open_remote, what):
    async with open_remote(spells=[Spell(what, 0, 300)], trials="refused") as world:
        document = send(world, answers=converts_in(899))
        await world.at(1240)
        assert (document.is_delivered, len(document.attempts) > 10) == (True, True)


async def test_an_upload_that_misses_atlass_deadline_is_sent_again():
    async with open_world() as world:
        once, always = send(world, 0, (Answer(400), Answer())), send(world, 5, (Answer(400),))
        await world.at(10)
        assert (once.is_delivered, always.job.error) == (True, errors.TimedOut)


@pytest.mark.parametrize(
    ("kind", "engine"), [(Kind.DOCLING_SERVE, "rq"), (Kind.DOCLING_SERVE, "ray"), (Kind.LOCAL, "")]
)
async def test_a_dead_worker_is_a_loss(kind, engine):
    async with open_world(adapter_upstream_kind=kind, engine=engine) as world:
        once, always = send(world, 0, (Answer("dies"), Answer())), send(world, 5, (Answer("dies"),))
        await world.at(10)
        assert (once.is_delivered, always.job.error) == (True, errors.WorkerDied)
        assert (len(always.attempts), world.docling.trials) == (3, [])


async def test_a_trial_that_queues_behind_a_long_conversion_passes_and_is_used_again():
    spells = [Spell(("polls", 502), begins, 5) for begins in (10, 30)]
    options = {"adapter_upstream_kind": Kind.DOCLING_SERVE, "serve_workers": 1}
    async with open_world(spells=spells, **options) as world:
        document = send(world, answers=converts_in(100))
        await world.at(37)
        assert (document.state, len(world.docling.trials)) == ("started", 1)


async def test_doclings_own_verdict_needs_no_trial(open_remote):
    async with open_remote() as world:
        document = send(world, answers=(Answer(500),))
        await world.at(0.1)
        assert (document.job.error, world.docling.trials) == (errors.CouldNotConvert, [])


@pytest.mark.parametrize("what", [404, "maintenance"])
async def test_a_mistyped_address_that_answers_fails_a_document_at_once(open_remote, what):
    async with open_remote(spells=[Spell(what, 0, 1000)], lightrag=False) as world:
        document = send(world)
        await world.at(0)
        assert (document.job.error, world.docling.trials) == (errors.Unreachable, [])


async def test_an_atlas_that_has_never_had_a_token_fails_a_document_at_once():
    async with open_world() as world:
        document = send(world, answers=(Answer(503),))
        await world.at(0)
        assert document.job.error is errors.CredentialRefused


@pytest.mark.parametrize("answers", [(502, 502), (502, "dies"), ("dies", 502)], ids=str)
async def test_any_two_losses_leave_a_third_sending(open_remote, answers):
    async with open_remote() as world:
        document = send(world, answers=(*map(Answer, answers), Answer()))
        await world.at(10)
        assert document.is_delivered


async def test_a_long_conversion_that_a_proxy_cuts_short_is_made_three_times():
    async with open_world() as world:
        document = send(world, answers=(Answer("no result", 60),))
        await world.at(300)
        assert (document.job.error, len(document.attempts)) == (errors.CouldNotConvert, 3)


async def test_a_rate_limit_gets_its_pauses_and_no_trial_uses_up_what_it_allows(open_remote):
    async with open_remote(spells=[Spell(429, 0, 5)], lightrag=False) as world:
        document = send(world)
        await world.at(15)
        assert (document.attempts, world.docling.trials) == ([0, 2, 12], [])
        assert document.is_delivered


async def test_an_atlas_that_comes_back_busy_uses_up_no_attempts():
    """Its first conversion after a start may be slow, and may be that of our own trial."""
    async with open_world(spells=[Spell("down", 5, 5), Spell("busy", 10, 20)]) as world:
        documents = [send(world, moment) for moment in (0, 6)]
        await world.at(33)
        assert [document.is_delivered for document in documents] == [True] * 2


@pytest.mark.parametrize("has_a_copy", [False, True])
async def test_a_document_that_is_refused_like_the_trial_lets_others_pass(open_remote, has_a_copy):
    options = {"trials": "refused", "adapter_max_jobs": 5, "concurrency": 1}
    async with open_remote(**options) as world:
        refused = world.send(
            answers=(Answer("blocked"),),
            preparation=Preparation() if has_a_copy else None,
            then=LIKE_LIGHTRAG,
        )
        others = [send(world, arrives=1 + number) for number in range(4)]
        await world.at(70)
        assert [other.is_delivered for other in others] == [True] * 4
        assert refused.sent == refused.content
        assert has_a_copy or refused.job.error is errors.Blocked


async def test_a_long_conversion_past_a_shut_gate_leaves_the_next_outage_its_whole_wait():
    spells = [Spell("cut off", 0, 1), Spell("cut off", 700, 20)]
    options = {"adapter_upstream_kind": Kind.DOCLING_SERVE, "lightrag": True, "trials": "refused"}
    async with open_world(spells=spells, **options) as world:
        document = send(world, answers=converts_in(800))
        await world.at(30)
        assert not world.says_docling_is_out
        await world.at(830)
        assert document.is_delivered


async def test_a_docling_that_is_out_and_busy_by_turns_holds_no_document_for_ever():
    spells = [Spell(what, 10 * n + at, 5) for n in range(50) for at, what in [(0, 502), (5, 429)]]
    async with open_world(spells=spells, lightrag=True, adapter_outage_wait_seconds=20) as world:
        document = send(world)
        await world.at(60)
        assert len(document.attempts) > 1
