"""One long report in each type, to see where LightRAG cuts it into chunks.

LightRAG fails a document whose text it has already, so the table's heading differs by type.
"""

import random

import docx
import openpyxl
import pptx
from reportlab.platypus import Table

from benchmarks.indexing.planted import html_page
from tests.documents import saved
from tests.local import reports

WORDS = ["ferry", "tide", "crew", "cargo", "north", "quay", "waits", "loads", "before", "the"]
PARAGRAPHS_IN_SECTIONS = [2, 9, 4, 20, 1, 12, 6, 16]


def _paragraph(name):
    """About 170 tokens, between two words that no other paragraph has."""
    choose = random.Random(name).choices
    sentences = [" ".join(choose(WORDS, k=12)).capitalize() for _ in range(12)]
    return f"Begin{name}x {'. '.join(sentences)} End{name}x."


SECTIONS = {
    f"Harbour{section}x": [_paragraph(f"{section}p{number}") for number in range(count)]
    for section, count in enumerate(PARAGRAPHS_IN_SECTIONS)
}
HEADER = ["Vessel", "Tonnage", "Berth"]
ROWS = [[f"Ship{number}x", str(1000 + 7 * number), f"Quay {number % 9}"] for number in range(300)]
TABLE = [HEADER, *ROWS]
WITH_TABLE = {"docx", "xlsx", "md", "html"}


def make_docx():
    document = docx.Document()
    for heading, paragraphs in SECTIONS.items():
        document.add_heading(heading, 1)
        for paragraph in paragraphs:
            document.add_paragraph(paragraph)
    document.add_heading("Word", 1)
    table = document.add_table(0, len(HEADER))
    for row in TABLE:
        for cell, value in zip(table.add_row().cells, row, strict=True):
            cell.text = value
    # This is Word's "Repeat as header row", by which LightRAG's own parser knows a header.
    properties = table.rows[0]._tr.get_or_add_trPr()
    properties.append(docx.oxml.OxmlElement("w:tblHeader"))
    return saved(document)


def make_pptx():
    deck = pptx.Presentation()
    for heading, paragraphs in SECTIONS.items():
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = heading
        slide.placeholders[1].text = "\n".join(paragraphs)
    return saved(deck)


def make_xlsx():
    book = openpyxl.Workbook()
    for row in TABLE:
        book.active.append(row)
    return saved(book)


def make_txt(mark=""):
    sections = ["\n\n".join([mark + heading, *texts]) for heading, texts in SECTIONS.items()]
    return "\n\n".join(sections).encode()


def make_md():
    rows = [f"| {' | '.join(row)} |" for row in [HEADER, ["---"] * len(HEADER), *ROWS]]
    return make_txt("# ") + "\n".join(["\n\n# Markdown\n", *rows]).encode()


def make_html():
    def each(tag, texts):
        return "".join(f"<{tag}>{text}</{tag}>" for text in texts)

    rows = each("tr", [each("th", HEADER), *(each("td", row) for row in ROWS)])
    sections = [f"<h1>{heading}</h1>{each('p', texts)}" for heading, texts in SECTIONS.items()]
    return html_page("\n".join([*sections, f"<h1>Web</h1><table>{rows}</table>"]))


def make_pdf():
    story = []
    for heading, paragraphs in SECTIONS.items():
        story += [reports.heading(heading), *map(reports.paragraph, paragraphs)]
    story += [reports.heading("Print"), Table(TABLE, repeatRows=1)]
    return reports.pdf_of(story, "Harbour handbook")


MAKERS = {
    "docx": make_docx,
    "pptx": make_pptx,
    "xlsx": make_xlsx,
    "md": make_md,
    "html": make_html,
    "pdf": make_pdf,
    "txt": make_txt,
}
