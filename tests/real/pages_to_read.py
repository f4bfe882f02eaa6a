"""Short PDFs that only a Docling with models can read in full."""

import io

import pypdfium2
from reportlab import platypus
from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfbase import pdfmetrics, ttfonts

SCANNED_FACT = "Kittiwake03 carries 417 crates."
HEADINGS = ["Northern route", "Southern route"]
SENTENCES = ["Kittiwake05 carries 268 crates.", "Kittiwake08 carries 935 crates."]
TABLE = [["Port", "Ships", "Fee"], ["Oban", "12", "340"], ["Mallaig", "7", "185"]]
LOST_BY_OCR = ["Connect pin IO10 first.", "Паром выходит на рассвете."]


def _typeset(*parts):
    file = io.BytesIO()
    platypus.SimpleDocTemplate(file, pagesize=A5).build(list(parts))
    return file.getvalue()


def _paragraph(text, style="Normal"):
    return platypus.Paragraph(text, getSampleStyleSheet()[style])


def report():
    """It has no bookmarks, so only their look shows the headings."""
    return _typeset(
        _paragraph(HEADINGS[0], "Heading1"),
        _paragraph(SENTENCES[0]),
        _paragraph(HEADINGS[1], "Heading1"),
        _paragraph(SENTENCES[1]),
        platypus.Spacer(1, 12),
        platypus.Table(TABLE, colWidths=70, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")]),
    )


def manual():
    """Its headings have two levels, and its text layer is better than OCR would be."""
    pin, russian = map(_in_any_script, LOST_BY_OCR)
    return _typeset(
        _paragraph("1 Wiring", "Heading1"),
        _paragraph("Switch off the power."),
        _paragraph("1.1 Pins", "Heading2"),
        pin,
        _paragraph("2 Sailing", "Heading1"),
        russian,
    )


def scan():
    return _scanned(_typeset(_paragraph("Cargo note", "Heading1"), _paragraph(SCANNED_FACT)))


def scan_of(*lines):
    return _scanned(_typeset(*map(_in_any_script, lines)))


def _in_any_script(text):
    pdfmetrics.registerFont(ttfonts.TTFont("DejaVu", "DejaVuSans.ttf"))
    return _paragraph(f'<font name="DejaVu" size="9">{text}</font>')


def _scanned(page):
    """A picture of a page, with no text layer."""
    file = io.BytesIO()
    pypdfium2.PdfDocument(page)[0].render(scale=3).to_pil().save(file, "PDF", resolution=216)
    return file.getvalue()
