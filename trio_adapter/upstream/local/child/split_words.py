"""Mends words that a change of formatting has cut into pieces.

Docling gives "12,500" with a bold "2" as three pieces of an inline group, and LightRAG puts a space
between any two pieces. That holds for Word, HTML, Markdown and more, so it is mended in the result.
"""

import re

from docling_core.types.doc import (
    DoclingDocument,
    Formatting,
    FormulaItem,
    InlineGroup,
    Script,
    TextItem,
)


def join_split_words(document: DoclingDocument) -> None:
    """Move the rest of each such word to the piece in which the word begins."""
    for group in document.groups:
        if isinstance(group, InlineGroup):
            _join([child.resolve(document) for child in group.children])


def _join(pieces: list[object]) -> None:
    before = None
    for piece in pieces:
        if not isinstance(piece, TextItem) or isinstance(piece, FormulaItem):
            before = None
            continue
        if before and not before.text[-1].isspace() and _manner(before) == _manner(piece):
            _move_rest_of_word(piece, before)
        if piece.text:
            before = piece


def _move_rest_of_word(piece: TextItem, before: TextItem) -> None:
    if rest := re.match(r"\S+", piece.text):
        # Where the earlier formatting resumes, the whole piece can go.
        looks = [(each.label, each.formatting, each.hyperlink) for each in (before, piece)]
        moved = piece.text if looks[0] == looks[1] else rest[0]
        before.text = before.orig = before.text + moved
        piece.text = piece.orig = piece.text.removeprefix(moved)


def _manner(piece: TextItem) -> tuple[object, ...]:
    """Pieces that differ in this stay apart: 10² is not 102, nor is a struck-out 10 before a 2."""
    formatting = piece.formatting or Formatting()
    return piece.content_layer, formatting.script is Script.SUPER, formatting.strikethrough
