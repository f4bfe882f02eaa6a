"""Draws a random world from a seed, and plays it."""

import random
from dataclasses import dataclass
from unittest.mock import patch

import trio
from trio._core import _run as scheduler

from tests.harness.network import PROXY_ANSWERS
from tests.harness.plan import (
    DISK_STEPS,
    FOREVER,
    LIKE_LIGHTRAG,
    Answer,
    Cancel,
    Download,
    Plan,
    Poll,
    Preparation,
    Spell,
    converts_in,
)
from tests.harness.world import open_world, run_in_virtual_time
from trio_adapter.jobs import registry
from trio_adapter.settings import Kind
from trio_adapter.upstream import docling_serve
from trio_adapter.web import hand_over

# Short deadlines on the grid of the plans' times, so that ties are the rule.
DEADLINES = {
    "upload_timeout_seconds": 4,
    "adapter_result_ttl_seconds": 6,
    "adapter_download_timeout_seconds": 4,
    "adapter_upstream_backoff_seconds": 0.25,
}
MOMENTS = [0, 1, 2, 3, 4, 6, 8, 10]
DURATIONS = [1, 2, 4, FOREVER]
HEALING_TIME = 80  # every spell is over by then
LONGEST_LIFE = 2000
SETTLING_TIME = 100
BATCH = 3

BAD_ANSWERS = [
    *(400, 401, 408, 413, 429, 500, 502, 503, 504, "blocked", "no result", "slow result"),
    *("refused", "stalls", "dies", "kills", "cut", "endless", "garbage", "outgrows", "bug"),
]
FAULTS_BY_STEP = [
    [{"upload_takes": seconds} for seconds in DURATIONS] + [{"upload_is_broken": True}],
    [{"leaves_after": seconds} for seconds in (0, 1, 2, 4)]
    + [{"leaves_after": 2, "is_deaf": True}] * 3,
    [{"leaves_after_steps": steps} for steps in [0] * 20 + [*range(60)]],
    [{"answers": (Answer(what, after),)} for what in BAD_ANSWERS for after in (0, 2)],
    [{"answers": (Answer(what, 1), Answer(after=2))} for what in BAD_ANSWERS],
    [
        {"answers": (Answer(429, 0, pause, gives_a_date), Answer(after=2))}
        for pause in (None, 2, 8)
        for gives_a_date in (False, True)
    ],
    [{"answers": (Answer(what, 1), Answer("dies", 1), Answer())} for what in ("dies", 502)],
    [
        {"answers": (Answer(what, 1), *then)}
        for what in ("kills", "dies")
        for then in ([], [Answer()])
    ],
    [
        {"preparation": Preparation(), "answers": (*refusals, Answer(after=2))}
        for refusals in ([Answer(500, 1)], [Answer(413)], [Answer("blocked")] * 3)
    ],
    [{"answers": converts_in(seconds)} for seconds in (8, FOREVER)],
    [{"check_takes": seconds} for seconds in (*DURATIONS, 301)] + [{"disk_takes": 0.5}] * 4,
    [{"disk_fault": (s, f)} for s in DISK_STEPS for f in ("full", "error", "bug", 6, FOREVER)],
    [{"deletion_takes": seconds} for seconds in (0.5, 1, 2)],
    [{"deletion_fails": times} for times in (1, 3, FOREVER)],
]
PREPARATIONS = [
    *(Preparation("edits", seconds) for seconds in (0, 0, 1, 1, 2, 4, 179, 200, FOREVER)),
    *(Preparation(what, 1) for what in ("leaves", "crashes", "outgrows", "verdict")),
]
ACTIONS_BY_KIND = [
    [Download(at, polls_first=True) for at in (0, 6)],
    [Download(0, takes, polls_first=True) for takes in DURATIONS],
    [Download(0, FOREVER, leaves_after, polls_first=True) for leaves_after in (0, 1, 4)],
    [Download(at, takes) for at in MOMENTS for takes in (0, 4)],
    [Poll(at, wait) for at in MOMENTS for wait in MOMENTS],
    [Cancel(at) for at in MOMENTS],
]
SPELLS = [
    *("down", "down", "cut off", "vanished", "resets", "busy"),
    *("down", "submits 500", "submits 502", "late uploads", *PROXY_ANSWERS),
    *("stalls uploads", "stalls fetches", ("polls", "stalls"), ("polls", 502), ("fetches", 500)),
    *("flaky fetches", "flaky fetches"),
]
TOKEN_SPELLS = ["new token", "new file", "no file"]


@dataclass(frozen=True)
class Scenario:
    schedule: int  # seeds Trio's choice among the tasks that are ready together
    options: dict
    spells: tuple[Spell, ...]
    plans: tuple[Plan, ...]
    ending: str  # "heals", "stops", "crashes" or "hands over"
    ends_at: float


def draw(seed):
    chance = random.Random(seed)
    pick = chance.choice

    def a_few_of(groups, counts):
        """Each group is as likely as any other, whatever its size."""
        return [pick(pick(groups)) for _ in range(pick(counts))]

    def plan():
        """A good journey with few faults. With many, few jobs would live to see the later steps."""
        details = {"answers": converts_in(pick([0, 1, 2, 4])), "then": LIKE_LIGHTRAG}
        for fault in a_few_of(FAULTS_BY_STEP, [0, 0, 1, 1, 2]):
            details |= fault
        if options["trials"] != "pass":  # nothing could tell its own trouble from an outage
            details["answers"] = converts_in(pick([0, 1, 2, 4]))
        if chance.random() < 0.3:
            details["preparation"] = pick(PREPARATIONS)
        if chance.random() < 0.35:
            details["then"] = tuple(a_few_of(ACTIONS_BY_KIND, [0, 1, 2, 3]))
        return Plan(arrives=pick(MOMENTS), is_lightrags=chance.random() < 0.4, **details)

    ending = pick(["heals"] * 11 + ["stops"] * 3 + ["crashes", "hands over", "hands over"])
    kind = pick([Kind.ATLAS] * 3 + [Kind.DOCLING_SERVE] * 2 + [Kind.LOCAL])
    options = {
        "http": ending == "hands over" or chance.random() < 0.04,
        "has_proxy": chance.random() < 0.3,
        "hides_health": chance.random() < 0.15,
        "serve_workers": pick([1, 2, 1000]),
        "engine": pick(["rq", "ray"]),
        "patient": chance.random() < 0.1,
        "trials": pick(["pass"] * 12 + ["refused", "refused", "slow", "hang"]),
        "token_file": chance.random() < 0.4,
        "adapter_upstream_kind": kind,
        "adapter_max_jobs": pick([1, 2, 3, 4]),
        "concurrency": pick([1, 1, 2, 3]),
        # The longer one outlasts a stall, so that a stall is no excuse.
        "inference_timeout_seconds": pick([8, 40]),
        "adapter_admission_wait_seconds": pick([None, None, 0, 4, 10, 100]),
        "adapter_abandon_after_seconds": pick([None, None, 0, 2, 4]),
        "adapter_upstream_max_attempts": pick([None, 3]),
        "adapter_outage_wait_seconds": pick([0, 6, 16, 16, 45]),
    }
    kinds = ["down"] if kind is Kind.LOCAL else SPELLS + TOKEN_SPELLS * 3 * options["token_file"]
    spells = [
        Spell(pick(kinds), pick([*MOMENTS, 2.5, 5, 15]), pick([0.5, 2, 5, 12, 20, 50]))
        for _ in range(pick([0, 0, 1, 1, 1, 2]))
    ]
    plans = [plan() for _ in range(chance.randint(2, 5))]
    return Scenario(
        chance.randrange(2**16),
        options,
        tuple(spells),
        tuple(plans),
        ending,
        pick(MOMENTS),
    )


def _at_docling_serve(*spells):
    options = {"adapter_upstream_kind": Kind.DOCLING_SERVE, "adapter_outage_wait_seconds": 100}
    plans = [Plan(arrives=at, answers=converts_in(4), then=LIKE_LIGHTRAG) for at in (0, 10)]
    return Scenario(0, options, spells, tuple(plans), "heals", 0)


# Chance draws these too seldom.
RARE_WORLDS = [
    _at_docling_serve(Spell(("polls", 502), 1, 2), Spell("submits 502", 10, 12)),
    _at_docling_serve(Spell(("fetches", 500), 0, 95)),
]


async def play(scenario):
    async with open_world(spells=scenario.spells, **DEADLINES, **scenario.options) as world:
        for plan in scenario.plans:
            world.send(plan)
        if scenario.ending == "heals":
            await _heal_and_require_delivery(world)
        else:
            await trio.sleep_until(scenario.ends_at)
            if scenario.ending == "crashes":
                world.crash()
            if scenario.ending == "hands over":
                world.hand_over()
    return world


async def _heal_and_require_delivery(world):
    await world.at(HEALING_TIME)
    world.heal()
    with trio.move_on_after(LONGEST_LIFE) as patience:
        for visit in world.visits:
            await visit.is_over.wait()
        await world.jobs.wait_until_all_are_gone()
    world.require(not patience.cancelled_caught, "every job ends")
    # Docling may still be converting what it was left with, and may yet die of it.
    docling = world.docling
    ends = [each.ends for each in docling.works + docling.spells if each.ends < FOREVER]
    await world.at(max([trio.current_time(), *ends]) + SETTLING_TIME)
    for _ in range(BATCH):
        visit = world.send(then=LIKE_LIGHTRAG)
        with trio.move_on_after(LONGEST_LIFE):
            await visit.is_over.wait()
        world.require(visit.is_delivered, "a healed world delivers every document")


def run(main, *arguments, schedule):
    with (
        patch.object(scheduler, "_ALLOW_DETERMINISTIC_SCHEDULING", True),
        patch.object(scheduler, "_r", random.Random(schedule)),
        patch.object(registry, "MOST_FAILURES", 2),
        # On the grid of the plans' times too, these make more ties and far fewer steps.
        patch.object(docling_serve, "FASTEST_POLL", 0.5),
        patch.object(hand_over, "LOOK_AGAIN_SECONDS", 0.5),
    ):
        return run_in_virtual_time(main, *arguments)
