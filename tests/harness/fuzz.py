"""Random worlds: `python -m tests.harness.fuzz COUNT [SEED]`. Each seed is one world."""

import pprint
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields, replace

from tests.harness.plan import Plan
from tests.harness.probes import PROBES
from tests.harness.scenarios import draw, play, run
from trio_adapter.tuning import collect_garbage_less_often

ROUND = 250
ENOUGH_TO_JUDGE = 2000  # worlds, for the probes and the share of deliveries


def fuzz(seeds):
    """Counts worlds, documents, deliveries and each probe. Also tells what each bad seed broke."""
    tally, failures = Counter(), {}
    for seed in seeds:
        scenario = draw(seed)
        tally["worlds"] += 1
        try:
            world = run(play, scenario, schedule=scenario.schedule)
        except Exception as failure:
            failures[seed] = repr(failure).partition("\\n")[0]
            continue
        tally.update(world.reached, documents=len(world.visits))
        tally["delivered"] += sum(visit.is_delivered for visit in world.visits)
    return tally, failures


def shrink(scenario):
    """Leaves out one plan, spell or fault after another, for as long as the world still fails."""
    while smaller := next(filter(_fails, _smaller(scenario)), None):
        scenario = smaller
    return scenario


def _fails(scenario):
    try:
        run(play, scenario, schedule=scenario.schedule)
    except Exception:
        return True
    return False


def _smaller(scenario):
    for name in ("plans", "spells"):
        items = getattr(scenario, name)
        for index in range(len(items)):
            yield replace(scenario, **{name: items[:index] + items[index + 1 :]})
    for index, plan in enumerate(scenario.plans):
        for field in fields(Plan):
            if getattr(plan, field.name) != field.default:
                plans = list(scenario.plans)
                plans[index] = replace(plan, **{field.name: field.default})
                yield replace(scenario, plans=tuple(plans))


def require_reach(tally):
    assert not (missed := PROBES - tally.keys()), f"no world reached: {sorted(missed)}"
    assert tally["delivered"] >= tally["documents"] / 2, "under half of the documents arrived"


def main(count, first=None):
    count, tally, failures = int(count), Counter(), {}
    first = random.randrange(2**32) if first is None else int(first)
    seeds = range(first, first + count)
    collect_garbage_less_often()
    with ProcessPoolExecutor() as pool:
        try:
            rounds = [seeds[n : n + ROUND] for n in range(0, count, ROUND)]
            for counts, failed in pool.map(fuzz, rounds):
                tally += counts
                failures |= failed
                for seed, failure in failed.items():
                    print(f"FAILED seed {seed}: {failure}", flush=True)
                if tally["worlds"] % (20 * ROUND) == 0:
                    print(f"{tally['worlds']} worlds played, {len(failures)} failed", flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
    if failures:
        seed = min(failures)
        print(f"The smallest world like seed {seed}:\n{pprint.pformat(shrink(draw(seed)))}")
        print(f"Replay a world with: make fuzz SCENARIOS=1 SEED={seed}")
        sys.exit(f"{len(failures)} of {count} worlds from seed {first} have failed: {[*failures]}")
    for probe in sorted(PROBES):
        print(f"{tally[probe]:7} worlds reached {probe}")
    print(
        f"{count} worlds from seed {first} have passed;"
        f" {tally['delivered']} of {tally['documents']} documents were delivered"
    )
    if count >= ENOUGH_TO_JUDGE:
        require_reach(tally)


if __name__ == "__main__":
    main(*sys.argv[1:])
