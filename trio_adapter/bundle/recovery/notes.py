"""Captions and footnotes. LightRAG indexes a picture's with it, but a table's reach no chunk."""

from trio_adapter.bundle.recovery.document import NOTES, Document, Node, link
from trio_adapter.bundle.recovery.visibility import Visibility


def leave_hidden(document: Document, owner: Node) -> None:
    """The footnotes of a hidden table or picture may stand among all others, at the end."""
    for key in NOTES:
        for note in document.linked(owner, key):
            if note.layer == "furniture":
                document.reach(note)


def take_from_table(document: Document, table: Node) -> None:
    """LightRAG would pass over every note that the table lists, wherever that note stands."""
    if table.note_refs:
        document.update(table, captions=[], footnotes=[])


def leave_to_picture(document: Document, visibility: Visibility, picture: Node) -> None:
    """Marks as reached the notes that LightRAG gets from the picture, and unlinks the others.

    It gets only a note's own text.
    """

    def is_lost(note: Node) -> bool:
        parts = document.children(note) if note.kind == "texts" else [note]
        return any(map(visibility.has_content, parts))

    for key, label in NOTES.items():
        linked = document.linked(picture, key)
        kept = [note for note in linked if not is_lost(note)]
        if len(kept) < len(linked):
            document.update(picture, **{key: [link(note.ref) for note in kept]})
        if not any(note.text and visibility.is_visible(note) for note in kept):
            kept = [c for c in document.children(picture) if c.label == label and not is_lost(c)]
        for note in kept:
            if visibility.has_content(note):
                document.reach(note)
                document.show(note)
