"""Reads what LightRAG stored in a trial, and scores each file type."""

import json
from typing import NamedTuple

from benchmarks.indexing import long


class Score(NamedTuple):
    facts: str = ""
    missing: str = ""
    paragraphs_with_heading: str = ""
    whole_paragraphs: str = ""
    rows_with_header: str = ""
    tokens: str = ""


def score(store, kind, facts):
    """`store` is LightRAG's folder for the trial, and `facts` is None if the type has none."""
    cells = {}
    if facts is not None:
        cells |= _score_facts(store, f"facts.{kind}", facts)
    if kind in long.MAKERS:
        if cause := _failure(store, f"long.{kind}"):
            raise SystemExit(f"{store.name}, long.{kind}: {cause}")
        cells |= _score_cuts(_chunks(store, f"long.{kind}"), kind)
    return Score(**cells)


def _records(store, table, name):
    file = store / store.name / f"kv_store_{table}.json"
    records = json.loads(file.read_text()).values() if file.exists() else []
    return [record for record in records if record["file_path"] == name]


def _failure(store, name):
    (document,) = _records(store, "doc_status", name)
    return document["status"] != "processed" and (document.get("error_msg") or document["status"])


def _chunks(store, name):
    """As the model sees them in answering: the text, and the headings above the chunk's own."""
    return [
        (" ".join([*chunk.get("heading", {}).get("parent_headings", []), chunk["content"]]), chunk)
        for chunk in _records(store, "text_chunks", name)
    ]


def _score_facts(store, name, facts):
    text = "\n".join(text for text, _ in _chunks(store, name))
    found = {place: word in text for place, word in facts.items()}
    if "scan" not in name:
        found["picture"] = "<drawing" in text and any(store.rglob(f"{name}.parsed/*.assets/*"))
    missing = ", ".join(place for place, is_found in found.items() if not is_found)
    if cause := _failure(store, name):
        missing = "fails, and names OCR" if "OCR" in cause else "fails"
    if "window.unwanted" in text:
        missing += " (and its markup and scripts are)"
    return {"facts": _share(found.values()), "missing": missing}


def _score_cuts(chunks, kind):
    def together(*words):
        return any(all(word in text for word in words) for text, _ in chunks)

    cells = {"tokens": f"{sum(chunk['tokens'] for _, chunk in chunks):,} in {len(chunks)}"}
    if kind != "xlsx":
        ends = [
            (heading, paragraph.split()[0], paragraph.split()[-1])
            for heading, paragraphs in long.SECTIONS.items()
            for paragraph in paragraphs
        ]
        cells["paragraphs_with_heading"] = _share(together(head, last) for head, _, last in ends)
        cells["whole_paragraphs"] = _share(together(first, last) for _, first, last in ends)
    if kind in long.WITH_TABLE:
        cells["rows_with_header"] = _share(together(*long.HEADER, row[0]) for row in long.ROWS)
    return cells


def _share(results):
    results = list(results)
    return f"{sum(results)}/{len(results)}"
