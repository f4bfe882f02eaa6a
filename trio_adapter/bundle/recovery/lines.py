"""An inline group is one line in pieces. LightRAG reads only its texts, with a space after each."""

import re
from collections.abc import Iterable

from trio_adapter.bundle.recovery.document import Document, Json, Node, Place, link

# A cut through a word or a number is marked \0, with up to two characters on either side.
_CUT_WORD = re.compile(r"\w\0\w|\d[.,]\0\d|\d\0[.,]\d|\w['\u2019-]\0\w|\w\0['\u2019-]\w")


def join(document: Document, pieces: Iterable[Node]) -> str:
    texts = []
    for piece in pieces:
        text = piece.item["text"] or piece.item["orig"]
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


def _mend_cut_words(document: Document, pieces: Iterable[Node]) -> None:
    """Where formatting changes within a word, the first piece takes the text of the others."""
    run: list[Node] = []
    ending = ""
    for piece in pieces:
        text = piece.item.get("text") if _can_be_joined(document, piece) else None
        if text == "":
            continue
        if not (
            text and run and _CUT_WORD.search(f"{ending}\0{text[:2]}") and _continues(run, piece)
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
    # A raised number is a footnote's mark or an exponent, and no part of the word before it.
    is_raised = (piece.item.get("formatting") or {}).get("script") == "super"
    return not (is_raised and text[:1].isdigit())


def _continues(run: list[Node], piece: Node) -> bool:
    """Pieces that touch for any other reason than formatting, as a menu's links do, are apart."""
    first = run[0].item
    is_restyled = len(run) > 1 or _style(first) != _style(piece.item)
    return is_restyled and first.get("hyperlink") == piece.item.get("hyperlink")


def _style(item: Json) -> Json:
    formatting = item.get("formatting") or {}
    return {key: value for key, value in formatting.items() if value not in (False, "baseline")}


def _merge(document: Document, run: list[Node]) -> None:
    if len(run) > 1:
        text = "".join(piece.item["text"] for piece in run)
        document.update(run[0], text=text, orig=text)
        for piece in run[1:]:
            document.hide(piece)
