"""Removes what is deleted or hidden, some of which Docling would read."""

from lxml import etree

from trio_adapter.prepare.office.markup import Element, attribute, beside, find, name_of, remove
from trio_adapter.prepare.word.story import Story, join_to_the_next, runs_of


def accept_tracked_changes(story: Story) -> None:
    """Docling reads deleted rows, pictures and text boxes, and neither end of a move."""
    for origin in story.all("moveFrom"):
        origin.tag = beside(origin, "del")
    etree.strip_tags(story.root, beside(story.root, "moveTo"))
    # From the end, so that the text of many joined paragraphs is moved only once.
    for deletion in reversed(story.all("del", "cellDel")):
        holder = deletion.getparent()
        if name_of(holder) == "trPr":
            _remove_row(holder.getparent())
        elif name_of(holder) == "tcPr":
            remove(holder.getparent())
        elif name_of(holder) != "rPr":
            remove(deletion)
        elif name_of(holder.getparent()) == "pPr":  # the mark that ends a paragraph
            join_to_the_next(holder.getparent().getparent())


def _remove_row(row: Element) -> None:
    table = row.getparent()
    _hand_down_merges(row)
    remove(row)
    if name_of(table) == "tbl" and next(table.iter("{*}tr"), None) is None:
        remove(table)


def _hand_down_merges(row: Element) -> None:
    """A merged cell that begins in this row must not leave its rest to the cell above."""
    if (below := next(row.itersiblings("{*}tr"), None)) is None:
        return
    for cell, under in zip(row.iterfind("{*}tc"), below.iterfind("{*}tc"), strict=False):
        merge = find(under, "tcPr/vMerge")
        if merge is not None and attribute(find(cell, "tcPr/vMerge"), "val") == "restart":
            merge.set(beside(merge, "val"), "restart")


def drop_hidden_text(story: Story) -> None:
    """Docling reads a hidden run's pictures and text boxes."""
    if not story.styles.can_hide and not story.all("vanish"):
        return
    for paragraph in story.all("p"):
        for run in story.styles.hidden_among(runs_of(paragraph), paragraph):
            remove(run)


def drop_hidden_drawings(story: Story) -> None:
    for label in list(story.root.iter("{*}docPr")):
        if label.get("hidden") in {"1", "true"}:
            # With it goes the copy that is kept for older programs.
            for drawing in label.xpath("ancestor::*[parent::*[local-name() = 'r']][1]"):
                remove(drawing)
    for shape in list(story.root.iter("{urn:schemas-microsoft-com:vml}*")):
        if "visibility:hidden" in shape.get("style", ""):
            remove(shape)


def drop_unmarked_notes(notes: Story, body: Story) -> None:
    """Docling reads every footnote and endnote, though its mark is gone."""
    for kind in ("footnote", "endnote"):
        marked = {attribute(mark, "id") for mark in body.all(f"{kind}Reference")}
        for note in notes.all(kind):
            is_a_separator = attribute(note, "type") not in {None, "normal"}
            if not is_a_separator and attribute(note, "id") not in marked:
                remove(note)
