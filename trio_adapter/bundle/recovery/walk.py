"""Walks the tree as LightRAG does, and moves what it would skip to the nearest place it reads.

LightRAG descends only through groups and most texts, and only in the body layer. So whatever
hangs below a table, a picture or a form is lifted out, and becomes that item's next sibling.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from trio_adapter.bundle.long_json.edits import DELETE
from trio_adapter.bundle.long_json.source import OverLimit
from trio_adapter.bundle.recovery import cells, charts, checkboxes, forms, lines, notes
from trio_adapter.bundle.recovery.document import (
    CHECKBOXES,
    HEADINGS,
    NOTES,
    RUNNING,
    Document,
    Json,
    Node,
    Place,
    has_short_grid,
    lone_text,
    tag_of,
)
from trio_adapter.bundle.recovery.headings import Headings
from trio_adapter.bundle.recovery.images import Images
from trio_adapter.bundle.recovery.lettering import Lettering, is_lettering
from trio_adapter.bundle.recovery.logos import Logos
from trio_adapter.bundle.recovery.margins import Margins
from trio_adapter.bundle.recovery.visibility import Visibility

# LightRAG reads the children of these even if they have no text of their own.
_READ_WHEN_EMPTY = {"text", "list_item", "caption", "footnote", "code", "formula", *CHECKBOXES}
_FIELDS = {"field_regions", "field_items"}
_FLOATING = {"tables", "pictures", "key_value_items", "form_items"}
_MOST_PARTS = 10_000  # of one cell or line, which are all in memory at once


class Walk:
    def __init__(self, document: Document, images: Images, wants_notes: bool) -> None:
        self._document = document
        self._images = images
        self._visibility = Visibility(document, images, wants_notes)
        self._headings = Headings(document)
        self._logos = Logos(document)
        self._margins = Margins(document)
        self._lettering = Lettering(document)

    def run(self) -> list[int]:
        """Returns the page of each logo that is left out."""
        self._read_children(self._document.body)
        self._margins.show()
        self._headings.mend()
        return self._logos.hide_repeats()

    def _read_children(self, parent: Node) -> None:
        for child in self._document.reach_children(parent):
            self._lead_with_captions(child, Place(parent, child.position - 1))
            self._read(child, Place(parent, child.position))

    def _read(self, node: Node, place: Place) -> None:
        """The node stands where LightRAG looks. What it hides goes to `place`, right after it."""
        if not self._visibility.is_visible(node):
            self._pass_hidden(node, place)
            return
        if node.layer != "body":
            if not self._visibility.has_content(node):
                return
            self._document.show(node)
        if node.kind == "texts":
            self._read_text(node, place)
        elif node.label == "inline":
            self._read_line(node, place)
        elif node.kind == "groups":
            self._read_group(node)
        elif node.kind == "tables":
            self._read_table(node, place)
        elif node.kind == "pictures":
            self._read_picture(node, place)
        else:
            self._read_form(node, place)

    def _lift(self, node: Node, place: Place) -> None:
        """The node stands where LightRAG does not look."""
        if not self._visibility.is_visible(node):
            self._pass_hidden(node, place)
        elif self._visibility.has_content(node) and self._document.reach(node):
            self._lead_with_captions(node, place)
            if node.kind not in _FIELDS:  # These hold no text, and LightRAG does not know them.
                self._document.move(node, place)
            self._read(node, place)

    def _lead_with_captions(self, node: Node, place: Place) -> None:
        if node.kind == "tables" and self._visibility.is_visible(node):
            for caption in self._document.linked(node, "captions"):
                self._lift(caption, place)

    def _lift_children(self, parent: Node, place: Place) -> None:
        for child in self._document.children(parent):
            self._lift(child, place)

    def _lift_floating(self, parts: Iterable[Node], place: Place) -> None:
        for part in parts:
            if part.kind in _FLOATING:
                self._lift(part, place)

    def _pass_hidden(self, node: Node, place: Place) -> None:
        if name := _sheet_name(node):
            self._visibility.pass_hidden_sheet(name)
        elif node.label in {*HEADINGS, "list_item"} and node.text:
            # To hide a heading does not hide its section.
            self._lift_children(node, place)
        elif node.label in RUNNING:
            self._margins.pass_text(node)
        elif node.kind in _FLOATING:
            notes.leave_hidden(self._document, node)

    def _read_group(self, group: Node) -> None:
        if name := _sheet_name(group):
            if self._visibility.is_hidden_sheet(group):
                self._visibility.pass_hidden_sheet(name)
                return
            first = next(self._document.children(group), None)
            if not (first and first.label in HEADINGS and first.text == name):
                # LightRAG would file each lower heading under the first sheet's.
                self._document.add_text(name, Place(group, after=-1), label="title")
                self._headings.pass_added_title()
        self._read_children(group)

    def _read_text(self, node: Node, place: Place) -> None:
        is_read = node.label in _READ_WHEN_EMPTY or bool(node.text)
        checkboxes.write_out(self._document, node)
        if node.text and tag_of(node.item):
            lines.finish(self._document, [node], new_place=None)
        if node.label in HEADINGS:
            is_read = is_read or self._fill_from_line(node)
            if is_read:
                self._headings.pass_heading(node)
        elif node.item.get("marker") and not node.text and self._starts_with_bare_line(node):
            self._fill_from_line(node)  # LightRAG would put its number on a line of its own.
        if node.has_children:
            if is_read:
                self._read_children(node)
            else:
                self._lift_children(node, place)
        if node.label == "code":
            self._pull_notes(node, place)

    def _starts_with_bare_line(self, owner: Node) -> bool:
        """Whether its first child is a line that a single text can stand for without loss."""
        line = next(self._document.children(owner), None)
        if not (line and line.label == "inline" and self._document.pieces_carry_spaces):
            return False
        pieces = self._document.children(line)
        return all(p.label in {"text", "code"} and not p.has_children for p in pieces)

    def _fill_from_line(self, owner: Node) -> bool:
        """Gives a formatted heading or list item the words of its line, if it has any."""
        line = next(self._document.children(owner), None)
        if not line or line.label != "inline":
            return False
        parts = _listed(self._parts(line))
        pieces = [part for part in parts if part.kind == "texts"]
        if not (text := lines.join(self._document, pieces)):
            return False
        self._document.update(owner, text=text, orig=text)
        for copied in (line, *pieces):
            self._document.reach(copied)
            self._document.hide(copied)
        self._lift_floating(parts, Place(owner, line.position))
        return True

    def _read_line(self, line: Node, place: Place) -> None:
        """Whatever is no plain piece ends the line, and the pieces after it make a new one."""
        pieces: list[Node] = []
        is_broken = False
        for child in self._document.children(line):
            is_text = child.kind == "texts"
            if is_text and self._visibility.is_visible(child):
                self._document.reach(child)
                self._document.show(child)
                pieces.append(child)
            skipped = self._document.children(child) if is_text else [child]
            breaks = any(map(self._visibility.has_content, skipped))
            if breaks or len(pieces) == _MOST_PARTS:
                lines.finish(self._document, pieces, place if is_broken else None)
                pieces = []
            if breaks:
                is_broken = True
                (self._lift_children if is_text else self._lift)(child, place)
        lines.finish(self._document, pieces, place if is_broken else None)

    def _read_table(self, table: Node, place: Place) -> None:
        data = table.item["data"]
        if table.parent and _is_a_sheet(table.parent) and (text := lone_text(data)):
            # A sheet has no paragraphs, so Docling makes a table of each title and note.
            self._document.add_text(text, place)
            self._document.hide(table)
        all_cells = data.get("table_cells") or []
        if table.has_children:
            for index, cell in enumerate(all_cells):
                if cell.get("ref"):
                    self._read_cell(table, index, cell, place)
        if has_short_grid(data):
            # LightRAG takes any grid for the whole table.
            self._document.edits.update(self._document.spot(table).member("data"), grid=DELETE)
        notes.take_from_table(self._document, table)
        self._lift_children(table, place)
        for footnote in self._document.linked(table, "footnotes"):
            self._lift(footnote, place)

    def _read_cell(self, table: Node, index: int, cell: Json, place: Place) -> None:
        """Lifts the tables and pictures out of a cell, and mends the text that is left."""
        root = self._document.node(cell["ref"])
        parts = _listed(self._parts(root))
        floating = [p for p in parts if p.kind != "texts" and self._visibility.has_content(p)]
        leaving = {ref for part in floating for ref in (part.ref, *part.note_refs)}
        changes: Json = {"ref": DELETE} if root.ref in leaving else {}
        text = cells.new_text(self._document, cell["text"], parts, leaving)
        if text != cell["text"]:
            changes["text"] = text
        if changes:
            cells.update(self._document, table, index, cell, **changes)
        for part in parts:
            if part.ref in leaving:
                self._lift(part, place)
        self._document.reach(root)

    def _read_picture(self, picture: Node, place: Place) -> None:
        if image := self._images.of(picture) or self._images.take_from_caption(
            self._document, picture
        ):
            notes.leave_to_picture(self._document, self._visibility, picture)
        for child in self._document.children(picture):
            if is_lettering(child, picture):
                self._lift_floating(self._parts(child), place)
            else:
                self._lift(child, place)
        self._pull_notes(picture, place)
        self._lettering.write_after(picture, self._letters_in(picture), place)
        if chart := charts.chart_of(picture):
            charts.move_to_table(self._document, picture, chart, place)
        elif image:
            self._logos.pass_picture(picture, image)

    def _letters_in(self, picture: Node) -> Iterator[Node]:
        for child in self._document.children(picture):
            if is_lettering(child, picture):
                yield from (part for part in self._parts(child) if part.kind == "texts")

    def _read_form(self, form: Node, place: Place) -> None:
        """Or any other kind of item that LightRAG does not know."""
        checkboxes.lead_with_sign(self._document, form)
        self._lift_children(form, place)
        self._pull_notes(form, place)
        if texts := forms.lines_of(form):
            for text in texts:
                self._document.add_text(text, place)
            self._document.hide(form)

    def _pull_notes(self, owner: Node, place: Place) -> None:
        """Some backends leave a caption outside the tree, or at the end of the document."""
        body = self._document.body
        for key in NOTES:
            for note in self._document.linked(owner, key):
                is_adrift = note.parent_ref == body.ref and place.parent is not body
                if is_adrift or note.parent_ref == owner.ref:
                    self._lift(note, place)

    def _parts(self, node: Node) -> Iterator[Node]:
        """The visible texts and floating items in and below it, but not below the latter."""
        if self._visibility.is_visible(node):
            if node.kind == "texts" or node.kind in _FLOATING:
                yield node
            if node.kind not in _FLOATING:
                for child in self._document.children(node):
                    yield from self._parts(child)


def _listed(parts: Iterator[Node]) -> list[Node]:
    listed = list(islice(parts, _MOST_PARTS))
    if next(parts, None):
        raise OverLimit
    return listed


def _is_a_sheet(node: Node) -> bool:
    # OpenDocument's sheets, and Excel's in older versions of Docling, are named sections.
    is_named_so = node.label == "section" and node.item.get("name", "").startswith("sheet: ")
    return is_named_so or node.label == "sheet"


def _sheet_name(node: Node) -> str:
    name: str = node.item.get("name", "") if _is_a_sheet(node) else ""
    return name.removeprefix("sheet: ").strip()
