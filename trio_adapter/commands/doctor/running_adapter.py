"""Asks the adapter that is running, whose settings and view of Docling may differ from ours."""

from collections import defaultdict

import httpx
from prometheus_client.parser import text_string_to_metric_families

from trio_adapter.causes import errors
from trio_adapter.causes.errors import SetupError
from trio_adapter.commands.address import url_of
from trio_adapter.commands.doctor.setup import ANSWER_SECONDS
from trio_adapter.metrics import SKIPPED_RECOVERIES
from trio_adapter.settings import Settings

PREFIX = "docling_adapter_"
# One failure of these kinds will be followed by more. Any other may be its document's own fault.
SETUP_FAILURES = (
    errors.Unreachable,
    errors.CredentialRefused,
    errors.Busy,
    errors.OptionRejected,
    errors.OutOfSpace,
    errors.InternalError,
)
TOO_MANY_FAILURES = 3

# By a series' name, then by its label's value, which is "" if it has no label.
Series = defaultdict[str, dict[str, int]]


async def check(settings: Settings) -> str | None:
    if settings.adapter_port == 0:  # it has picked a port that only its log knows
        return None
    url = url_of(settings)
    try:
        async with httpx.AsyncClient(timeout=ANSWER_SECONDS, trust_env=False) as client:
            series = _series_in((await client.get(f"{url}/metrics")).text)
            if not series["build_info"]:
                return f"none is running at {url}; something else answers there"
            health = await client.get(f"{url}/health")
    except (httpx.ConnectError, httpx.InvalidURL):
        return f"none is running at {url}"
    except httpx.TransportError as error:
        raise SetupError(
            f"{url} takes a connection and gives no answer ({type(error).__name__})"
        ) from None
    summary = (
        f"version {', '.join(series['build_info'])} at {url},"
        f" {series['slots_taken']['']} of {series['slots']['']} slots taken,"
        f" {series['jobs']['queued']} in the queue,"
        f" {series['submits_waiting']['']} waiting for a slot"
    )
    if health.status_code != 200:
        raise SetupError(f"{summary}. {health.json()['detail']}")
    if trouble := _trouble_in(series):
        raise SetupError(f"{summary}. {trouble}")
    has_converted = series["bytes_total"]["result"]
    view = "Docling converts for it" if has_converted else "It has converted nothing yet"
    return f"{summary}. {view}{_warning_in(series)}"


def _series_in(page: str) -> Series:
    series: Series = defaultdict(dict)
    lines = [line for line in page.splitlines() if line.startswith(PREFIX)]
    for family in text_string_to_metric_families("\n".join(lines)):
        for sample in family.samples:
            label = next(iter(sample.labels.values()), "")
            series[sample.name.removeprefix(PREFIX)][label] = int(sample.value)
    return series


def _warning_in(series: Series) -> str:
    """It is no fault: those documents were delivered, and the count stays until a restart."""
    counts = series["recoveries_total"]
    skipped = [f"{counts[each]} {each}" for each in SKIPPED_RECOVERIES if counts.get(each)]
    if not skipped:
        return ""
    return (
        f"\n      warning: Results went out with their text not recovered: {', '.join(skipped)}."
        " Its log names their tasks"
    )


def _trouble_in(series: Series) -> str | None:
    if series["upstream_outage"].get(""):
        return (
            "It cannot reach Docling, or its token is refused, so documents wait or fail."
            " Its log says which"
        )
    failures = series["failures_in_a_row"]
    is_setup = any(kind.label() in failures for kind in SETUP_FAILURES)
    if is_setup or sum(failures.values()) >= TOO_MANY_FAILURES:
        counts = ", ".join(f"{count} {cause}" for cause, count in failures.items())
        return (
            f"Its latest documents failed: {counts}. It keeps the settings that it started with."
            " This clears when a document succeeds"
        )
    if series["stuck_deletions"][""]:
        return "A job's folder cannot be deleted, and holds a slot. Check the spool's disk"
    return None
