"""The rules of a job's life other than its deadlines."""

import pytest
import trio

from tests.harness.plan import DISK_STEPS, FOREVER, Answer, Cancel, Download, Poll, converts_in
from tests.harness.world import open_world, run_in_virtual_time
from trio_adapter.causes import errors

pytestmark = pytest.mark.trio(run=run_in_virtual_time)


async def test_a_full_adapter_refuses_at_once():
    async with open_world() as world:
        documents = [world.send(arrives=second) for second in range(3)]
        await world.at(2)
        assert [d.state for d in documents] == ["success", "success", errors.Full]


@pytest.mark.parametrize("http", [False, True])
async def test_lightrag_waits_100_seconds_for_a_slot_where_another_client_is_refused(http):
    async with open_world(adapter_max_jobs=1, http=http) as world:
        world.send(then=(Download(at=105),))
        too_early, other = world.send(arrives=1, is_lightrags=True), world.send(arrives=7)
        in_time = world.send(arrives=6, is_lightrags=True)
        await world.at(106)
        assert (too_early.state, too_early.answered_at) == (errors.Full, 101)
        assert (other.state, other.answered_at, in_time.state) == (errors.Full, 7, "success")


async def test_only_lightrags_job_is_abandoned_unless_the_adapter_is_patient_with_all():
    for patient, state in [(False, "success"), (True, errors.Abandoned)]:
        async with open_world(patient=patient) as world:
            lightrags, other = world.send(is_lightrags=True), world.send()
            await world.at(trio.current_time() + 60)
            assert (lightrags.state, other.state) == (errors.Abandoned, state)


async def test_a_submit_waits_for_a_download_that_is_on_its_last_chunk():
    async with open_world(adapter_max_jobs=1) as world:
        world.send(then=(Download(at=1, takes=0.5),))
        second = world.send(arrives=1.25)
        await world.at(2)
        assert (second.state, second.answered_at) == ("success", 1.5)


async def test_turns_go_in_order_and_positions_count_down():
    async with open_world(adapter_max_jobs=4, concurrency=2) as world:
        documents = [world.send(arrives=n, answers=converts_in(10)) for n in range(4)]
        await world.at(5)
        assert [world.jobs.position(d.job) for d in documents] == [None, None, 1, 2]
        await world.at(10)
        assert [world.jobs.position(d.job) for d in documents] == [None, None, None, 1]
        await world.at(30)
        assert [d.attempts for d in documents] == [[0], [1], [10], [11]]


@pytest.mark.parametrize(
    ("answer", "attempts", "cause"),
    [
        (Answer(429), [0, 2, 12], errors.Busy),
        (Answer(429, retry_after=7), [0, 7, 17], errors.Busy),
        (Answer(429, retry_after=7, gives_a_date=True), [0, 7, 17], errors.Busy),
        (Answer(429, retry_after=3600), [0, 60, 120], errors.Busy),
        (Answer(429, retry_after="soon"), [0, 2, 12], errors.Busy),
        (Answer("refused"), [0, 2, 12], errors.Unreachable),
        (Answer(502), [0, 1, 2], errors.Unreachable),
        (Answer(401), [0], errors.CredentialRefused),
        (Answer(500), [0], errors.CouldNotConvert),
        (Answer(504), [0], errors.TimedOut),
        (Answer(413), [0], errors.TooLargeForDocling),
        (Answer("garbage"), [0], errors.InvalidResult),
        (Answer("outgrows"), [0], errors.ResultTooLarge),
        (Answer("bug"), [0], errors.InternalError),
    ],
)
async def test_each_answer_to_a_first_document_has_its_attempts_and_its_cause(
    answer, attempts, cause
):
    async with open_world() as world:
        document = world.send(answers=(answer,))
        await world.at(200)
        assert (document.attempts, document.state) == (attempts, cause)


async def test_the_back_off_grows_fivefold_up_to_60_seconds():
    async with open_world(adapter_upstream_max_attempts=6) as world:
        document = world.send(answers=(*[Answer(429)] * 5, Answer()))
        await world.at(200)
        assert (document.attempts, document.state) == ([0, 2, 12, 62, 122, 182], "success")


async def test_of_two_claims_on_one_tick_one_wins():
    async with open_world() as world:
        document = world.send(then=(Download(at=1), Download(at=1)))
        await world.at(2)
        assert {reply for _, reply in document.replies} == {"downloaded", errors.UnknownTask}


@pytest.mark.parametrize("step", DISK_STEPS)
@pytest.mark.parametrize(
    ("fault", "cause"), [("full", errors.OutOfSpace), ("bug", errors.InternalError)]
)
async def test_a_fault_at_any_step_costs_that_job_and_nothing_else(step, fault, cause):
    async with open_world(adapter_max_jobs=1) as world:
        first = world.send(disk_fault=(step, fault), then=(Download(at=1),))
        second = world.send(arrives=2)
        await world.at(2)
        assert (first.state, first.has_files, second.state) == (cause, False, "success")


async def test_a_failed_deletion_is_logged_and_retried_while_the_slot_stays_taken():
    async with open_world(adapter_max_jobs=1) as world:
        first = world.send(deletion_fails=6, then=(Download(at=1),))
        second = world.send(arrives=2)
        await world.at(20)
        assert first.folder.deletions == [1, 1.25, 1.75, 2.75, 4.75, 8.75, 12.75]
        assert (first.slot_freed_at, second.state) == (12.75, errors.Full)
        assert f"task {first.job.id}: deletion 1 failed: PermissionError" in world.said


async def test_a_stuck_deletion_holds_up_neither_a_refusal_nor_a_failure():
    async with open_world() as world:
        refused = world.send(upload_is_broken=True, deletion_fails=FOREVER)
        failed = world.send(answers=(Answer(500, 1),), deletion_fails=FOREVER, then=(Poll(0, 60),))
        await world.at(2)
        assert refused.state is errors.BrokenForm
        assert failed.replies == [(1, errors.CouldNotConvert)]


@pytest.mark.parametrize("http", [False, True])
async def test_a_disk_that_hangs_holds_the_slot_but_not_the_client(http):
    async with open_world(http=http) as world:
        document = world.send(disk_fault=("read result", 1000), then=(Download(at=1),))
        await world.at(1000)
        assert (document.replies, world.slots_taken) == ([(301, "interrupted")], 1)
        await world.at(1005)
        assert world.slots_taken == 0


async def test_a_deletion_that_hangs_is_logged():
    async with open_world() as world:
        document = world.send(deletion_takes=11, deletion_fails=FOREVER, then=(Download(at=1),))
        await world.at(11)
        assert f"task {document.job.id}: deletion 1 failed: TooSlowError" in world.said


async def test_a_stuck_deletion_after_a_disconnect_holds_no_connection():
    async with open_world(http=True) as world:
        world.send(upload_takes=FOREVER, leaves_after=1, deletion_fails=FOREVER)
        await world.at(2)
        assert (world.slots_taken, world.server.connections) == (1, set())


async def test_only_the_latest_1000_failures_are_kept():
    async with open_world() as world:
        oldest = world.send(answers=(Answer(500),))
        for number in range(1, 1001):
            assert oldest.state != "gone"
            await world.at(number / 10)
            world.visits.clear()  # the invariants would walk all of them at every step
            world.docling.works.clear()
            world.send(answers=(Answer(500),))
        await world.at(101)
        assert oldest.state == "gone"


async def test_a_cancelled_conversion_frees_files_and_slot_but_keeps_its_turn_at_atlas():
    async with open_world(adapter_max_jobs=1) as world:
        first = world.send(answers=converts_in(100), then=(Poll(0, wait=60), Cancel(at=10)))
        second = world.send(arrives=11)
        await world.at(99)
        assert set(first.replies) == {(10, errors.Cancelled), (10, "cancelled")}
        assert (first.slot_freed_at, second.state) == (10, "pending")
        await world.at(100)
        assert (second.attempts, second.state) == ([100], "success")


@pytest.mark.parametrize(
    ("answer", "next_turn"), [(Answer(after=FOREVER), 900), (Answer("stalls"), 10)]
)
async def test_a_kept_turn_ends_at_the_deadline_and_half_a_document_keeps_none(answer, next_turn):
    async with open_world() as world:
        world.send(answers=(answer,), then=(Cancel(at=10),))
        second = world.send(arrives=1)
        await world.at(901)
        assert second.attempts == [next_turn]


@pytest.mark.parametrize(
    "details",
    [
        {"arrives": 1},
        {"answers": (Answer(429, retry_after=60),)},
        {"check_takes": 60},
        {},
        {"then": (Download(at=1, takes=FOREVER), Cancel(at=5))},
    ],
    ids=["queued", "between attempts", "checking", "ready", "downloading"],
)
async def test_a_cancel_ends_a_job_in_any_phase(details):
    async with open_world() as world:
        document = world.send(**{"then": (Cancel(at=5),), **details})
        if "arrives" in details:
            world.send(answers=converts_in(100))
        await world.at(6)
        assert (document.plan.arrives + 5, "cancelled") in document.replies
        assert (document.state, document.has_files) == (errors.Cancelled, False)


async def test_waiters_get_slots_in_order_and_one_that_left_gets_none():
    async with open_world(adapter_max_jobs=1, adapter_admission_wait_seconds=90) as world:
        collects = (Download(at=10),)
        documents = [
            world.send(arrives=n, then=collects, leaves_after=3 if n == 2 else FOREVER)
            for n in range(4)
        ]
        await world.at(50)
        assert [d.slot_taken_at for d in documents] == [0, 10, None, 20]


async def test_64_submits_may_wait():
    async with open_world(adapter_max_jobs=1, adapter_admission_wait_seconds=90) as world:
        documents = [world.send(arrives=n) for n in range(66)]
        await world.at(66)
        assert [d.state for d in documents[1:]] == ["submitting"] * 64 + [errors.Full]


@pytest.mark.parametrize("http", [False, True])
@pytest.mark.parametrize("crash", [False, True])
async def test_shutdown_ends_every_phase_at_once(crash, http):
    options = {"adapter_max_jobs": 5, "adapter_admission_wait_seconds": 90}
    async with open_world(http=http, **options) as world:
        downloading = world.send(then=(Download(at=1, takes=FOREVER),))
        world.send(arrives=1)
        polled = world.send(arrives=2, answers=converts_in(FOREVER), then=(Poll(0, wait=60),))
        world.send(arrives=3)
        uploading = world.send(arrives=4, upload_takes=FOREVER)
        waiting = world.send(arrives=5)
        await world.at(10)
        if crash:
            world.crash()
    assert (world.spool.folders, world.slots_taken) == (set(), 0)
    assert 10 <= world.stop_ended < 10.1
    if not crash:
        assert (downloading.hung_up_at, polled.replies) == (10, [(10, errors.Cancelled)])
        assert uploading.state is waiting.state is errors.ShuttingDown
