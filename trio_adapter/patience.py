"""How long a job may wait rather than fail.

LightRAG never repeats a request, so a refusal costs it the document. Other clients can ask again,
and are better served by a quick answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from trio_adapter.settings import Kind, Settings


@dataclass(frozen=True)
class Patience:
    slot_wait: float
    abandon_after: float  # seconds without a poll, or 0 for never
    attempts: int  # at a Docling that is busy
    trusts_the_address: bool  # so it waits even for a Docling that has never answered
    pauses_are_free: bool  # those between attempts do not count against the conversion deadline


BRISK = Patience(
    slot_wait=0, abandon_after=0, attempts=3, trusts_the_address=False, pauses_are_free=False
)
# A dead client's jobs go before a waiting submit gives up, and LightRAG itself waits 120 s.
PATIENT = Patience(
    slot_wait=100, abandon_after=60, attempts=3, trusts_the_address=True, pauses_are_free=True
)


def patience_with(settings: Settings, is_patient: bool) -> Patience:
    """A variable that is set holds for every client."""
    default = _patient_default(settings) if is_patient else BRISK
    slot_wait = settings.adapter_admission_wait_seconds
    abandon_after = settings.adapter_abandon_after_seconds
    return replace(
        default,
        slot_wait=default.slot_wait if slot_wait is None else slot_wait,
        abandon_after=default.abandon_after if abandon_after is None else abandon_after,
        attempts=settings.adapter_upstream_max_attempts or default.attempts,
    )


def shortfalls(settings: Settings) -> Iterator[str]:
    """A sentence for each variable that gives LightRAG less than it gets by default."""
    default = _patient_default(settings)
    for name, usual in {
        "adapter_upstream_max_attempts": default.attempts,
        "adapter_admission_wait_seconds": default.slot_wait,
        "adapter_abandon_after_seconds": default.abandon_after,
        "adapter_outage_wait_seconds": Settings.model_fields["adapter_outage_wait_seconds"].default,
    }.items():
        given = getattr(settings, name)
        if given is not None and given < usual:
            yield (
                f"DOCLING_{name.upper()}={given:g} gives LightRAG less than the default"
                f" ({usual:g}), which can cost it documents. Remove that line"
            )


def _patient_default(settings: Settings) -> Patience:
    """With attempts enough to outlast another caller's conversion. A local Docling has none."""
    if settings.kind is Kind.LOCAL:
        return PATIENT
    # Atlas asks for a pause of 1 s at least. After 20 attempts the pauses grow no more.
    pauses = [max(settings.backoff(attempt), 1) for attempt in range(1, 21)]
    conversion = settings.inference_timeout_seconds
    attempts = 2 + sum(waited <= conversion for waited in accumulate(pauses))
    attempts += max(0, int((conversion - sum(pauses)) / pauses[-1]))
    return replace(PATIENT, attempts=max(attempts, PATIENT.attempts))
