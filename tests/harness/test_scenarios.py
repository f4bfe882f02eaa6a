from tests.harness.fuzz import fuzz


def test_the_invariants_hold_in_2000_random_worlds():
    assert fuzz(2000, chosen_seed=1) == 2000
