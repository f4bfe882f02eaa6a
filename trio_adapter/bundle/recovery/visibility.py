"""Which items belong in the index. Docling's layers say so, with a few exceptions."""

from trio_adapter.bundle.recovery import charts, forms
from trio_adapter.bundle.recovery.document import (
    CHECKBOXES,
    KINDS,
    RUNNING,
    Document,
    Node,
    has_words,
)
from trio_adapter.bundle.recovery.images import Images

# Their furniture is a footer, and all that stands before the first heading.
_WEB_PAGES = {
    *("text/html", "application/xhtml+xml", "application/x-mimearchive"),
    *("application/epub+zip", "message/rfc822"),
}
_ARTICLES = {"application/xml"}  # JATS, whose furniture is its authors' notes and its licence


class Visibility:
    """It must be told of hidden sheets, in reading order."""

    def __init__(self, document: Document, images: Images, wants_notes: bool) -> None:
        self._document = document
        self._images = images
        self._wants_notes = wants_notes
        self._hidden_comments: tuple[str, ...] = ()

    def pass_hidden_sheet(self, name: str) -> None:
        # A sheet's comments stand outside it, and only their names tie them to it.
        self._hidden_comments += (f"comment-{name}-",)

    def is_visible(self, node: Node) -> bool:
        if node.label in RUNNING or node.kind not in KINDS:
            return False
        if node.layer == "notes":
            name = node.item.get("name", "")
            return self._wants_notes and not name.startswith(self._hidden_comments)
        return node.layer == "body" or (node.layer == "furniture" and self._is_misfiled(node))

    def has_content(self, node: Node) -> bool:
        """Whether anything in or below it belongs in the index."""
        if not self.is_visible(node):
            return False
        if node.kind == "pictures" and (self._images.of(node) or charts.chart_of(node)):
            return True
        if node.text or node.label in CHECKBOXES or _has_cell_text(node) or forms.lines_of(node):
            return True
        return any(map(self.has_content, self._document.children(node)))

    def is_hidden_sheet(self, sheet: Node) -> bool:
        """Docling may hide all that is on a sheet, and leave the sheet itself in the body."""
        layers = (child.layer for child in self._document.children(sheet))
        return sheet.has_children and all(layer == "invisible" for layer in layers)

    def _is_misfiled(self, furniture: Node) -> bool:
        if furniture.label == "footnote" or self._document.mimetype in _ARTICLES:
            return True
        if self._document.mimetype in _WEB_PAGES:
            # The title is that of the browser's tab, and is not on the page.
            return furniture.label != "title"
        # A footnote with a link in it is a group of pieces.
        pieces = self._document.children(furniture) if furniture.label == "inline" else []
        return any(piece.label == "footnote" for piece in pieces)


def _has_cell_text(node: Node) -> bool:
    cells = node.item["data"].get("table_cells") if node.kind == "tables" else None
    return any(has_words(cell.get("text")) for cell in cells or [])
