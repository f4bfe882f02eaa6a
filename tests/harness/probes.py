"""Rare states. A rule about one means nothing unless some random world gets there."""

PROBES = frozenset(
    {
        "a claim on the TTL's tick",
        "a claim that comes second",
        "a slot handed to a waiter that has left",
        "a submit that waits for a job that is leaving",
        "a submit whose answer never left",
        "a turn kept for a job that has left",
        "a deletion that succeeds after all",
        "a deletion waits for a disk that hangs",
        "a stop gives up on a deletion",
        "a full table of failures",
        "the overrun guard of the zip rewrite",
        "a delivery after an outage",
        "a delivery after a token's rotation",
        "a delivery on the second sending",
        "a task taken up again after an outage",
        "a document lost three times",
        "a delivery of the original after its copy",
        "a delivery after a preparer's crash",
        "a delivery past a gate that no trial opens",
        "a result that is fetched on a third try",
        "an outage longer than the wait",
        "a trial finds Docling busy",
        "a delivery on the third sending",
        "a delivery by a second local worker",
        "a document that alone is refused",
        "a task that is pending at docling-serve",
        "a delivery during a hand-over",
        "a hand-over cancels a job that nobody can fetch",
    }
)
