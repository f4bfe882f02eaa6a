"""Writes the blocks as a DoclingDocument."""

import hashlib
from pathlib import PurePosixPath

from docling_core.types.doc import (
    BoundingBox,
    CoordOrigin,
    DocItemLabel,
    DoclingDocument,
    DocumentOrigin,
    ProvenanceItem,
    Size,
)

from trio_adapter.local.pdf import scripts
from trio_adapter.local.pdf.hyphens import Spelling
from trio_adapter.local.pdf.model import Block, Box, Page, Role

DEEPEST_LEVEL = 100  # that Docling's schema allows


def document_of(
    name: str, content: bytes, pages: list[Page], blocks: list[Block], spelling: Spelling
) -> DoclingDocument:
    digest = hashlib.sha256(content).hexdigest()
    origin = DocumentOrigin(mimetype="application/pdf", filename=name, binary_hash=digest)
    document = DoclingDocument(name=PurePosixPath(name).stem, origin=origin)
    for page in pages:
        document.add_page(page.number, Size(width=page.width, height=page.height))
    images = {
        id(box): image
        for page in pages
        for box, image in zip(page.pictures, page.bitmaps, strict=True)
    }

    for block in blocks:
        number, box = block.places[0]
        if block.role is Role.PICTURE:
            image = images.get(id(box))
            document.add_picture(image=image, prov=_provenance(number, box, ""))
        else:
            cells = ([line for piece in cell for line in piece.lines] for cell in block.cells)
            text = scripts.with_tags(" ".join(map(spelling.joined, cells)))
            if block.level:
                item = document.add_heading(text, level=min(block.level, DEEPEST_LEVEL))
            else:  # a running header too: LightRAG would skip one that is labelled so
                item = document.add_text(DocItemLabel.TEXT, text)
            item.prov = [_provenance(number, box, text) for number, box in block.places]
    return document


def _provenance(page: int, box: Box, text: str) -> ProvenanceItem:
    box = box.turned_to(0)
    bounds = BoundingBox(
        l=box.left, t=box.top, r=box.right, b=box.bottom, coord_origin=CoordOrigin.BOTTOMLEFT
    )
    return ProvenanceItem(page_no=page, bbox=bounds, charspan=(0, len(text)))
