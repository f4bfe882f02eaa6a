import re

from tests.harness.fuzz import fuzz
from tests.harness.scenarios import draw, play, run


def test_the_invariants_hold_in_random_worlds():
    """CI plays more of them with `make fuzz`, which also requires every probe."""
    tally, failures = fuzz(range(200))
    assert failures == {}
    assert tally["delivered"] >= tally["documents"] / 2


def test_a_seed_replays_exactly():
    def story(seed):
        world = run(play, scenario := draw(seed), schedule=scenario.schedule)
        lines = [re.sub("[0-9a-f]{32}", "ID", line) for line in world.said]
        visits = [(v.phases, v.attempts, v.failed_calls, v.replies) for v in world.visits]
        return lines, visits, world.docling.trials, world.steps

    for seed in range(40):
        assert story(seed) == story(seed), seed


def test_a_tenth_of_the_worlds_hand_over():
    assert sum(draw(seed).ending == "hands over" for seed in range(2000)) >= 200
