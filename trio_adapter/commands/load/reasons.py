"""Everything that the table can say of a file, each with what to do about it."""

import re
from typing import NamedTuple

from trio_adapter.causes.notices import Lack


class Reason(NamedTuple):
    text: str
    advice: str


class Refused(Exception):
    """A file did not get into LightRAG."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


AGAIN = "Then load again."

EMPTY = Reason("The file is empty.", "Move it out of the folder.")
NO_FILE = Reason("That is no regular file.", "Move it out of the folder.")
CHANGING = Reason("The file changed while it was being sent.", "Load again.")
UNKNOWN_TYPE = Reason(
    "LightRAG does not take the file's type.",
    "Save it as PDF or DOCX, or move it out of the folder.",
)
UNROUTED_TYPE = Reason(
    "This LightRAG does not take the file's type, though the adapter reads it.",
    "Use LightRAG 1.5.7 with the lines of lightrag-env, or save it as PDF.",
)
LEFTOVER = Reason(
    "LightRAG's input folder has a file of this name, but no document.",
    f"Remove that file from LightRAG's INPUT_DIR. {AGAIN}",
)
NOT_DELETED = Reason(
    "LightRAG did not delete the earlier document of this name.", f"See its log. {AGAIN}"
)
FALSE_COPY = Reason(
    "LightRAG took it for a copy of a document that is not indexed.",
    "Load both in one run, or delete the other in LightRAG.",
)
MISSING = Reason("LightRAG took the file, but does not list it.", "Load again.")
UNFINISHED = Reason("LightRAG has not finished it.", "Load again.")
CHANGED = Reason(
    "The file has changed, and LightRAG has its earlier version.",
    "Load with --replace to index the new one.",
)
UNRECORDED = Reason(
    "LightRAG has this name, but there is no record of what was sent.",
    "If the file has changed since, name it with --replace.",
)
WARNINGS_UNKNOWN = Reason(
    "Its warnings could not be learned from the adapter.",
    "Check --adapter, or run doctor on the file to see them.",
)
READ_BY_LIGHTRAG = Reason(
    "LightRAG read the file without the adapter, so it may lack tables and headings.",
    "Give LightRAG the lines of lightrag-env, or save the file as DOCX.",
)

_UNHIDE = "If they belong in the index, unhide them and load it with --replace."
_PARSE_ANEW = "delete the document in LightRAG, with its file, and load again."
_SAVE_ANEW = "If that matters, save the file anew or in another format, and load it with --replace."
_ADVICE_ON_WARNINGS = {
    Lack.HIDDEN_CELLS: _UNHIDE,
    Lack.HIDDEN_SHEETS: _UNHIDE,
    Lack.READ_BY_OCR: "Check a figure against the scan before you rely on it.",
    Lack.EMPTY_PAGES: "If they are not blank, run doctor on the file.",
    Lack.UNREADABLE_PAGES: f"Once a Docling can read them, {_PARSE_ANEW}",
    Lack.PAGES_LEFT: f"Raise that, {_PARSE_ANEW}",
    Lack.ATTACHMENTS: AGAIN,
}
# These are words of LightRAG's, or of the adapter's in LightRAG's message. The first found wins.
_ADVICE_ON_MESSAGES = {
    r"File too large|HTTP 413|DOCLING_MAX_FILE_SIZE": (
        "Split it, or raise DOCLING_MAX_FILE_SIZE and LightRAG's MAX_UPLOAD_SIZE."
    ),
    r"connection attempts failed|Server disconnected|Name or service not known": (
        f"Check that the adapter runs at LightRAG's DOCLING_ENDPOINT. {AGAIN}"
    ),
    r"\. (Save|Split|Print|Raise|Send|Submit|See|If) ": AGAIN,  # it says what to do itself
}
# How LightRAG quotes the adapter, when a job has failed and when a submit was refused.
_QUOTED_CAUSE = re.compile(r'ended in failure: (.+?); payload=|Docling .*"detail": ?"(.+?)"')


def unreadable(error: OSError) -> Reason:
    return Reason(f"The file cannot be read: {error.strerror}.", f"Make it readable. {AGAIN}")


def bad_folder(cause: str) -> Reason:
    return Reason(cause, "Check its path and its permissions.")


def taken_by(path: str) -> Reason:
    return Reason(
        f"LightRAG has another file under this name, from {path}.",
        "Load from a folder further up, or name this file with --replace.",
    )


def of_warnings(sentences: list[str]) -> Reason:
    advice = dict.fromkeys(_advice_on_warning(sentence) for sentence in sentences)
    return Reason(" ".join(sentences), " ".join(advice))


def of_message(message: str) -> Reason:
    """For LightRAG's answer to an upload, or the error of a document."""
    if quoted := _QUOTED_CAUSE.search(message):
        text, otherwise = quoted[1] or quoted[2], f"Run doctor on the file. {AGAIN}"
    else:
        text, otherwise = " ".join(message.split()), f"See LightRAG's log. {AGAIN}"
    found = (advice for words, advice in _ADVICE_ON_MESSAGES.items() if re.search(words, text))
    return Reason(text or "LightRAG gives no reason.", next(found, otherwise))


def _advice_on_warning(sentence: str) -> str:
    for lack, advice in _ADVICE_ON_WARNINGS.items():
        if all(words in sentence for words in re.split(r"\{\w+\}", lack.value)):
            return advice
    return _SAVE_ANEW
