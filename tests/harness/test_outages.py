"""Outages of Docling at the real defaults, on both remote kinds."""

from functools import partial

import pytest

from tests.harness.plan import FOREVER, LIKE_LIGHTRAG, Answer, Cancel, Spell, converts_in
from tests.harness.world import open_world, run_in_virtual_time
from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.settings import Kind

pytestmark = pytest.mark.trio(run=run_in_virtual_time)
OUTAGES = ["down", "cut off", "vanished", "resets", 502, 503, "new token", "new file"]
PROXY_PAGES = [404, 504, "maintenance"]


@pytest.fixture(params=[Kind.ATLAS, Kind.DOCLING_SERVE])
def open_remote(request):
    return partial(open_world, adapter_upstream_kind=request.param, token_file=True)


def warm_up(world):
    """Docling answers once, so it is known to be one."""
    world.send(then=LIKE_LIGHTRAG)


def lines(world, beginning):
    return sum(line.startswith(beginning) for line in world.said)


@pytest.mark.parametrize("what", OUTAGES)
async def test_an_outage_just_short_of_the_wait_costs_no_document(open_remote, what):
    async with open_remote(spells=[Spell(what, 10, 599.9)], adapter_max_jobs=4) as world:
        warm_up(world)
        plan = {"answers": converts_in(3), "then": LIKE_LIGHTRAG}
        documents = [world.send(arrives=moment, **plan) for moment in (9, 11, 300)]
        await world.at(609)
        assert [d.state for d in documents[1:]] == ["pending"] * 2
        assert world.jobs.position(documents[2].job) == world.jobs.position(documents[1].job) + 1
        assert metrics.OUTAGE._value.get() == 1
        await world.at(630)
        assert [d.is_delivered for d in documents] == [True] * 3
        assert (lines(world, "Docling is out"), lines(world, "Docling is back")) == (1, 1)
        assert metrics.OUTAGE._value.get() == 0


@pytest.mark.parametrize("what", PROXY_PAGES)
async def test_a_proxys_own_page_is_an_outage_whatever_its_status(open_remote, what):
    async with open_remote(spells=[Spell(what, 10, 5)]) as world:
        warm_up(world)
        plan = {"answers": converts_in(3), "then": LIKE_LIGHTRAG}
        documents = [world.send(arrives=moment, **plan) for moment in (9, 11)]
        await world.at(30)
        assert [d.is_delivered for d in documents] == [True] * 2


@pytest.mark.parametrize("what", ["down", "vanished"])
async def test_doclings_return_is_noticed_within_2_seconds(open_remote, what):
    async with open_remote(spells=[Spell(what, 10, 50.01)]) as world:
        warm_up(world)
        document = world.send(arrives=20)
        await world.at(62)
        assert not world.says_docling_is_out
        await world.at(71 if what == "vanished" else 62)  # its own try may be connecting still
        assert document.state == "success"


async def test_an_outage_spends_no_attempt_and_none_of_the_deadline(open_remote):
    async with open_remote(spells=[Spell("down", 10, 500)]) as world:
        warm_up(world)
        busy = (Answer(), Answer(429), Answer(429))  # the first sending meets the outage
        document = world.send(arrives=20, answers=(*busy, Answer(after=885)))
        await world.at(1412)
        assert document.state == "success"


@pytest.mark.parametrize(
    ("what", "cause"),
    [
        ("down", errors.Unreachable),
        ("vanished", errors.Unreachable),
        ("new token", errors.CredentialRefused),
    ],
)
async def test_past_600_seconds_documents_fail_promptly_until_docling_is_back(
    open_remote, what, cause
):
    async with open_remote(spells=[Spell(what, 10, 1000)]) as world:
        warm_up(world)
        first, late, after = (world.send(arrives=moment) for moment in (20, 800, 1010))
        connecting = 10 if what == "vanished" else 0
        noticed = 20 + connecting
        await world.at(noticed + 599.9)
        assert first.state == "pending"
        await world.at(noticed + connecting + 602)
        assert first.state is cause
        await world.at(802 + connecting)
        assert late.state is cause
        await world.at(1012)
        assert after.state == "success"


async def test_polls_that_hang_behind_a_good_probe_are_one_outage():
    options = {"adapter_upstream_kind": Kind.DOCLING_SERVE, "adapter_outage_wait_seconds": 60}
    async with open_world(spells=[Spell(("polls", "stalls"), 0, 1000)], **options) as world:
        document = world.send()
        await world.at(69)
        assert (document.state != errors.Unreachable, lines(world, "Docling is out")) == (True, 1)
        await world.at(85)
        assert document.state is errors.Unreachable


async def test_a_document_that_alone_is_turned_away_ends_though_others_succeed():
    options = {"adapter_upstream_kind": Kind.DOCLING_SERVE, "adapter_outage_wait_seconds": 20}
    async with open_world(**options) as world:
        other = world.send(answers=converts_in(100))
        document = world.send(arrives=1, answers=(Answer(503),))
        await world.at(110)
        assert (document.state, other.state) == (errors.Unreachable, "success")


@pytest.mark.parametrize(("what", "seconds"), [("down", 12), ("vanished", 10), ("resets", 12)])
async def test_an_endpoint_that_has_never_answered_fails_in_about_12_seconds(
    open_remote, what, seconds
):
    async with open_remote(spells=[Spell(what, 0, 1000)]) as world:
        document = world.send()
        await world.at(seconds - 0.1)
        assert document.state in {"pending", "started"}
        await world.at(seconds)
        assert document.state is errors.Unreachable


async def test_a_patient_adapter_waits_for_a_docling_that_has_never_answered(open_remote):
    async with open_remote(spells=[Spell("down", 0, 500)], lightrag=True) as world:
        document = world.send(then=LIKE_LIGHTRAG)
        await world.at(502)
        assert document.is_delivered


async def test_a_patient_adapter_outlasts_another_callers_whole_conversion():
    async with open_world(spells=[Spell("busy", 0, 900)], lightrag=True) as world:
        document = world.send(answers=converts_in(899), then=LIKE_LIGHTRAG)
        await world.at(1900)
        assert document.is_delivered


async def test_with_no_outage_wait_a_refusal_gets_its_attempts_and_a_drop_none(open_remote):
    spells = [Spell("down", 10, 100), Spell("resets", 200, 1)]
    async with open_remote(spells=spells, adapter_outage_wait_seconds=0) as world:
        warm_up(world)
        refused, dropped = world.send(arrives=20), world.send(arrives=200)
        await world.at(200)
        assert (refused.attempts, dropped.attempts) == ([20, 22, 32], [200])
        assert refused.state is dropped.state is errors.Unreachable


async def test_a_second_sending_waits_for_the_conversion_that_atlas_was_left_with():
    async with open_world(spells=[Spell("resets", 10, 1)]) as world:
        warm_up(world)
        document = world.send(arrives=5, answers=converts_in(300), then=LIKE_LIGHTRAG)
        await world.at(607)
        assert (document.is_delivered, document.attempts) == (True, [5, 305])


@pytest.mark.parametrize("what", ["stalls uploads", "stalls fetches"])
async def test_a_transfer_that_stalls_for_30_seconds_is_broken_off_and_repeated(open_remote, what):
    async with open_remote(spells=[Spell(what, 0, 1)]) as world:
        document = world.send()
        await world.at(29.9)
        assert document.state == "started"
        await world.at(32.2)
        assert document.state == "success"


async def test_a_slow_disk_of_our_own_is_no_stall(open_remote):
    async with open_remote() as world:
        document = world.send(disk_takes=35)
        await world.at(400)
        assert (document.state, len(document.attempts)) == ("success", 1)


async def test_a_cancel_abandonment_and_a_stop_work_during_an_outage(open_remote):
    options = {"adapter_max_jobs": 3, "adapter_abandon_after_seconds": 60}
    async with open_remote(spells=[Spell("down", 10, FOREVER)], **options) as world:
        warm_up(world)
        cancelled = world.send(arrives=20, then=(Cancel(at=5),))
        abandoned, stopped = world.send(arrives=20), world.send(arrives=20, then=LIKE_LIGHTRAG)
        await world.at(80)
        assert (cancelled.slot_freed_at, abandoned.state) == (25, errors.Abandoned)
    assert (world.stop_ended, stopped.job.error) == (80, errors.Cancelled)


async def test_a_token_file_that_is_missing_or_empty_leaves_the_last_token_in_use(open_remote):
    async with open_remote(spells=[Spell("no file", 1, 1), Spell("no file", 2, 1)]) as world:
        documents = [world.send(arrives=moment) for moment in (1, 2)]
        await world.at(2.5)
        assert [(d.state, d.failed_calls) for d in documents] == [("success", [])] * 2
