"""Which items belong in the index. Docling's layers say so, with a few exceptions."""

from trio_adapter.bundle.recovery import charts, forms
from trio_adapter.bundle.recovery.document import KINDS, NOTES, Document, Node, has_words
from trio_adapter.bundle.recovery.images import Images

_RUNNING = {"page_header", "page_footer"}
_WEB_PAGES = {"text/html", "application/xhtml+xml", "application/x-mimearchive"}
_ARTICLES = {"application/xml"}  # JATS, whose furniture is its authors' notes and its licence


class Visibility:
    """It must be told of headings and hidden sheets, in reading order."""

    def __init__(self, document: Document, images: Images, wants_notes: bool) -> None:
        self._document = document
        self._images = images
        self._wants_notes = wants_notes
        self._is_before_first_heading = document.mimetype in _WEB_PAGES
        self._hidden_comments: tuple[str, ...] = ()

    def pass_heading(self) -> None:
        self._is_before_first_heading = False

    def pass_hidden_sheet(self, name: str) -> None:
        # A sheet's comments stand outside it, and only their names tie them to it.
        self._hidden_comments += (f"comment-{name}-",)

    def is_visible(self, node: Node) -> bool:
        if node.label in _RUNNING or node.kind not in KINDS:
            return False
        if node.layer == "notes":
            name = node.item.get("name", "")
            return self._wants_notes and not name.startswith(self._hidden_comments)
        return node.layer == "body" or (node.layer == "furniture" and self._is_misfiled(node))

    def has_content(self, node: Node) -> bool:
        """Whether anything in or below it belongs in the index."""
        if not self.is_visible(node):
            return False
        if node.kind == "pictures":
            return bool(self._images.of(node) or charts.chart_of(node)) or any(
                self.has_content(child)
                for child in self._document.children(node)
                if not is_lettering(child, node)
            )
        if node.text or _has_cell_text(node) or forms.lines_of(node):
            return True
        return any(map(self.has_content, self._document.children(node)))

    def is_hidden_sheet(self, sheet: Node) -> bool:
        """Docling may hide all that is on a sheet, and leave the sheet itself in the body."""
        layers = (child.layer for child in self._document.children(sheet))
        return sheet.has_children and all(layer == "invisible" for layer in layers)

    def _is_misfiled(self, furniture: Node) -> bool:
        if furniture.label == "footnote" or self._document.mimetype in _ARTICLES:
            return True
        if self._is_before_first_heading:
            # The title is that of the browser's tab, and is not on the page.
            return furniture.label != "title" and furniture.item.get("name") != "footer"
        # A footnote with a link in it is a group of pieces.
        pieces = self._document.children(furniture) if furniture.label == "inline" else []
        return any(piece.label == "footnote" for piece in pieces)


def _has_cell_text(node: Node) -> bool:
    cells = node.item["data"].get("table_cells") if node.kind == "tables" else None
    return any(has_words(cell.get("text")) for cell in cells or [])


def is_lettering(child: Node, picture: Node) -> bool:
    """Text that was read inside a figure, such as the numbers along an axis."""
    if child.kind not in {"texts", "groups"} or child.label in NOTES.values():
        return False
    return child.ref not in picture.note_refs
