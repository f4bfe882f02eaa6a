"""What the zip holds."""

import base64
import io
import random

import docx
import openpyxl
import pytest
from openpyxl.drawing.image import Image as SheetImage
from PIL import Image
from pypdf import PdfWriter

from tests import documents
from tests.documents import deck_of, photo
from tests.local.pdfs import Page, pdf_of
from tests.peers.docling import converter


def docx_of(picture):
    document = docx.Document()
    document.add_picture(io.BytesIO(picture))
    return documents.saved(document)


def xlsx_of(picture):
    book = openpyxl.Workbook()
    book.active.add_image(SheetImage(io.BytesIO(picture)), "A1")
    return documents.saved(book)


def html_of(picture):
    return documents.make_html(
        source=f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}"
    )


def pixels(picture):
    return Image.open(io.BytesIO(picture)).convert("RGB").tobytes()


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.pptx", lambda picture: deck_of([picture])),
        ("a.docx", docx_of),
        ("a.xlsx", xlsx_of),
        ("a.html", html_of),
        ("a.pdf", lambda jpeg: pdf_of(Page("A photo", pictures=[(0, 0, 320, 240)], jpeg=jpeg))),
    ],
)
def test_a_jpeg_arrives_as_it_is(local, name, make):
    turned = Image.Exif()
    turned[0x0112] = 6
    for jpeg in (photo(), photo(progressive=True, exif=turned)):
        assert local.index(make(jpeg), name).pictures == [jpeg]


def test_other_pictures_lose_nothing_and_are_not_taken_for_the_last_jpeg(local):
    cmyk = io.BytesIO()
    Image.open(io.BytesIO(photo(1))).convert("CMYK").save(cmyk, "JPEG")
    broken, drawing = photo(2)[:2000], photo(3, kind="PNG")
    pictures = local.index(deck_of([cmyk.getvalue(), broken, drawing]), "a.pptx").pictures
    assert [picture[1:4] for picture in pictures] == [b"PNG", b"PNG"]
    assert list(map(pixels, pictures)) == [pixels(cmyk.getvalue()), pixels(drawing)]


def test_a_picture_that_recurs_is_stored_once_and_indexed_each_time(local):
    photos = [photo(0), photo(1), photo(0)]
    assert local.index(deck_of(photos), "a.pptx").pictures == photos
    assert len(local.bundle(deck_of(photos), "a.pptx").namelist()) == 2 + 2


def test_a_bitmap_too_large_for_doclings_own_export_arrives(local):
    bitmap = io.BytesIO()
    noise = random.Random(0).randbytes(3 * 2700 * 2750)
    Image.frombytes("RGB", (2700, 2750), noise).save(bitmap, "BMP")
    [picture] = local.index(deck_of([bitmap.getvalue()]), "a.pptx").pictures
    assert Image.open(io.BytesIO(picture)).size == (2700, 2750)


@pytest.mark.parametrize("suffix", documents.MAKERS)
def test_the_json_is_doclings_own(local, suffix):
    from docling_core.types.doc import DoclingDocument
    from docling_core.types.io import DocumentStream

    content, name = documents.MAKERS[suffix](), f"a{suffix}"
    ours = local.json(content, name)
    source = DocumentStream(name=name, stream=io.BytesIO(content))
    theirs = converter().convert(source).document.export_to_dict()
    DoclingDocument.model_validate(ours)
    assert [table["data"] for table in ours["tables"]] == [t["data"] for t in theirs["tables"]]
    assert ours.keys() == theirs.keys()


def test_a_table_keeps_its_header(local):
    [table] = local.index(documents.make_docx(), "a.docx").tables
    assert (table.rows, table.table_header) == (documents.TABLE, documents.TABLE[:1])


def test_the_markdown_of_a_pdf_is_doclings_own(local):
    from docling_core.types.doc import DoclingDocument, ImageRefMode

    from trio_adapter.local.flat_markdown import flat_markdown

    page = Page("Fees\nfee_due < 5 & *rising*", pictures=[(0, 0, 320, 240)], jpeg=photo())
    writer, parent = PdfWriter(io.BytesIO(pdf_of(page))), None
    for title in ["Fees", *(f"Level <{level}>" for level in range(2, 8))]:
        parent = writer.add_outline_item(title=title, page_number=0, parent=parent)
    writer.write(file := io.BytesIO())
    bundle = local.bundle(file.getvalue(), "a.pdf")
    document = DoclingDocument.model_validate_json(bundle.read("a.json"))
    theirs = document.export_to_markdown(image_mode=ImageRefMode.REFERENCED)
    assert bundle.read("a.md").decode() == flat_markdown(document) == theirs
