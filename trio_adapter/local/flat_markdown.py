"""The Markdown of a document that is one run of paragraphs, headings and pictures, as a PDF is.

`export_to_markdown` gives the same text, but takes a third as long as parsing the PDF did.
"""

import html
import re
from pathlib import Path

from docling_core.types.doc import (
    ContentLayer,
    DocItemLabel,
    DoclingDocument,
    PictureItem,
    SectionHeaderItem,
    TextItem,
)


def flat_markdown(document: DoclingDocument) -> str | None:
    """None for any other document."""
    items: list[TextItem | PictureItem] = [*document.texts, *document.pictures]
    parts = {item.self_ref: _part(item) for item in items}
    ordered = [parts.get(child.cref) for child in document.body.children]
    return None if None in ordered else "\n\n".join(filter(None, ordered))


def _part(item: TextItem | PictureItem) -> str | None:
    if item.children or item.meta or item.content_layer is not ContentLayer.BODY:
        return None
    if isinstance(item, PictureItem):
        uri = item.image and item.image.uri
        is_stored = isinstance(uri, Path) and re.fullmatch(r"[\w/.]+", str(uri), re.ASCII)
        return f"![Image]({uri})" if is_stored and not (item.captions or item.footnotes) else None
    if item.formatting or item.hyperlink or "\n" in item.text:
        return None
    text = html.escape(re.sub(r"(?<!\\)_", r"\_", item.text), quote=False)
    if isinstance(item, SectionHeaderItem):
        return f"{'#' * min(item.level + 1, 6)} {text}"
    return text if item.label is DocItemLabel.TEXT else None
