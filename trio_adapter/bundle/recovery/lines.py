"""An inline group is one line in pieces. LightRAG reads only its texts, with a space after each."""

import re
from collections.abc import Iterable
from itertools import zip_longest

from trio_adapter.bundle.recovery.document import Document, Json, Node, Place, link

# A cut through a word or a number is marked \0, with up to two characters on either side.
_CUT_WORD = re.compile(r"\w\0\w|\d[.,]\0\d|\d\0[.,]\d|\w['\u2019-]\0\w|\w\0['\u2019-]\w")


def join(document: Document, pieces: Iterable[Node]) -> str:
    texts, before = [], None
    for piece in pieces:
        text = piece.item["text"] or piece.item["orig"]
        if before and (_is_raised_number(piece) or _is_struck(before) != _is_struck(piece)):
            texts.append(" ")
        before = piece
        texts += ["$" + text + "$" if text and piece.label == "formula" else text]
    return " ".join(("" if document.pieces_carry_spaces else " ").join(texts).split())


def finish(document: Document, pieces: list[Node], new_place: Place | None) -> None:
    """With a place, the pieces leave their group for a new one there."""
    if pieces and new_place:
        for piece in pieces:
            document.hand_over(piece, document.next_ref("groups"))
        children = [link(piece.ref) for piece in pieces]
        document.add("groups", new_place, name="group", label="inline", children=children)
    _mend_cut_words(document, pieces)


def _mend_cut_words(document: Document, pieces: list[Node]) -> None:
    """Where formatting changes within a word, the first piece takes the text of the others."""
    run: list[Node] = []
    ending = ""
    texts = [piece.item["text"] if _can_be_joined(document, piece) else None for piece in pieces]
    for piece, text, following in zip_longest(pieces, texts, texts[1:]):
        if text == "":
            continue
        # A piece may be no more than the comma of a number.
        beginning = text and (text[:2] + (following or "")[:1])[:2]
        if not (
            text and run and _CUT_WORD.search(f"{ending}\0{beginning}") and _continues(run, piece)
        ):
            _merge(document, run)
            run, ending = [], ""
        if text:
            run.append(piece)
            ending = (ending + text)[-2:]
    _merge(document, run)


def _can_be_joined(document: Document, piece: Node) -> bool:
    text = piece.item.get("text")
    if not document.pieces_carry_spaces or not isinstance(text, str) or piece.label == "formula":
        return False
    return not _is_raised_number(piece)


def _is_raised_number(piece: Node) -> bool:
    """It is a footnote's mark or an exponent, and no part of the word before it."""
    return _style(piece.item).get("script") == "super" and piece.item["text"][:1].isdigit()


def _is_struck(piece: Node) -> bool:
    """What replaces struck-out text does not continue it."""
    return "strikethrough" in _style(piece.item)


def _continues(run: list[Node], piece: Node) -> bool:
    """Pieces that touch for any other reason than formatting, as a menu's links do, are apart."""
    last = run[-1]
    if _is_struck(last) != _is_struck(piece):
        return False
    links = {last.item.get("hyperlink"), piece.item.get("hyperlink")}
    if len(links) > 1:  # a link may begin or end within a word
        return None in links and piece.item["text"][0].islower()
    return len(run) > 1 or _style(last.item) != _style(piece.item)


def _style(item: Json) -> Json:
    formatting = item.get("formatting") or {}
    return {key: value for key, value in formatting.items() if value not in (False, "baseline")}


def _merge(document: Document, run: list[Node]) -> None:
    if len(run) > 1:
        text = "".join(piece.item["text"] for piece in run)
        document.update(run[0], text=text, orig=text)
        for piece in run[1:]:
            document.hide(piece)
