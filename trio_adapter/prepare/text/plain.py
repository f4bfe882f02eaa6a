"""Hands text to Docling so that it arrives verbatim.

Docling reads a `.txt` as Markdown, or as a table if it has commas, and each of its other readers
alters something. Only its own JSON passes through untouched.
"""

import json

from trio_adapter.prepare.draft import Draft


def as_plain_text(draft: Draft, text: str) -> None:
    # LightRAG cuts its chunks by lines and tokens, so one item serves as well as many.
    item = {
        "self_ref": "#/texts/0",
        "parent": {"$ref": "#/body"},
        "label": "text",
        "orig": "",
        "text": text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", ""),
    }
    document = {
        "schema_name": "DoclingDocument",
        "version": "1.0.0",  # which every Docling reads
        "name": "text",
        "body": {"self_ref": "#/body", "children": [{"$ref": item["self_ref"]}]},
        "texts": [item],
    }
    draft.suffix, draft.content = "json", json.dumps(document, ensure_ascii=False).encode()
