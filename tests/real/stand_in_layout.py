"""Runs docling-serve with stand-ins for the layout and table models, which need a download.

All else of its standard pipeline is real: the PDF parser, OCR, reading order and headings' levels.
This file's text is run by docling-serve's own Python.
"""

from types import SimpleNamespace

from docling.datamodel.base_models import Cluster, LayoutPrediction
from docling.pipeline import standard_pdf_pipeline
from docling_core.types.doc import BoundingBox
from docling_serve.__main__ import main

HEADING_HEIGHT = 11.5  # points


class Layout:
    """Each line of text is a region, and a heading if it is tall. A scan is one region."""

    requires_layout_postprocessing = True

    def __call__(self, _, pages):
        for page in pages:
            lines = [cell.rect.to_bounding_box() for cell in page.cells if cell.text.strip()]
            regions = [(label_of(box), box) for box in lines]
            whole = BoundingBox(l=0, t=0, r=page.size.width, b=page.size.height)
            clusters = [
                Cluster(id=number, label=label, bbox=box)
                for number, (label, box) in enumerate(regions or [("text", whole)])
            ]
            page.predictions.layout = LayoutPrediction(clusters=clusters)
            yield page


def label_of(box):
    return "section_header" if box.height > HEADING_HEIGHT else "text"


def no_tables(_, pages):
    return pages


def factory_of(model):
    return lambda **_: SimpleNamespace(create_instance=lambda **_: model)


standard_pdf_pipeline.get_layout_factory = factory_of(Layout())
standard_pdf_pipeline.get_table_structure_factory = factory_of(no_tables)
main()
