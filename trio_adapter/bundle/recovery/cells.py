"""The text of a cell that holds items of its own. LightRAG reads the text and never the items.

Each item's words are looked up in that text, which can then be told where it is raised, where it
runs two paragraphs together, what it has of an inner table, and what it lacks.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import Any

from trio_adapter.bundle.long_json.values import Stretch
from trio_adapter.bundle.recovery import checkboxes, lines
from trio_adapter.bundle.recovery.document import Document, Json, Node, tag_of
from trio_adapter.bundle.recovery.spacing import Spacing

_WORD = re.compile(r"\w+")
_TAG = re.compile(r"</?su[pb]>")
_TAG_OR_MARK = re.compile(rf"{_TAG.pattern}|(\S)")
_MOST_SCANS = 64  # of one cell's whole text


@dataclass(slots=True)
class _Phrase:
    part: Node
    text: str
    dense: str  # without tags and white space, in which Docling's readers differ
    leaves: bool
    start: int = -1  # in the cell's dense text, if it is there


class _Haystack:
    """Its searches together take linear time: once they have had their share, they find nothing."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._allowance = _MOST_SCANS * len(text)

    def find(self, wanted: str, start: int = 0) -> int:
        found = self._text.find(wanted, start) if self._allowance > 0 else -1
        self._allowance -= (found if found >= 0 else len(self._text)) - start
        return found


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
        _Phrase(part, each, dense, part.ref in leaving)
        for part in parts
        if part.kind == "texts" or part.ref in leaving
        for each in _texts_of(document, part, in_cell, longest=len(text))
        if isinstance(each, str) and (dense := _dense(each))
    ]
    _locate(phrases, _dense(text))
    has_signs = checkboxes.has_a_sign(text)
    text = _respelled(document, text, [each for each in phrases if each.start >= 0], has_signs)
    unlabelled = "".join(checkboxes.sign_for(part) for part in parts if not part.text)
    if unlabelled and not has_signs:
        text = (unlabelled + text).strip()
    if unfound := {each.part.ref for each in phrases if each.start < 0 and not each.leaves}:
        staying = [part for part in parts if part.kind == "texts" and part.ref not in leaving]
        return _with_missing(document, text, staying, unfound)
    return text


def _texts_of(
    document: Document, part: Node, in_cell: set[str], longest: int
) -> Iterator[str | Stretch]:
    if part.kind == "texts":
        yield part.text
        return
    yield from (each.text for each in document.linked(part, "captions") if each.ref not in in_cell)
    if part.kind == "tables":
        yield _run_together(part, longest)


def _locate(phrases: list[_Phrase], dense: str) -> None:
    # Only what the staying phrases cannot account for may be cut.
    surplus = len(dense) - sum(len(each.dense) for each in phrases if not each.leaves)
    haystack, searched = _Haystack(dense), 0
    for phrase, following in zip_longest(phrases, phrases[1:]):
        if phrase.leaves and len(phrase.dense) > surplus:
            continue
        if dense.startswith(phrase.dense, searched):
            phrase.start = searched
        elif not (following and dense.startswith(following.dense, searched)):
            phrase.start = haystack.find(phrase.dense, searched)
        if phrase.start >= 0:
            searched = phrase.start + len(phrase.dense)
            surplus -= len(phrase.dense) * phrase.leaves


def _respelled(document: Document, text: str, found: list[_Phrase], has_signs: bool) -> str:
    """With tags round what is raised or lowered, and cut where a space belongs or a part leaves."""
    positions = [each.start() for each in _TAG_OR_MARK.finditer(text) if each[1]]
    has_tags = bool(_TAG.search(text))
    stretches: list[list[str]] = [[]]
    spacing, done, line = Spacing(), 0, ""
    for phrase in found:
        start, end = positions[phrase.start], positions[phrase.start + len(phrase.dense) - 1] + 1
        if (closing := _TAG.match(text, end)) and phrase.text.rstrip().endswith(closing[0]):
            end = closing.end()
        gap, words = text[done:start], text[start:end]
        stretches[-1].append(gap)
        if gap:
            spacing.part()
        # Markdown loses a cell's `<br>` on its way to HTML, so there the text proves nothing.
        did_touch = _line_of(phrase.part) == line and not document.is_markdown_read_as_html
        is_apart = not spacing.continues(phrase.part, words, did_touch)
        if phrase.leaves or (is_apart and done and not gap):
            stretches.append([])
        if not phrase.leaves:
            # After words that no part accounts for, the match may be a chance one.
            tag = "" if has_tags or _dense(gap) else tag_of(phrase.part.item)
            stretches[-1].append("" if has_signs else checkboxes.sign_for(phrase.part))
            stretches[-1].append(f"<{tag}>{words}</{tag}>" if tag else words)
        done, line = end, _line_of(phrase.part)
    stretches[-1].append(text[done:])
    texts = list(map("".join, stretches))
    return " ".join(filter(None, map(str.strip, texts))) if texts[1:] else texts[0]


def _with_missing(document: Document, text: str, parts: list[Node], unfound: set[str]) -> str:
    """A line that the text mostly lacks is added whole, and of any other the words it lacks."""
    present = _words_of(text)
    words, letters = set(present), _Haystack("".join(present))
    additions: list[str] = []
    # Word's reader leaves the formulas out of a line that it otherwise has.
    for _, group in groupby(parts, lambda part: (_line_of(part), part.label == "formula")):
        pieces = [part for part in group if not isinstance(part.text, Stretch)]
        if unfound.isdisjoint(piece.ref for piece in pieces):
            continue
        wanted = _words_of(line := lines.join(document, pieces))
        # Formatting can cut a word into pieces, so a part of a word counts as present.
        absent = [word for word in wanted if word not in words and letters.find(word) < 0]
        additions += [line] if 2 * len(absent) > len(wanted) else absent
    return " ".join([text, *additions]).strip() if additions else text


def _line_of(part: Node) -> str:
    return part.parent.ref if part.parent and part.parent.label == "inline" else part.ref


def _words_of(text: str) -> list[str]:
    return _WORD.findall(_TAG.sub(" ", text))


def _dense(text: str) -> str:
    return "".join(_TAG.sub("", text).split())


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
