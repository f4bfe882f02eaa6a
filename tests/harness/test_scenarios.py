from tests.harness.fuzz import ENOUGH_TO_JUDGE, fuzz, require_reach


def test_the_invariants_hold_in_2000_random_worlds():
    require_reach(fuzz(range(ENOUGH_TO_JUDGE)))
