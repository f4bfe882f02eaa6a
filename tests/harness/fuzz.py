"""Random worlds: `python -m tests.harness.fuzz COUNT [SEED]`. The same seed gives the same run."""

import random
import sys
from collections import ChainMap
from dataclasses import dataclass
from unittest.mock import patch

import trio
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from trio._core import _run as scheduler

from tests.harness.plan import (
    DISK_STEPS,
    FOREVER,
    Answer,
    Cancel,
    Download,
    Plan,
    Poll,
    converts_in,
)
from tests.harness.world import Crash, open_world, run_in_virtual_time
from trio_adapter.jobs import registry
from trio_adapter.jobs.job import Phase as JobPhase
from trio_adapter.settings import Kind

# Short deadlines on the grid of the plans' times, so that ties are the rule.
DEADLINES = {
    "upload_timeout_seconds": 4,
    "inference_timeout_seconds": 8,
    "adapter_result_ttl_seconds": 6,
    "adapter_download_timeout_seconds": 4,
    "adapter_upstream_backoff_seconds": 0.25,
    "adapter_max_result_bytes": 2**20,
}
ALL_IS_OVER = 80


def mostly(usual, *unusual):
    return st.sampled_from([usual] * 2 * len(unusual) + list(unusual))


MOMENTS = [0, 1, 2, 3, 4, 6, 8, 10]
DURATIONS = [1, 2, 4, FOREVER]
BAD_ANSWERS = [429, 401, 500, 502, "refused", "stalls", "dies", "cut", "endless", "bug"]
FAULTS_BY_STEP = [
    [{"upload_takes": seconds} for seconds in DURATIONS] + [{"upload_is_broken": True}],
    [{"leaves_after": seconds} for seconds in (0, 1, 2, 4)],
    [{"answers": (Answer(what, after),)} for what in BAD_ANSWERS for after in (0, 2)],
    [{"answers": (Answer(429, retry_after=pause), Answer(after=2))} for pause in (None, 2, 8)],
    [{"answers": converts_in(seconds)} for seconds in (8, FOREVER)],
    [{"check_takes": seconds} for seconds in DURATIONS],
    [{"disk_fault": (step, fault)} for step in DISK_STEPS for fault in ("full", "error", "bug")],
    [{"deletion_takes": seconds} for seconds in (0.5, 1)],
    [{"deletion_fails": times} for times in (1, 3, FOREVER)],
]
ACTIONS_BY_KIND = [
    [Download(at, polls_first=True) for at in (0, 6)],
    [Download(0, takes, polls_first=True) for takes in DURATIONS],
    [Download(0, FOREVER, leaves_after, polls_first=True) for leaves_after in (0, 1, 4)],
    [Download(at, takes) for at in MOMENTS for takes in (0, 4)],
    [Poll(at, wait) for at in MOMENTS for wait in MOMENTS],
    [Cancel(at) for at in MOMENTS],
]


def a_few_of(groups, most):
    """Each group is as likely as any other, whatever its size."""
    return st.lists(st.one_of(*map(st.sampled_from, groups)), max_size=most)


def make_plan(arrives, seconds, faults, actions):
    """A good journey with a few faults. With many, few jobs would live to see the later steps."""
    return Plan(
        **{"answers": converts_in(seconds), **ChainMap(*faults)}, arrives=arrives, then=actions
    )


plans = st.builds(
    make_plan,
    st.sampled_from(MOMENTS),
    st.sampled_from([0, 1, 2, 4]),
    a_few_of(FAULTS_BY_STEP, 2),
    a_few_of(ACTIONS_BY_KIND, 3).map(tuple),
)


@dataclass(frozen=True)
class Scenario:
    schedule: int  # seeds Trio's choice among the tasks that are ready together
    overrides: dict
    plans: list
    shutdown_at: float
    crashes: bool  # the shutdown is an exception in the service


scenarios = st.builds(
    Scenario,
    schedule=st.integers(0, 2**16),
    overrides=st.fixed_dictionaries(
        {
            "adapter_upstream_kind": mostly(Kind.ATLAS, Kind.DOCLING_SERVE),
            "adapter_max_jobs": st.integers(1, 4),
            "concurrency": mostly(1, 2),
            "adapter_admission_wait_seconds": st.sampled_from([0, 4, 10]),
            "adapter_abandon_after_seconds": mostly(0, 2, 4),
        }
    ),
    plans=st.lists(plans, min_size=2, max_size=6),
    shutdown_at=mostly(ALL_IS_OVER, 0, 1, 2, 4, 8),
    crashes=mostly(False, True),
)


async def play(scenario):
    async with open_world(**DEADLINES, **scenario.overrides) as world:
        for plan in scenario.plans:
            world.send(plan)
        await trio.sleep_until(scenario.shutdown_at)
        if scenario.shutdown_at == ALL_IS_OVER:
            for visit in world.visits:
                has_ended = visit.job is None or visit.job.phase is JobPhase.GONE
                world.require(has_ended or visit.plan.deletion_fails == FOREVER, "every job ends")
        if scenario.crashes:
            raise Crash


def run(scenario):
    with (
        patch.object(scheduler, "_ALLOW_DETERMINISTIC_SCHEDULING", True),
        patch.object(scheduler, "_r", random.Random(scenario.schedule)),
        patch.object(registry, "MOST_FAILURES", 2),
    ):
        run_in_virtual_time(play, scenario)


def fuzz(count, chosen_seed, *, shrink=True):
    """Returns the number of scenarios that ran."""
    played = 0

    @seed(chosen_seed)
    @settings(
        max_examples=count,
        deadline=None,
        database=None,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(scenarios)
    def holds(scenario):
        nonlocal played
        played += 1
        run(scenario)

    try:
        holds()
    except Exception as failure:
        failure.add_note(f"Replay with: make fuzz SCENARIOS={count} SEED={chosen_seed}")
        raise
    return played


def main(count, first_seed=None):
    """In rounds, each with a seed of its own, so that a late failure replays quickly."""
    count = int(count)
    first_seed = random.randrange(2**32) if first_seed is None else int(first_seed)
    played = 0
    for chosen_seed, start in enumerate(range(0, count, 2000), first_seed):
        played += fuzz(min(2000, count - start), chosen_seed)
        print(f"seed {chosen_seed}: {played} scenarios have passed", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
