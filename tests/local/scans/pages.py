"""Typesets pages and scans them. PDF's standard fonts are used, so no machine needs a font."""

import io

import numpy as np
import pypdfium2
from PIL import Image
from pypdf import PdfWriter
from reportlab.pdfgen.canvas import Canvas

SLIP = (300, 150)  # in points. A small page is read quickly.


def typeset(texts, size=SLIP, font="Helvetica", font_size=11):
    """A PDF with each text at its distance from the left and the top."""
    canvas = Canvas(file := io.BytesIO(), size)
    canvas.setFont(font, font_size)
    for left, top, text in texts:
        canvas.drawString(left, size[1] - top, text)
    canvas.save()
    return file.getvalue()


def column(lines, left=20, top=30, pitch=14):
    return [(left, top + pitch * number, line) for number, line in enumerate(lines)]


def scanned(pdf, dpi=200, skew=0, noise=0, page=0):
    """The page as a grey picture, skewed by degrees, with noise of that many shades."""
    sheet = pypdfium2.PdfDocument(pdf)[page].render(scale=dpi / 72).to_pil().convert("L")
    sheet = sheet.rotate(skew, Image.Resampling.BICUBIC, fillcolor="white")
    grain = np.random.default_rng(page).normal(0, noise, (sheet.height, sheet.width))
    return Image.fromarray((np.asarray(sheet) + grain).clip(0, 255).astype(np.uint8))


def sheet_of(lines, **options):
    size = max(SLIP[0], 40 + 6 * max(map(len, lines))), max(SLIP[1], 50 + 14 * len(lines))
    return scanned(typeset(column(lines), size), **options)


def file_of(sheets, kind="PDF", dpi=200, **options):
    first, *rest = sheets
    more = {"save_all": True, "append_images": rest} if rest else {}
    first.save(file := io.BytesIO(), kind, **{"dpi": (dpi, dpi), **more, **options})
    return file.getvalue()


def scan_of(lines):
    """A PDF of one small page that is a picture of the lines, with no text layer."""
    return file_of([sheet_of(lines)])


def joined(*contents):
    writer = PdfWriter()
    for content in contents:
        writer.append(io.BytesIO(content))
    writer.write(file := io.BytesIO())
    return file.getvalue()
