"""The answer that `/health` and `/metrics` share among a crowd."""

from itertools import count

import pytest
import trio

from tests.harness.world import run_in_virtual_time
from trio_adapter.web.shared_answer import REST_PER_REQUEST, SharedAnswer

pytestmark = pytest.mark.trio(run=run_in_virtual_time)


async def test_a_crowd_shares_answers_at_a_bounded_rate_and_none_is_stale():
    worked_out, answered = count(), []

    async def work_out():
        next(worked_out)
        return trio.current_time()

    async def keep_asking():
        while (asked := trio.current_time()) < 1:
            assert await shared.get() >= asked
            answered.append(asked)

    shared = SharedAnswer(work_out)
    async with trio.open_nursery() as nursery:
        for _ in range(64):
            nursery.start_soon(keep_asking)
    assert 1 / REST_PER_REQUEST <= len(answered) <= 1 / REST_PER_REQUEST + 3 * 64
    assert next(worked_out) < 20
