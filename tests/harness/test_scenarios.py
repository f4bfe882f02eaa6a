from tests.harness.fuzz import fuzz


def test_the_invariants_hold_in_random_worlds():
    """CI plays more of them with `make fuzz`, which also requires every probe."""
    tally = fuzz(range(200))
    assert tally["delivered"] >= tally["documents"] / 2
