"""Reads what LightRAG stored in a trial, and scores each file type."""

import json
from typing import NamedTuple

from benchmarks.indexing import long


class Share(NamedTuple):
    found: int
    of: int

    def __str__(self):
        return f"{self.found}/{self.of}"


class Score(NamedTuple):
    facts: Share | str = ""
    missing: str = ""
    paragraphs_with_heading: Share | str = ""
    whole_paragraphs: Share | str = ""
    whole_sentences: Share | str = ""
    rows_with_header: Share | str = ""
    rows_on_a_line: Share | str = ""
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
    text = " ".join(word for text, _ in _chunks(store, name) for word in text.split())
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
    if kind == "pdf":
        lines = {
            " ".join(line.split()) for _, chunk in chunks for line in chunk["content"].splitlines()
        }
        cells["rows_on_a_line"] = _share(" ".join(row) in lines for row in long.ROWS)
        words = "\n".join(" ".join(text.split()) for text, _ in chunks)
        paragraphs = (each for section in long.SECTIONS.values() for each in section)
        sentences = (each for paragraph in paragraphs for each in paragraph.split(". "))
        cells["whole_sentences"] = _share(sentence in words for sentence in sentences)
    return cells


def _share(results):
    results = list(results)
    return Share(sum(results), len(results))
