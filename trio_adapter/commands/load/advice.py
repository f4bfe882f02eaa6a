"""What to do about a reason. Some reasons are LightRAG's own words, so all are known by words."""

import re

AGAIN = "Then load again."
REPLACE = "load it with --replace"

# The first pattern that is found in the reason wins.
ADVICE = {
    r"has no documents": "Name another folder.",
    # The file is indexed.
    r"that are hidden were": f"If they belong in the index, unhide them and {REPLACE}.",
    r"were left unread": "Raise that, delete the document in LightRAG, and load again.",
    r"unreadable, and need": "With such a Docling, delete the document in LightRAG and load again.",
    r"were read by OCR": "Check a figure against the scan before you rely on it.",
    r"Its attachments": "Load those too.",
    r"of its pages gave no|left out|skipped|numbered in digits|not prepared|not recovered": (
        f"If that matters, save the file anew or in another format, and {REPLACE}."
    ),
    r"warnings could not": "Check --adapter, or run doctor on the file to see them.",
    r"without the adapter": "Give LightRAG the lines of lightrag-env, or save the file as DOCX.",
    # Something else is indexed under its name.
    r"The file has changed": "Load with --replace to index the new one.",
    r"another file under": "Load from a folder further up, or name this file with --replace.",
    r"no record of what": "If the file has changed since, name it with --replace.",
    # It did not get in.
    r"though the adapter": "Use LightRAG 1.5.7 with the lines of lightrag-env, or save it as PDF.",
    r"not take the file's type": "Save it as PDF or DOCX, or move it out of the folder.",
    r"File too large|HTTP 413|DOCLING_MAX_FILE_SIZE": (
        "Split it, or raise DOCLING_MAX_FILE_SIZE and LightRAG's MAX_UPLOAD_SIZE."
    ),
    r"is empty|no regular file": "Move it out of the folder.",
    r"cannot be read": f"Make it readable. {AGAIN}",
    r"input folder": f"Remove that file from LightRAG's INPUT_DIR. {AGAIN}",
    r"copy of a document": "Load both in one run, or delete the other in LightRAG.",
    r"has not finished|changed while|storage already contains": "Load again.",
    # It failed.
    r"connection attempts failed|Server disconnected|Name or service not known": (
        f"Check that the adapter runs at LightRAG's DOCLING_ENDPOINT. {AGAIN}"
    ),
    r"\. (Save|Split|Print|Raise|Send|Submit|See|If) |It needs|needs a full": AGAIN,
    r"Docling|adapter|conversion|result": f"Run doctor on the file. {AGAIN}",
}


def advice_on(reason: str) -> str:
    found = (advice for pattern, advice in ADVICE.items() if re.search(pattern, reason))
    return next(found, f"See LightRAG's log. {AGAIN}")
