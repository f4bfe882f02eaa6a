"""The variables of LightRAG's that follow from the adapter's settings."""

import math

from trio_adapter.bundle.check import CHECK_SECONDS
from trio_adapter.settings import Settings

# What Docling reads and LightRAG does not send it unasked. LightRAG's own parser refuses these,
# except for CSV and HTML, of which it indexes the raw source.
#
# Plain text, LaTeX, XML and JSON stay with LightRAG, since it takes any such file and Docling does
# not. So does RTF, which needs LibreOffice, as do doc, xls and ppt.
FURTHER_SUFFIXES = [
    *["eml", "msg"],
    *["odt", "ods", "odp"],
    *["docm", "dotx", "pptm", "ppsx", "potx", "xlsm"],
    *["htm", "mht", "mhtml", "epub"],
    *["csv", "markdown", "adoc", "vtt"],
    "tif",
]
POLL_SECONDS = 5
# A document that Docling loses is sent again, each time with a full conversion deadline.
MOST_SENDINGS = 3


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
    at_docling = settings.inference_timeout_seconds + settings.adapter_outage_wait_seconds
    rounds = math.ceil(settings.adapter_max_jobs / _converted_at_once(settings))
    return rounds * MOST_SENDINGS * at_docling + 2 * CHECK_SECONDS  # one for preparing
