"""Which PDFs need OCR, and that a long one comes out whole."""

import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, BooleanObject, DictionaryObject, NameObject

from tests.local.pdfs import WHOLE_PAGE, Page, Text, pdf_of, scan
from tests.peers.docling import converter
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice

WORDS = "The ferry left at dawn, and came back at noon."
TEXT, BLANK, BROKEN = Page(WORDS), Page(), Page(WORDS, is_broken=True)
STRIPS = Page(pictures=[(0, 99 * n, 612, 99) for n in range(8)])
TURNED_STRIPS = Page(pictures=[(102 * n, 0, 102, 792) for n in range(6)])
METRIC = "unreadable_pages_total"


def scan_with(*texts):
    return Page(pictures=[WHOLE_PAGE], texts=texts)


@pytest.mark.parametrize(
    "pages",
    [
        [TEXT, scan(), scan()],
        [TEXT, STRIPS, STRIPS],
        [TEXT, TURNED_STRIPS, TURNED_STRIPS],
        [TEXT, *[Page(pictures=[(26, 20, 560, 750)])] * 2],
        *([scan(number)] for number in ["7", "- 7 -", "vii", "Page 7 of 12", "7/12", "Seite 7"]),
        [scan_with(Text(430, 20, "Scanned with PocketScan", 8))],
        [scan_with(Text(90, 770, "Case 24-118 Document 7 Filed 03/09/24"), Text(300, 90, "3"))],
        [Page(WORDS, "Named")],
        [TEXT, scan(), Page("A note", "Named")],
        [Page("Cover"), Page("Index"), Page(WORDS, "Named")],
    ],
)
def test_a_mostly_unreadable_pdf_needs_ocr_unless_ocr_is_declined(local, pages):
    assert local.failure(pdf_of(*pages), "SECRET.pdf") == errors.NeedsOcr.message
    assert local.json(pdf_of(*pages), "SECRET.pdf", do_ocr="False")["texts"]


@pytest.mark.parametrize(
    ("pages", "unreadable"),
    [
        ([TEXT, BLANK, BLANK, Page("4")], 0),
        ([scan(WORDS)] * 2, 0),  # a scan with a text layer, or a slide with a background
        ([TEXT, scan("Our team"), scan("Results for 2024")], 0),
        ([TEXT, *[Page("2", pictures=[(100, 300, 400, 300)])] * 2], 0),
        ([TEXT, Page("*Oban\n* Mull\n*Iona", "Bullets")], 0),
        ([TEXT, *[scan_with(Text(90, 400, "Thank you", 30), Text(430, 20, "Harbour Ltd"))] * 2], 0),
        *(([TEXT, scan_with(Text(90, 400, title, 30))], 0) for title in ["Vision 2030", "Civil"]),
        ([TEXT, *[Page(texts=[Text(430, 20, "Left blank on purpose")])] * 2], 0),
        ([TEXT, scan()], 1),
        ([TEXT, scan_with(Text(500, 20, "HARB-000412"))], 1),
        ([TEXT, TEXT, TEXT, scan("4"), Page("A note", "Named")], 2),
    ],
)
def test_a_few_unreadable_pages_are_counted_and_logged(local, pages, unreadable):
    before, logged = local.metric(METRIC), len(local.log)
    assert WORDS in local.index(pdf_of(*pages), "SECRET.PDF").text
    assert local.metric(METRIC) - before == unreadable
    assert (f": {unreadable} of its pages were unreadable" in local.log[logged:]) == bool(
        unreadable
    )


@pytest.mark.parametrize("do_ocr", ["true", "false"])
def test_pdfs_that_fail_with_or_without_ocr(local, do_ocr):
    for content, cause in [
        (pdf_of(scan(), scan()), errors.NoText),
        (pdf_of(BLANK), errors.NoText),
        (pdf_of(), errors.CouldNotConvert),
        (pdf_of(TEXT, password="SECRET"), errors.EncryptedPdf),
    ]:
        assert local.failure(content, "SECRET.pdf", do_ocr=do_ocr) == cause.message


def test_a_font_of_numbered_glyphs_is_unreadable(local):
    content = pdf_of(Page(WORDS, "Numbered"))
    declined = local.index(content, "SECRET.pdf", do_ocr="false")
    assert declined.warnings == [Notice(Lack.UNREADABLE_PAGES, (1,)).sentence]


def test_pages_that_fail_to_parse_are_unreadable_unless_ocr_reads_them(local):
    declined = local.index(pdf_of(BROKEN, TEXT, TEXT), "SECRET.pdf", do_ocr="false")
    assert declined.warnings == [Notice(Lack.UNREADABLE_PAGES, (1,)).sentence]
    mostly = local.failure(pdf_of(TEXT, BROKEN, BROKEN), "SECRET.pdf", do_ocr="false")
    assert mostly == errors.CouldNotConvert.message
    assert local.index(pdf_of(BROKEN), "SECRET.pdf").text == WORDS


def test_a_pdf_that_only_restricts_editing_is_read(local):
    assert WORDS in local.index(pdf_of(TEXT, password=""), "a.pdf").text


def test_a_long_pdf_has_all_its_pages_and_doclings_own_form(local):
    from docling_core.types.doc import DoclingDocument
    from docling_core.types.io import DocumentStream

    content = pdf_of(*(Page(f"Line one of {n}\nLine two of {n}") for n in range(41)))
    theirs = converter().convert(DocumentStream(name="a.pdf", stream=io.BytesIO(content))).document
    ours = DoclingDocument.model_validate(local.json(content, "a.pdf"))
    assert (ours.origin, ours.pages) == (theirs.origin, theirs.pages)
    for item, their_item in zip(ours.texts, theirs.texts, strict=True):
        [place], [their_place] = item.prov, their_item.prov
        assert (item.text, place.page_no) == (their_item.text, their_place.page_no)
        assert place.bbox.as_tuple() == pytest.approx(their_place.bbox.as_tuple())


@pytest.mark.parametrize("is_dynamic", [True, False])
def test_a_form_without_pages_of_its_own_is_named(local, is_dynamic):
    form = PdfWriter(io.BytesIO(pdf_of(Page("Please wait..." if is_dynamic else WORDS))))
    template = {NameObject("/Fields"): ArrayObject(), NameObject("/XFA"): ArrayObject()}
    form.root_object[NameObject("/AcroForm")] = DictionaryObject(template)
    form.root_object[NameObject("/NeedsRendering")] = BooleanObject(is_dynamic)
    form.write(file := io.BytesIO())
    if is_dynamic:
        assert local.failure(file.getvalue(), "SECRET.pdf") == errors.DynamicForm.message
    else:
        assert local.index(file.getvalue(), "a.pdf").text == WORDS


def test_pages_keep_their_numbers_after_a_range_of_broken_ones(local):
    pages = [Page(f"Sheet {n}", is_broken=20 <= n <= 41) for n in range(1, 62)]
    texts = local.json(pdf_of(*pages), "a.pdf", do_ocr="false")["texts"]
    numbers = [*range(1, 20), *range(42, 62)]
    assert [(t["text"], t["prov"][0]["page_no"]) for t in texts] == [
        (f"Sheet {n}", n) for n in numbers
    ]
