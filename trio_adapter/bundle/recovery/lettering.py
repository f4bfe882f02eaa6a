"""Text that was read inside a figure becomes a paragraph after it.

It may be the numbers along an axis, or a whole scanned page that Docling took for a picture.
"""

from collections.abc import Iterator
from itertools import islice

from trio_adapter.bundle.recovery import checkboxes
from trio_adapter.bundle.recovery.document import NOTES, RUNNING, Document, Node, Place

_MOST_PIECES = 2_000  # of one paragraph, which are all in memory at once


def is_lettering(child: Node, picture: Node) -> bool:
    if child.kind not in {"texts", "groups"} or child.label in {*NOTES.values(), *RUNNING}:
        return False
    return child.ref not in picture.note_refs


def _text_of(piece: Node) -> str:
    number = piece.item.get("marker", "") if piece.item.get("enumerated") else ""
    return f"{number} {checkboxes.sign_for(piece)}{piece.text}".strip()


class Lettering:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._written: set[int] = set()  # a hash of each paragraph, with its figure's box

    def write_after(self, picture: Node, pieces: Iterator[Node], place: Place) -> None:
        prov = picture.item.get("prov") or []
        short = (piece for piece in pieces if isinstance(piece.text, str))
        while some := list(islice(short, _MOST_PIECES)):
            if not (text := " ".join(filter(None, map(_text_of, some)))):
                continue
            for piece in some:
                self._document.hide(piece)
            if not self._is_a_logo_again(picture, text):
                self._document.add("texts", place, label="text", prov=prov, orig=text, text=text)

    def _is_a_logo_again(self, picture: Node, text: str) -> bool:
        """The same words in the same place, on another page."""
        boxes = [each["bbox"] for each in picture.item.get("prov") or []]
        corners = tuple(round(box[side], -1) for box in boxes for side in "ltrb")
        is_known = (key := hash((text, corners))) in self._written
        self._written.add(key)
        return is_known and any(corners)
