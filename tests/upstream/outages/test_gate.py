"""The gate's states, as a script of trials moves it through them."""

import math
from contextlib import asynccontextmanager

import pytest
import trio
import trio.testing

from tests.harness.world import run_in_virtual_time
from trio_adapter.patience import BRISK, PATIENT
from trio_adapter.settings import Settings
from trio_adapter.upstream.outages.facts import Fact, News
from trio_adapter.upstream.outages.gate import Gate, Place

pytestmark = pytest.mark.trio(run=run_in_virtual_time)
FACTS = {"fails": Fact(News.REFUSED), "busy": Fact(News.BUSY, is_sure=True)}


@asynccontextmanager
async def shut_gate(*script):
    """Each trial acts out the next word, and the last one repeats."""
    words = list(script)

    async def send_trial():
        word = words.pop(0) if words[1:] else words[0]
        await trio.sleep({"hangs": math.inf, "slow": 12}.get(word, 0))
        return FACTS.get(word)

    async with trio.open_nursery() as nursery:
        gate = Gate(Settings(), nursery, send_trial)
        nursery.start_soon(gate.examine)
        yield gate
        nursery.cancel_scope.cancel()


@pytest.mark.parametrize(
    ("script", "states"),
    [
        (["passes"], {0: "IN_DOUBT", 1: "OPEN"}),
        (["fails", "fails", "passes"], {1: "OUT", 2: "OUT", 3: "OPEN"}),
        (["busy", "passes"], {1: "BUSY", 2: "OPEN"}),
        (["fails", "busy", "fails", "passes"], {1: "OUT", 2: "BUSY", 3: "OUT", 4: "OPEN"}),
        (["hangs", "passes"], {1: "IN_DOUBT", 2: "OPEN", 20: "OPEN"}),
        (["hangs"], {10: "IN_DOUBT", 11: "OUT"}),
        (["slow"], {11: "OUT", 13: "OPEN", 30: "OPEN"}),
        (["slow", "busy"], {2: "BUSY", 12: "BUSY", 13: "OPEN"}),
    ],
)
async def test_the_trials_move_the_gate(script, states):
    async with shut_gate(*script) as gate:
        for second, state in states.items():
            await trio.sleep_until(second + 0.5)
            assert gate.state.name == state, second


@pytest.mark.parametrize(
    ("patience", "tries"), [(PATIENT, [*range(15, 601, 15)]), (BRISK, [10])], ids=["trusted", "not"]
)
async def test_a_job_may_try_now_and_then_and_once_more_when_the_wait_ends(patience, tries):
    async with shut_gate("fails") as gate:
        await trio.testing.wait_all_tasks_blocked()
        moments = [0]
        while moments[-1] < tries[-1]:
            assert await gate.wait(patience, Place(-math.inf, 1), last_try=moments[-1])
            moments.append(trio.current_time())
        assert moments[1:] == tries
        await trio.sleep(0.5)
        assert not await gate.wait(patience, Place(-math.inf, 1), last_try=moments[-1])
