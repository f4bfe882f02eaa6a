"""Captions and footnotes. LightRAG keeps them with their table or picture, and nowhere else."""

from trio_adapter.bundle.recovery.document import NOTES, Document, Node, link
from trio_adapter.bundle.recovery.visibility import Visibility


def leave_hidden(document: Document, owner: Node) -> None:
    """The footnotes of a hidden table or picture may stand among all others, at the end."""
    for key in NOTES:
        for note in document.linked(owner, key):
            if note.layer == "furniture":
                document.reach(note)


def leave_to_owner(
    document: Document, visibility: Visibility, owner: Node, is_indexed: bool
) -> None:
    """Marks as reached the notes that LightRAG gets from their owner, and unlinks the others.

    It gets only a note's own text, and none at all from an owner that it drops.
    """

    def is_lost(note: Node) -> bool:
        if is_indexed and note.kind == "texts":
            return any(map(visibility.has_content, document.children(note)))
        return visibility.has_content(note)

    for key, label in NOTES.items():
        linked = document.linked(owner, key)
        kept = [note for note in linked if not is_lost(note)]
        if len(kept) < len(linked):
            document.update(owner, **{key: [link(note.ref) for note in kept]})
        if not any(note.text and visibility.is_visible(note) for note in kept):
            kept = [c for c in document.children(owner) if c.label == label and not is_lost(c)]
        for note in kept:
            if visibility.has_content(note):
                document.reach(note)
                document.show(note)
