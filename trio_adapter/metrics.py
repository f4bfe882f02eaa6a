"""What `GET /metrics` shows. Labels come from fixed lists, never from a request."""

import trio
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from trio_adapter import __version__
from trio_adapter.causes import errors

REGISTRY = CollectorRegistry()


def _gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(f"docling_adapter_{name}", meaning, labels, registry=REGISTRY)


def _counter(name: str, meaning: str, label: str, values: list[str]) -> Counter:
    counter = Counter(f"docling_adapter_{name}", meaning, [label], registry=REGISTRY)
    for value in values:
        counter.labels(value)  # without a zero to start from, increase() misses the first event
    return counter


def _labels(*families: type[errors.AdapterError]) -> list[str]:
    return [kind.label() for family in families for kind in family.__subclasses__()]


_gauge("build_info", "Always 1.", "version").labels(__version__).set(1)
SLOTS = _gauge("slots", "Slots configured.")
SLOTS_TAKEN = _gauge("slots_taken", "Slots held by jobs.")
WAITING = _gauge("submits_waiting", "Submits that wait for a slot.")
TURNS_TAKEN = _gauge("turns_taken", "Turns at Docling in use, those of cancelled jobs included.")
OUTAGE = _gauge("upstream_outage", "1 while Docling is out, else 0.")
FAILURES_IN_A_ROW = _gauge(
    "failures_in_a_row", "Jobs that have failed since the last one succeeded.", "cause"
)
JOBS = _gauge("jobs", "Jobs that hold a slot.", "phase")
STUCK_DELETIONS = _gauge("stuck_deletions", "Job folders whose deletion is being retried.")
TASKS = _gauge("tasks", "Trio tasks alive. At rest it always returns to the same number.")
TASKS.set_function(lambda: trio.lowlevel.current_statistics().tasks_living)
OUTCOMES = _counter(
    "outcomes",
    "Accepted jobs that have ended.",
    "cause",
    ["delivered", *_labels(errors.Failure, errors.Undelivered)],
)
REFUSALS = _counter(
    "refusals",
    "Requests answered with an error.",
    "reason",
    [*_labels(errors.Refusal), errors.OutOfSpace.label(), errors.InternalError.label()],
)
ATTEMPTS = _counter("upstream_attempts", "Calls to Docling.", "attempt", ["first", "retry"])
BYTES = _counter("bytes", "Payload bytes moved.", "leg", ["upload", "result", "download"])
SKIPPED_RECOVERIES = ["not_understood", "over_limit", "timed_out", "internal_error"]
RECOVERIES = _counter(
    "recoveries",
    "Results by what the recovery of their text came to.",
    "outcome",
    ["not_needed", "recovered", *SKIPPED_RECOVERIES],
)
PREPARATIONS = _counter(
    "preparations",
    "Documents by what their preparation came to.",
    "outcome",
    ["not_needed", "prepared", "failed", "timed_out", "over_limit", "refused"],
)
UNREADABLE_PAGES = Counter(
    "docling_adapter_unreadable_pages",
    "Scanned or broken pages in PDFs that were converted all the same.",
    registry=REGISTRY,
)
EMPTY_PAGES = Counter(
    "docling_adapter_empty_pages",
    "Pages of PDFs and images that gave no content.",
    registry=REGISTRY,
)
PHASE_SECONDS = Histogram(
    "docling_adapter_phase_duration_seconds",
    "Time that jobs spent in each phase.",
    ["phase"],
    buckets=(0.01, 0.1, 0.5, 1, 5, 15, 60, 120, 300, 900),
    registry=REGISTRY,
)
