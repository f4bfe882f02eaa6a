"""Docling's JSON for a document with pages, made by docling-core."""

import json

from docling_core.types import doc


def paged_json(plan, mimetype="application/pdf", text="SECRET-content", indent=2):
    """`plan` says what stands on each page: "text", "picture", "table", "footer" or None."""
    origin = mimetype and doc.DocumentOrigin(
        mimetype=mimetype, binary_hash=1, filename="SECRET-name"
    )
    document = doc.DoclingDocument(name="SECRET-name", origin=origin)
    for number, item in enumerate(plan, 1):
        document.add_page(number, doc.Size(width=612, height=792))
        box = doc.BoundingBox(l=number, t=20, r=90, b=90)
        place = doc.ProvenanceItem(page_no=number, bbox=box, charspan=(0, 0))
        if item == "picture":
            document.add_picture(prov=place)
        elif item == "table":
            document.add_table(doc.TableData(), prov=place)
        elif item:
            document.add_text("page_footer" if item == "footer" else "text", text, prov=place)
    return json.dumps(document.export_to_dict(), indent=indent).encode()
