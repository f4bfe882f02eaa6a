"""Each deadline at its real default: just before, on and just after its tick."""

import h11
import pytest
import trio

from tests.harness.clients import Wire
from tests.harness.plan import FOREVER, Answer, Cancel, Download, Poll, converts_in
from tests.harness.world import open_world, run_in_virtual_time
from trio_adapter.causes import errors

pytestmark = pytest.mark.trio(run=run_in_virtual_time)
TICK = 0.001


@pytest.mark.parametrize(
    ("takes", "state"),
    [(120 - TICK, "success"), (120, errors.UploadTimedOut), (120 + TICK, errors.UploadTimedOut)],
)
async def test_an_upload_has_120_seconds(takes, state):
    async with open_world() as world:
        document = world.send(upload_takes=takes)
        await world.at(121)
        assert (document.state, document.answered_at) == (state, min(takes, 120))
        assert document.has_files == (state == "success")


@pytest.mark.parametrize(
    ("takes", "state"),
    [(900 - TICK, "success"), (900, errors.TimedOut), (900 + TICK, errors.TimedOut)],
)
async def test_a_conversion_has_900_seconds(takes, state):
    async with open_world() as world:
        document = world.send(answers=converts_in(takes))
        await world.at(899)
        assert document.state == "started"
        await world.at(900)
        assert document.state == state
        assert world.slots_taken == (state == "success")


async def test_the_conversion_deadline_starts_with_the_turn():
    async with open_world() as world:
        world.send(answers=converts_in(800))
        second = world.send(arrives=1, answers=converts_in(FOREVER))
        await world.at(799)
        assert (second.state, world.jobs.position(second.job)) == ("pending", 1)
        await world.at(1700 - TICK)
        assert (second.state, world.jobs.position(second.job)) == ("started", None)
        await world.at(1700)
        assert second.state is errors.TimedOut


@pytest.mark.parametrize(("takes", "state"), [(300 - TICK, "success"), (300, errors.TimedOut)])
async def test_the_check_has_300_seconds_of_its_own(takes, state):
    async with open_world() as world:
        document = world.send(answers=converts_in(899), check_takes=takes)
        await world.at(1199)
        assert document.state == state


async def test_the_conversion_deadline_covers_all_attempts():
    async with open_world() as world:
        document = world.send(answers=(Answer(429, retry_after=50), Answer(after=851)))
        await world.at(900 - TICK)
        assert document.state == "started"
        await world.at(900)
        assert document.state is errors.TimedOut


async def test_the_check_leaves_docling_to_the_next_document():
    async with open_world() as world:
        world.send(answers=converts_in(10), check_takes=100)
        second = world.send(arrives=1)
        await world.at(10)
        assert second.state == "success"


async def test_unclaimed_a_result_is_there_at_899_gone_at_900_and_its_slot_follows_the_deletion():
    async with open_world() as world:
        document = world.send(deletion_takes=3)
        await world.at(900 - TICK)
        assert document.state == "success"
        await world.at(900)
        assert (document.state, document.has_files, world.slots_taken) == ("gone", True, 1)
        await world.at(903)
        assert (document.has_files, world.slots_taken) == (False, 0)


@pytest.mark.parametrize(
    ("claim_at", "replies"),
    [
        (900 - TICK, {"downloaded"}),
        (900, {"downloaded", errors.UnknownTask}),  # either, but never a download that breaks off
        (900 + TICK, {errors.UnknownTask}),
    ],
)
async def test_a_claim_at_the_ttl_gets_everything_or_nothing(claim_at, replies):
    async with open_world() as world:
        document = world.send(then=(Download(at=claim_at, takes=10),))
        await world.at(911)
        assert document.replies[0][1] in replies
        assert world.slots_taken == 0


@pytest.mark.parametrize(
    ("takes", "replies"),
    [
        (300 - TICK, {"downloaded"}),
        (300, {"downloaded", "interrupted"}),
        (300 + TICK, {"interrupted"}),
    ],
)
@pytest.mark.parametrize("http", [False, True])
async def test_a_download_has_300_seconds(takes, replies, http):
    async with open_world(http=http) as world:
        document = world.send(then=(Download(at=1, takes=takes),))
        await world.at(300)
        assert (document.has_files, world.slots_taken) == (True, 1)
        await world.at(301)
        assert document.replies[0][1] in replies
        assert (document.has_files, document.slot_freed_at) == (False, 1 + min(takes, 300))


async def test_a_download_is_timed_from_the_claim_however_late_the_job_wakes():
    async with open_world() as world:
        document = world.send()
        await world.at(1)
        document.downloads.append(Download(at=1, takes=FOREVER))
        document.job.claim(hang_up=lambda: None)
        trio.lowlevel.current_clock().jump(100)
        await world.at(301)
        assert (document.has_files, document.slot_freed_at) == (False, 301)


async def test_a_failure_frees_its_slot_at_once_and_can_be_polled_for_900_seconds():
    async with open_world() as world:
        document = world.send(answers=(Answer(500, after=10),))
        await world.at(910 - TICK)
        assert (document.state, document.slot_freed_at) == (errors.CouldNotConvert, 10)
        await world.at(910)
        assert document.state == "gone"


@pytest.mark.parametrize(
    ("wait", "reply"),
    [(-1, (0, "pending")), (2.5, (2.5, "pending")), (20, (20, "started")), (45, (40, "success"))],
)
async def test_a_poll_returns_when_the_job_ends_and_not_when_it_starts(wait, reply):
    async with open_world() as world:
        world.send(answers=converts_in(10))
        await world.at(0)
        document = world.send(answers=converts_in(30), then=(Poll(at=0, wait=wait),))
        await world.at(100)
        assert document.replies == [reply]


@pytest.mark.parametrize("wait", [60 - TICK, 60, 60 + TICK, 1e300])
async def test_a_poll_waits_60_seconds_at_most(wait):
    async with open_world() as world:
        document = world.send(answers=converts_in(100), then=(Poll(at=0, wait=wait),))
        await world.at(99)
        assert document.replies == [(min(wait, 60), "started")]


@pytest.mark.parametrize(
    ("deletion_takes", "state"), [(1 - TICK, "success"), (1, errors.Full), (1 + TICK, errors.Full)]
)
async def test_a_submit_waits_1_second_for_a_slot_that_is_being_cleaned_up(deletion_takes, state):
    async with open_world(adapter_max_jobs=1) as world:
        world.send(deletion_takes=deletion_takes, then=(Download(at=1),))
        await world.at(1)
        second = world.send(arrives=1)
        await world.at(3)
        assert (second.state, second.answered_at) == (state, 1 + min(deletion_takes, 1))


@pytest.mark.parametrize(
    ("freed_at", "states"),
    [(91 - TICK, {"success"}), (91, {errors.Full}), (91 + TICK, {errors.Full})],
)
async def test_a_submit_waits_for_a_slot_as_long_as_admission_allows(freed_at, states):
    async with open_world(adapter_max_jobs=1, adapter_admission_wait_seconds=90) as world:
        world.send(then=(Download(at=freed_at),))
        second = world.send(arrives=1)
        await world.at(92)
        assert second.state in states
        assert second.answered_at == min(freed_at, 91)


async def test_the_upload_deadline_starts_with_the_slot():
    async with open_world(adapter_max_jobs=1, adapter_admission_wait_seconds=90) as world:
        world.send(then=(Download(at=80),))
        second = world.send(arrives=1, upload_takes=FOREVER)
        await world.at(201)
        assert (second.state, second.answered_at) == (errors.UploadTimedOut, 200)


async def test_a_job_is_abandoned_60_seconds_after_its_last_poll_ends():
    async with open_world(adapter_abandon_after_seconds=60) as world:
        polls = (Poll(at=60 - TICK, wait=60), Poll(at=100, wait=50))
        document = world.send(answers=converts_in(500), then=polls)
        await world.at(210 - TICK)
        assert document.state == "started"
        await world.at(210)
        assert (document.state, world.slots_taken) == (errors.Abandoned, 0)


async def test_a_slow_upload_or_download_is_not_abandoned():
    async with open_world(adapter_abandon_after_seconds=60) as world:
        document = world.send(upload_takes=100, then=(Download(at=59, takes=200),))
        await world.at(400)
        assert document.replies == [(359, "downloaded")]


@pytest.mark.parametrize(
    ("deletion_takes", "reply"),
    [(2 - TICK, (3 - TICK, "cancelled")), (2 + TICK, (3, "still deleting"))],
)
async def test_a_cancel_waits_2_seconds_for_the_deletion(deletion_takes, reply):
    async with open_world() as world:
        document = world.send(deletion_takes=deletion_takes, then=(Cancel(at=1),))
        await world.at(10)
        assert document.replies == [(pytest.approx(reply[0]), reply[1])]


async def test_shutdown_gives_a_stuck_deletion_5_seconds():
    async with open_world() as world:
        stuck, other = world.send(deletion_fails=FOREVER), world.send(deletion_fails=2)
        await world.at(10)
    assert (world.stop_ended, stuck.has_files, other.has_files) == (15, True, False)


async def test_a_connection_has_30_seconds_for_its_first_request_and_75_between_two():
    async with open_world(http=True) as world:
        silent, kept = Wire(None), Wire(None)
        world.server.take(silent.far_end), world.server.take(kept.far_end)
        request = h11.Request(method="GET", target="/health", headers=[("Host", "adapter")])
        await kept.send(request, h11.EndOfMessage())
        assert await kept.answer() == (200, b'{"status":"healthy"}\n')
        assert (await silent.answer(), trio.current_time()) == (None, 30)
        await world.at(75 - TICK)
        assert not kept.is_closed_by_the_adapter
        await world.at(75)
        assert kept.is_closed_by_the_adapter
