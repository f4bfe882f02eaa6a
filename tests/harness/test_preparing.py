"""The step before Docling: it never costs a document, and holds up no other for long."""

import pytest

from tests.harness.plan import FOREVER, Answer, Cancel, Preparation, converts_in
from tests.harness.world import open_world, run_in_virtual_time
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack
from trio_adapter.settings import Kind, Recovery

pytestmark = pytest.mark.trio(run=run_in_virtual_time)


def is_unprepared(document):
    lacks = [notice.lack for notice in document.job.notices]
    return document.sent == document.content and Lack.NOT_PREPARED in lacks


@pytest.mark.parametrize("kind", Kind)
async def test_the_copy_is_made_once_however_often_it_is_sent(kind):
    async with open_world(adapter_upstream_kind=kind) as world:
        answers = (Answer("dies"), Answer("dies"), Answer())
        document = world.send(preparation=Preparation(), answers=answers)
        await world.at(10)
        assert (document.state, len(document.attempts)) == ("success", 3)
        assert (document.sent, document.folder.upload.size) == (document.copy, 0)


@pytest.mark.parametrize(
    ("preparation", "sent_at"),
    [(Preparation("crashes", 1), 1), (Preparation("outgrows"), 0), (Preparation(after=181), 180)],
    ids=["crash", "too large", "hang"],
)
async def test_a_file_that_cannot_be_prepared_goes_as_it_came(preparation, sent_at):
    async with open_world() as world:
        document = world.send(preparation=preparation)
        await world.at(sent_at)
        assert (document.state, document.attempts) == ("success", [sent_at])
        assert is_unprepared(document)


@pytest.mark.parametrize("refusals", [[500], [413], ["blocked"] * 3], ids=str)
async def test_the_original_follows_a_copy_that_docling_refuses(refusals):
    async with open_world() as world:
        document = world.send(preparation=Preparation(), answers=(*map(Answer, refusals), Answer()))
        await world.at(20)
        assert (document.state, is_unprepared(document)) == ("success", True)


@pytest.mark.parametrize(("what", "sendings"), [("dies", 3), (504, 1)])
async def test_no_original_follows_a_crash_or_a_timeout(what, sendings):
    async with open_world() as world:
        document = world.send(preparation=Preparation(), answers=(Answer(what),))
        await world.at(20)
        assert (len(document.attempts), document.sent) == (sendings, document.copy)


@pytest.mark.parametrize("kind", Kind)
async def test_both_copies_share_the_conversion_deadline_and_the_turn(kind):
    async with open_world(adapter_upstream_kind=kind, concurrency=1) as world:
        answers = (Answer(500, 600), Answer(after=FOREVER))
        document = world.send(preparation=Preparation(after=100), answers=answers)
        other = world.send(arrives=200)
        await world.at(999)
        assert (document.state, other.attempts) == ("started", [])
        await world.at(1000)
        assert document.state is errors.TimedOut


@pytest.mark.parametrize(("seconds", "sent_at"), [(1, [1, 11]), (100, [100, 3])])
async def test_a_job_keeps_its_place_for_3_seconds_while_it_is_prepared(seconds, sent_at):
    async with open_world() as world:
        first = world.send(preparation=Preparation(after=seconds), answers=converts_in(10))
        second = world.send(arrives=0.5)
        await world.at(0.5)
        assert [world.jobs.position(each.job) for each in (first, second)] == [1, 2]
        await world.at(120)
        assert first.attempts + second.attempts == sent_at


async def test_a_cancel_ends_the_preparer_and_frees_the_slot():
    async with open_world() as world:
        document = world.send(preparation=Preparation(after=FOREVER), then=(Cancel(at=5),))
        await world.at(4)
        assert len(world.preparers.alive) == 1
        await world.at(5)
        assert (document.slot_freed_at, world.preparers.alive) == (5, set())


@pytest.mark.parametrize(("kind", "is_prepared"), [(Kind.ATLAS, False), (Kind.LOCAL, True)])
async def test_with_recovery_off_only_the_local_docling_gets_a_copy(kind, is_prepared):
    options = {"adapter_upstream_kind": kind, "adapter_recover_text": Recovery.OFF}
    async with open_world(**options) as world:
        document = world.send(preparation=Preparation())
        await world.at(1)
        assert (document.sent == document.copy, document.job.notices) == (is_prepared, [])
