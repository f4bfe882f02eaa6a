"""The text of a cell that holds items of its own. LightRAG reads the text and never the items."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from trio_adapter.bundle.long_json.values import Stretch
from trio_adapter.bundle.recovery.document import Document, Json, Node

_WORD = re.compile(r"\w+")


class _Phrase(NamedTuple):
    text: str
    leaves: bool


def new_text(
    document: Document, text: str | Stretch, parts: list[Node], leaving: set[str]
) -> str | Stretch:
    """With the words of every part that stays in the cell, and of none that leaves it.

    Docling's backends differ: Word's leaves an inner table out of the text, and HTML's runs it in.
    """
    if isinstance(text, Stretch):
        return text
    in_cell = {part.ref for part in parts}
    phrases = [
        _Phrase(each, part.ref in leaving)
        for part in parts
        for each in _texts_of(document, part, in_cell, longest=len(text))
        if isinstance(each, str) and (part.kind == "texts" or part.ref in leaving)
    ]
    return _with_staying(_without_leaving(text, phrases) if leaving else text, phrases)


def _texts_of(
    document: Document, part: Node, in_cell: set[str], longest: int
) -> Iterator[str | Stretch]:
    if part.kind == "texts":
        yield part.text
        return
    yield from (each.text for each in document.linked(part, "captions") if each.ref not in in_cell)
    if part.kind == "tables":
        yield _run_together(part, longest)


def _with_staying(text: str, phrases: list[_Phrase]) -> str:
    words, letters = set(_WORD.findall(text)), "".join(_WORD.findall(text))
    additions: list[str] = []
    for phrase in phrases:
        wanted = [] if phrase.leaves else _WORD.findall(phrase.text)
        # Formatting can cut a word into pieces, so a part of a word counts as present.
        absent = [word for word in wanted if word not in words and word not in letters]
        additions += [phrase.text.strip()] if 2 * len(absent) > len(wanted) else absent
    return " ".join([text, *additions]).strip() if additions else text


def _without_leaving(text: str, phrases: list[_Phrase]) -> str:
    """White space is not compared, since the backends join texts with and without it."""
    dense = _dense(text)
    positions = [position for position, mark in enumerate(text) if not mark.isspace()]
    # Only what the staying phrases cannot account for may be cut.
    surplus = len(dense) - sum(len(_dense(each.text)) for each in phrases if not each.leaves)
    kept, kept_from, searched = [], 0, 0
    for phrase in phrases:
        wanted = _dense(phrase.text)
        if not wanted or (phrase.leaves and len(wanted) > surplus):
            continue
        if (found := dense.find(wanted, searched)) < 0:
            continue
        searched = found + len(wanted)
        if phrase.leaves:
            surplus -= len(wanted)
            kept.append(text[kept_from : positions[found]])
            kept_from = positions[searched - 1] + 1
    return " ".join(filter(None, map(str.strip, [*kept, text[kept_from:]]))) if kept else text


def _dense(text: str) -> str:
    return "".join(text.split())


def _run_together(table: Node, longest: int) -> str:
    """Its cells' text as an outer cell would have it, or nothing if that is over `longest`."""
    texts, length = [], 0
    for cell in table.item["data"].get("table_cells") or []:
        if not isinstance(cell["text"], str):
            return ""
        texts.append(_dense(cell["text"]))
        if (length := length + len(texts[-1])) > longest:
            return ""
    return "".join(texts)


def update(document: Document, table: Node, index: int, cell: Json, **members: Any) -> None:
    """Changes a cell, and its copies in the grid."""
    data, spot = table.item["data"], document.spot(table).member("data")
    document.edits.update(spot.member("table_cells").element(data["table_cells"], index), **members)
    grid = data.get("grid") or []
    for row in range(len(grid))[cell["start_row_offset_idx"] : cell["end_row_offset_idx"]]:
        copies, row_spot = grid[row], spot.member("grid").element(grid, row)
        for column in range(len(copies))[cell["start_col_offset_idx"] : cell["end_col_offset_idx"]]:
            document.edits.update(row_spot.element(copies, column), **members)
