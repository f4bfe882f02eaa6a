"""The variables of LightRAG's that follow from the adapter's settings."""

import math

from trio_adapter.bundle.check import CHECK_SECONDS
from trio_adapter.jobs.preparers import PREPARE_SECONDS
from trio_adapter.settings import Settings
from trio_adapter.upstream.outages.decision import MOST_SENDINGS

# What Docling reads and LightRAG does not send it unasked. LightRAG's own parser refuses these,
# except for CSV and HTML, of which it indexes the raw source.
#
# Plain text, LaTeX, XML and JSON stay with LightRAG, since it takes any such file and Docling does
# not. So does RTF, which needs LibreOffice, as do doc, xls and ppt.
FURTHER_SUFFIXES = [
    *["eml", "msg", "ics"],
    *["odt", "ods", "odp"],
    *["docm", "dotx", "dotm"],
    *["pptm", "ppsx", "ppsm", "potx", "potm"],
    *["xlsm", "xltx", "xltm"],
    *["htm", "mht", "mhtml", "epub"],
    *["csv", "markdown", "qmd", "rmd", "adoc", "asciidoc", "vtt"],
    *["tif", "gif"],
]
POLL_SECONDS = 5


def variables_for(settings: Settings, adapter_url: str) -> dict[str, object]:
    return {
        "DOCLING_ENDPOINT": adapter_url,
        "DOCLING_ADDITIONAL_SUFFIXES": ",".join(FURTHER_SUFFIXES),
        "MAX_PARALLEL_PARSE_DOCLING": _converted_at_once(settings),
        "MAX_UPLOAD_SIZE": settings.max_file_size,
        "DOCLING_MAX_POLLS": math.ceil(_longest_wait(settings) / POLL_SECONDS),
    }


def _converted_at_once(settings: Settings) -> int:
    return min(settings.turns, settings.adapter_max_jobs)


def _longest_wait(settings: Settings) -> float:
    """For the last in a full queue. The adapter ends every job, so spare polls cost nothing."""
    slots, conversion = settings.adapter_max_jobs, settings.inference_timeout_seconds
    # A document may first wait out another caller's conversion, and each sending an outage.
    turn = conversion + MOST_SENDINGS * (settings.adapter_outage_wait_seconds + conversion)
    rounds = math.ceil(slots / _converted_at_once(settings))
    return slots * PREPARE_SECONDS + rounds * turn + CHECK_SECONDS
