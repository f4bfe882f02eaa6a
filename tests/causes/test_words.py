"""The cause of a failure, from what a Docling says."""

import json

import pytest

from trio_adapter.causes import errors
from trio_adapter.causes.words import failure_in

FAILED = "Conversion failed for: {0} with status: failure. Errors: "
WORDS = {
    "Cannot find an appropriate cached snapshot folder for the revision.": errors.ModelMissing,
    "EasyOCR is not installed. Please install it to use this OCR engine.": errors.ModelMissing,
    FAILED + "File format not allowed: {0}": errors.UnsupportedType,
    "LibreOffice is required to convert a .rtf file to .docx. Install it.": errors.UnsupportedType,
    FAILED + "The document is neither UTF-8 nor cp1252, and its encoding is not declared, so it"
    " cannot be decoded reliably. Set the `encoding` backend option.": errors.UnknownEncoding,
    "CUDA out of memory. Tried to allocate 20.00 MiB for {0}": errors.OutOfMemory,
    "MemoryError\nin {0}": errors.OutOfMemory,
    "Service capacity was exhausted while processing the task.": errors.OutOfMemory,
    "Task exceeded the allowed execution time.": errors.TimedOut,
    "Worker heartbeat expired: worker pod likely killed mid-job": errors.WorkerDied,
    "Task orphaned: RQ job expired while status was started.": errors.WorkerDied,
    # All that docling-serve 1.38 says of a document that Docling refuses.
    "Internal processing error.": errors.CouldNotConvert,
    FAILED + "MsWordDocumentBackend could not load document with hash d3": errors.CouldNotConvert,
    "Input document {0} is not valid.": errors.CouldNotConvert,
    "": errors.CouldNotConvert,
}
NAMES = [
    "a.pdf",
    "password.pdf",
    "Why my file is password-protected (v1.2).PDF",
    "Out of memory errors.docx",
    "MemoryError.md",
    "File format not allowed, and other messages.xlsx",
]


@pytest.mark.parametrize(("template", "cause"), WORDS.items())
def test_the_cause_is_read_whatever_the_file_is_called(template, cause):
    for name in NAMES:
        text = template.format(name)
        for words in (text, json.dumps({"error_message": text, "filename": name})):
            failure = failure_in(words)
            assert (type(failure), failure.detail) == (cause, words)
