"""What a good result lacks. Polls show each sentence in `warnings`, and the log has it once.

A sentence takes page numbers and nothing else, so no name or content can get into it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from itertools import groupby

MOST_RANGES = 20
_NO_RECOVERY = "Text that LightRAG skips was not recovered, and headings were not mended: "


class Lack(Enum):
    # A blank page looks the same as one that Docling lost.
    EMPTY_PAGES = "{count} of its pages gave no content: {pages}."
    UNREADABLE_PAGES = (
        "{count} of its pages were unreadable, and the local OCR is off or cannot read them:"
        " {pages}."
    )
    READ_BY_OCR = "{count} of its pages were read by OCR, which can misread or miss words: {pages}."
    PAGES_LEFT = (
        "{count} of its pages were left unread, as OCR would have missed the deadline"
        " (DOCLING_INFERENCE_TIMEOUT_SECONDS): {pages}."
    )
    UNSEEN_TEXT = "Text that is covered or otherwise hidden was left out of these pages: {pages}."
    PAGE_PICTURES = "Pictures that cannot be decoded were left out of these pages: {pages}."

    NOT_PREPARED = (
        "The file was not prepared and went to Docling as it came, so hidden content may be"
        " indexed, and numbers may differ from those that it shows."
    )
    HIDDEN_CELLS = "Rows or columns that are hidden were left out."
    HIDDEN_SHEETS = "Sheets that are hidden were left out."
    ATTACHMENTS = "Its attachments were not read. Save them as files and send those."
    HUGE_PICTURES = "A picture that is too large to decode was left out."
    MANY_PICTURES = "The page embeds so many small pictures that some were left out."
    IMPORTED_TEXT = "Text in files that Word has yet to merge was skipped. Save it again in Word."
    EMBEDDED_FILES = "Embedded or attached files, such as a workbook, were skipped."
    DRAWINGS = "Some drawings were skipped: WMF or EMF, ink, a newer chart, or shapes on a chart."
    SOME_TEXT = "Docling skipped some of the text that the document shows."
    NUMBERING_STYLE = (
        "Some headings or clauses are numbered in digits, where Word uses other signs."
    )

    RECOVERY_NOT_UNDERSTOOD = _NO_RECOVERY + "the adapter does not understand Docling's JSON."
    RECOVERY_OVER_LIMIT = _NO_RECOVERY + "the result is past a limit of size."
    RECOVERY_TIMED_OUT = _NO_RECOVERY + "it took too long."
    RECOVERY_BUG = _NO_RECOVERY + "the adapter met an internal error."


_WHY_EMPTY = {Lack.UNREADABLE_PAGES, Lack.PAGES_LEFT, Lack.UNSEEN_TEXT, Lack.PAGE_PICTURES}


@dataclass(frozen=True)
class Notice:
    lack: Lack
    pages: tuple[int, ...] = ()  # ascending
    error_type: str = ""  # of the bug that is behind it, for the log

    @property
    def sentence(self) -> str:
        return self.lack.value.format(count=len(self.pages), pages=_as_ranges(self.pages))


def without_repeats(notices: Iterable[Notice]) -> list[Notice]:
    """A page is called empty only if no other notice says why it is."""
    notices = list(dict.fromkeys(notices))
    explained = {page for each in notices if each.lack in _WHY_EMPTY for page in each.pages}
    kept = []
    for notice in notices:
        if notice.lack is not Lack.EMPTY_PAGES:
            kept.append(notice)
        elif pages := tuple(page for page in notice.pages if page not in explained):
            kept.append(replace(notice, pages=pages))
    return kept


def _as_ranges(pages: tuple[int, ...]) -> str:
    ranges = []
    for _, run in groupby(enumerate(pages), key=lambda each: each[1] - each[0]):
        first, *rest = (page for _, page in run)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    return ", ".join(ranges[:MOST_RANGES]) + (" and more" if ranges[MOST_RANGES:] else "")
