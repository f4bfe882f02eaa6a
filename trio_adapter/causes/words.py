"""Reads the cause of a failed conversion out of Docling's own words."""

import re

from trio_adapter.causes import errors

# What Docling, its libraries and docling-serve say. tests/causes/test_words.py has whole answers.
_PHRASES: dict[type[errors.Failure], list[str]] = {
    errors.UnsupportedType: [
        "file format not allowed",
        "has no recognizable format",
        "does not match any allowed format",
        r"LibreOffice is required to convert a \.\w+ file to \.\w+",
        "package is required to process",
    ],
    errors.UnknownEncoding: [
        "its encoding is not declared",
        "reads as damaged UTF-8",
        "could not decode the document with",
    ],
    errors.ModelMissing: [
        "cached snapshot folder",
        "LocalEntryNotFoundError",
        "artifacts not found or incomplete",
        r"is not installed\. Please install",
    ],
    errors.OutOfMemory: [
        r"MemoryError\b",
        "std::bad_alloc",
        "out of memory",
        "cannot allocate memory",
        "service capacity was exhausted",
    ],
    errors.WorkerDied: ["worker heartbeat expired", "task orphaned"],
    errors.TimedOut: ["task exceeded the allowed execution time"],
}
# Docling quotes the file's name. Words that run on into a suffix are a part of that name, as in
# "Out of memory errors.docx", and say nothing of the cause.
_NOT_IN_A_NAME = r'(?!(?:(?!\. |\\n)[^":\n]){0,255}\.[a-z]\w)'


def failure_in(words: str) -> errors.Failure:
    """`words` is what a Docling said about a failed document: an error's text, or a JSON answer."""
    for cause, phrases in _PHRASES.items():
        if re.search(f"(?:{'|'.join(phrases)}){_NOT_IN_A_NAME}", words, re.IGNORECASE):
            return cause(detail=words)
    return errors.CouldNotConvert(detail=words)
