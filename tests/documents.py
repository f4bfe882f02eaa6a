"""Makes the test documents. `python -m tests.documents sample.docx` writes one."""

import base64
import io
import random
import sys
from pathlib import Path

import docx
import openpyxl
import pptx
from openpyxl.drawing.image import Image as SheetImage
from PIL import Image
from pptx.util import Inches

HEADING = "Harbour report"
TEXT = "The ferry Kittiwake left at dawn."
TABLE = [["Port", "Ships"], ["Oban", "12"], ["Mallaig", "7"]]
COLOUR = (200, 30, 90)


def picture(kind="PNG"):
    image = io.BytesIO()
    Image.new("RGB", (120, 80), COLOUR).save(image, kind)
    image.seek(0)
    return image


def photo(seed=0, size=(320, 240), kind="JPEG", **options):
    """Soft shapes under a fine grain, which compress about as a camera's picture does."""
    noise = random.Random(seed).randbytes
    shapes = Image.frombytes("RGB", (16, 12), noise(16 * 12 * 3)).resize(size)
    grain = Image.frombytes("RGB", size, noise(size[0] * size[1] * 3))
    file = io.BytesIO()
    Image.blend(shapes, grain, 0.08).save(file, kind, **options)
    return file.getvalue()


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _fill(table):
    for row, values in enumerate(TABLE):
        for column, value in enumerate(values):
            table.cell(row, column).text = value


def make_docx(text=TEXT):
    document = docx.Document()
    document.add_heading(HEADING, level=1)
    document.add_paragraph(text)
    _fill(document.add_table(rows=3, cols=2))
    document.add_picture(picture())
    return saved(document)


def make_pptx(text=TEXT):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = HEADING
    one = Inches(1)
    slide.shapes.add_textbox(one, 2 * one, 6 * one, one).text_frame.text = text
    _fill(slide.shapes.add_table(3, 2, one, 3 * one, 4 * one, one).table)
    slide.shapes.add_picture(picture(), one, 5 * one)
    return saved(deck)


def deck_of(pictures):
    deck = pptx.Presentation()
    for content in pictures:
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(io.BytesIO(content), 0, 0)
    return saved(deck)


def workbook_of(rows):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    return saved(book)


def make_xlsx(text=TEXT):
    book = openpyxl.Workbook()
    for row in [*TABLE, [], [], [text]]:
        book.active.append(row)
    book.active.add_image(SheetImage(picture()), "E2")
    return saved(book)


def _data_uri():
    return "data:image/png;base64," + base64.b64encode(picture().read()).decode()


def make_html(text=TEXT, source=None):
    rows = "".join(f"<tr><td>{port}</td><td>{ships}</td></tr>" for port, ships in TABLE)
    return (
        f"<!DOCTYPE html><html><body><h1>{HEADING}</h1><p>{text}</p><table>{rows}</table>"
        f'<img src="{source or _data_uri()}"></body></html>'
    ).encode()


def make_md(text=TEXT, source=None):
    head, *rows = [f"| {port} | {ships} |" for port, ships in TABLE]
    table = "\n".join([head, "|---|---|", *rows])
    return f"# {HEADING}\n\n{text}\n\n{table}\n\n![]({source or _data_uri()})\n".encode()


def make_pdf(text=TEXT):
    drawing = f"BT /F1 14 Tf 72 720 Td ({text}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R"
        " /Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, index = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + index + trailer).encode()


MAKERS = {
    ".docx": make_docx,
    ".pptx": make_pptx,
    ".xlsx": make_xlsx,
    ".html": make_html,
    ".md": make_md,
    ".pdf": make_pdf,
}


def write(path, text=TEXT):
    path.write_bytes(MAKERS[path.suffix.lower()](text))
    return path


if __name__ == "__main__":
    write(Path(sys.argv[1]))
