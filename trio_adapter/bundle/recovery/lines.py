"""An inline group is one line in pieces. LightRAG reads only its texts, with a space after each."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from trio_adapter.bundle.long_json.source import OverLimit
from trio_adapter.bundle.recovery import checkboxes
from trio_adapter.bundle.recovery.document import Document, Node, Place, link, tag_of
from trio_adapter.bundle.recovery.spacing import Spacing, is_struck

# Docling's other readers can put two lines or paragraphs into one group with nothing between them.
_PIECES_TOUCH = {
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "text/asciidoc",
}


def join(document: Document, pieces: list[Node]) -> str:
    if not all(map(_is_short, pieces)):
        raise OverLimit
    if document.pieces_carry_spaces:
        texts = [text for _, text in _runs(document, pieces)]
    else:
        texts = list(map(_text_of, pieces))
    return " ".join(" ".join(texts).split())


def finish(document: Document, pieces: list[Node], new_place: Place | None) -> None:
    """With a place, the pieces leave their group for a new one there."""
    for piece in pieces:
        checkboxes.write_out(document, piece)
    if pieces and new_place:
        for piece in pieces:
            document.hand_over(piece, document.next_ref("groups"))
        children = [link(piece.ref) for piece in pieces]
        document.add("groups", new_place, name="group", label="inline", children=children)
    if document.pieces_carry_spaces:
        # A formula stays a piece of its own, since LightRAG knows it by its label.
        for can_merge, neighbours in groupby(
            pieces, lambda p: p.label != "formula" and _is_short(p)
        ):
            for run, text in _runs(document, neighbours) if can_merge else []:
                _merge(document, run, text)


def _runs(document: Document, pieces: Iterable[Node]) -> Iterator[tuple[list[Node], str]]:
    """The pieces between which no space belongs, and their text."""
    spacing, did_touch = Spacing(), document.mimetype in _PIECES_TOUCH
    run: list[Node] = []
    texts: list[str] = []
    for piece in pieces:
        if not (text := _text_of(piece)):
            continue
        if not spacing.continues(piece, text, did_touch) and run:
            yield run, "".join(texts)
            run, texts = [], []
        if (tag := tag_of(piece.item)) and (words := text.strip()):
            is_alike = did_touch and run and is_struck(run[-1]) == is_struck(piece)
            if is_alike and texts[-1].endswith(f"</{tag}>"):
                texts[-1], opening = texts[-1].removesuffix(f"</{tag}>"), ""
            else:
                opening = f"<{tag}>"
            text = text.replace(words, f"{opening}{words}</{tag}>", 1)
        run.append(piece)
        texts.append(text)
    if run:
        yield run, "".join(texts)


def _merge(document: Document, run: list[Node], text: str) -> None:
    """The first piece takes the text of all."""
    first, *others = run
    if text == _text_of(first):
        return
    if is_struck(first) != is_struck(run[-1]):
        text += " "  # Its formatting no longer tells whether the next piece continues it.
    document.update(first, text=text, orig=text)
    if tag_of(first.item):
        document.edits.update(document.spot(first).member("formatting"), script="baseline")
    for piece in others:
        document.hide(piece)


def _is_short(piece: Node) -> bool:
    return isinstance(piece.item["text"] or piece.item["orig"], str)


def _text_of(piece: Node) -> str:
    text = checkboxes.sign_for(piece) + str(piece.item["text"] or piece.item["orig"])
    return f"${text}$" if text and piece.label == "formula" else text
