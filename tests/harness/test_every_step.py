"""One document through the real server, with something done to it at every scheduler step."""

from itertools import count

import pytest
import trio

from tests.harness.plan import LIKE_LIGHTRAG, Plan, converts_in
from tests.harness.scenarios import run
from tests.harness.visit import AtStep
from tests.harness.world import open_world
from trio_adapter.causes import errors
from trio_adapter.settings import Kind

LIGHTRAGS = Plan(answers=converts_in(0.1), then=LIKE_LIGHTRAG)


def at_every_step(main, *arguments):
    """Yields the outcome of `main` for each step, until one lies beyond the document's life."""
    for step in count():
        was_in_time, *outcome = run(main, step, *arguments, schedule=step)
        if not was_in_time:
            assert step > 50
            return
        yield outcome


@pytest.mark.parametrize("kind", [Kind.ATLAS, Kind.DOCLING_SERVE])
def test_a_disconnect_at_any_step_leaves_nothing_and_the_next_document_arrives(kind):
    async def main(step):
        options = {"adapter_max_jobs": 1, "adapter_upstream_kind": kind}
        async with open_world(http=True, lightrag=True, **options) as world:
            first = world.send(LIGHTRAGS)
            AtStep(step, first.leave)
            await first.is_over.wait()
            was_in_time = first.has_left
            second = world.send(LIGHTRAGS)
            await second.is_over.wait()
        assert (second.is_delivered, world.slots_taken) == (True, 0)
        return was_in_time, world.reached

    reached = set().union(*(reached for [reached] in at_every_step(main)))
    assert "a submit whose answer never left" in reached


async def interrupted_by(step, move):
    """Returns whether the document was still on its way at that step, and whether connected."""
    seen = []
    async with open_world(http=True) as world:
        visit = world.send(LIGHTRAGS)

        def act():
            seen.append(visit.client.is_connected)
            move(world)

        at_step = AtStep(step, act)
        async with trio.open_nursery() as nursery:

            async def end_after(wait):
                await wait()
                nursery.cancel_scope.cancel()

            nursery.start_soon(end_after, visit.is_over.wait)
            nursery.start_soon(end_after, world.state.wait_while_serving)
        trio.lowlevel.remove_instrument(at_step)
    assert (world.spool.folders, world.slots_taken) == (set(), 0)
    return bool(seen), any(seen), visit


def test_a_stop_at_any_step_leaves_nothing():
    outcomes = at_every_step(interrupted_by, lambda world: world.state.stop())
    ends = {visit.refusal or visit.job.error for _, visit in outcomes}
    assert ends >= {errors.ShuttingDown, errors.Cancelled, None}


def test_a_hand_over_at_any_step_delivers_the_document_of_an_open_connection():
    outcomes = list(at_every_step(interrupted_by, lambda world: world.hand_over()))
    delivered = [visit.is_delivered for was_connected, visit in outcomes if was_connected]
    assert len(delivered) > 40
    assert all(delivered)
