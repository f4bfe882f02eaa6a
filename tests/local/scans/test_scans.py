"""Scans and images on their whole road to LightRAG's index."""

import io

import pytest
from docling_core.types.doc import DoclingDocument
from PIL import Image, ImageDraw
from pypdf import PdfReader, PdfWriter
from pypdf.generic import DecodedStreamObject, NameObject

from tests.local.pdfs import Page, pdf_of
from tests.local.scans.pages import (
    SLIP,
    column,
    file_of,
    joined,
    scan_of,
    scanned,
    sheet_of,
    typeset,
)
from tests.peers import roads
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice

FACT = "The pilot boards at 14:35."
EXACT = "Connect port IO10 of board Il1-O0."


def warning(lack, *pages):
    return Notice(lack, pages).sentence


def test_only_the_scanned_page_is_read_by_ocr(local):
    content = joined(pdf_of(Page(EXACT)), scan_of([FACT]), pdf_of(Page("The end.")))
    indexed = local.index(content, "SECRET.pdf")
    assert indexed.lines == [EXACT, FACT, "The end."]
    assert indexed.warnings == [warning(Lack.READ_BY_OCR, 2)]
    declined = local.index(content, "SECRET.pdf", do_ocr="false")
    assert FACT not in declined.text
    assert declined.warnings == [warning(Lack.UNREADABLE_PAGES, 2)]


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_stamp_stands_once_and_exact(local, rotation):
    writer = PdfWriter(io.BytesIO(scan_of([FACT])))
    [page] = writer.pages
    page.merge_page(
        PdfReader(io.BytesIO(typeset([(200, 147, "Il1-O0 0042")], font_size=7))).pages[0]
    )
    page.cropbox.lower_left = 10, 0
    page.rotate(rotation)
    writer.write(file := io.BytesIO())
    assert local.index(file.getvalue(), "a.pdf").lines == [FACT, "Il1-O0 0042"]


def test_scanned_lines_take_the_road_of_a_text_layer(local):
    bodies = [
        [
            "The harbour was dredged in the spring, and the new break-",
            "water was finished before the first storms came in from",
        ],
        ["the west. The breakwater has held ever since."],
    ]
    table = [(20, 120, "Copper pipe"), (200, 120, "8.45"), (20, 134, "Valve"), (200, 134, "14.20")]
    sheets = [
        scanned(
            typeset([(20, 20 + shift, "Harbour Trust"), *column(body, top=75), *more], (330, 200))
        )
        for body, shift, more in zip(bodies, [0, 7], [[], table], strict=True)
    ]
    assert local.index(file_of(sheets), "a.pdf").lines == [
        "Harbour Trust",
        "The harbour was dredged in the spring, and the new breakwater was finished before the"
        " first storms came in from the west. The breakwater has held ever since.",
        "Copper pipe 8.45",
        "Valve 14.20",
    ]


def test_blank_backs_do_not_fail_a_scan(local):
    back = scanned(typeset([]), noise=8)
    indexed = local.index(file_of([sheet_of([FACT]), back, back]), "a.pdf")
    assert indexed.lines == [FACT]
    assert indexed.warnings == [warning(Lack.READ_BY_OCR, 1), warning(Lack.EMPTY_PAGES, 2, 3)]


def test_a_page_with_a_figure_stays_a_picture_too(local):
    sheet = sheet_of([FACT])
    ImageDraw.Draw(sheet).ellipse((300, 150, 700, 380), "grey")
    indexed = local.index(file_of([sheet]), "a.pdf")
    [picture] = indexed.pictures
    assert FACT in indexed.text
    assert Image.open(io.BytesIO(picture)).size == pytest.approx((1250, 625), abs=3)


def test_a_small_scan_on_a_large_page_is_read_if_the_pdf_has_no_other_text(local):
    writer = PdfWriter(io.BytesIO(scan_of([FACT])))
    writer.pages[0].mediabox.upper_right = SLIP[0], 2 * SLIP[1]
    writer.write(file := io.BytesIO())
    assert local.index(file.getvalue(), "a.pdf").text == FACT


def test_a_garbled_page_is_read_as_it_looks(local):
    writer = PdfWriter(io.BytesIO(typeset(column([FACT]))))
    font = writer.pages[0]["/Resources"]["/Font"]["/F1"]
    letter_map = DecodedStreamObject()
    letter_map.set_data(
        b"begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n"
        b"1 beginbfrange\n<20> <7e> <e020>\nendbfrange endcmap"
    )
    font[NameObject("/ToUnicode")] = writer._add_object(letter_map)
    writer.write(file := io.BytesIO())
    assert FACT not in local.index(file.getvalue(), "a.pdf", do_ocr="false").text
    assert local.index(file.getvalue(), "a.pdf").text == FACT


def test_every_page_of_a_tiff_is_read_or_named(local):
    sheets = [sheet_of([FACT]), Image.new("L", (800, 400), "grey"), sheet_of(["No tug is needed."])]
    indexed = local.index(file_of(sheets, "TIFF"), "SECRET.TIF")
    assert indexed.lines == [FACT, "<picture>", "No tug is needed."]
    assert indexed.warnings == [warning(Lack.UNREADABLE_PAGES, 2), warning(Lack.READ_BY_OCR, 1, 3)]


def test_an_image_is_read_by_its_bytes_unless_ocr_is_declined(local):
    content = file_of([sheet_of([FACT])], "WEBP")
    assert local.index(content, "photo.jpg").text == FACT
    assert local.failure(content, "photo.webp", do_ocr="false") == errors.NoText.message


def test_a_phones_photo_with_a_preview_is_one_page_that_docling_can_load(local):
    content = file_of([sheet_of([FACT])] * 2, "MPO")
    document = DoclingDocument.model_validate(local.json(content, "photo.jpg"))
    assert [item.text for item in document.texts] == [FACT]


def test_a_justified_line_stays_in_its_paragraph_however_wide_its_spaces(local):
    before, after = (
        "The harbour was dredged in spring and",
        "soon after by the contractors from Oban",
    )
    stretched = [(20, 44, "then"), (118, 44, "thoroughly"), (211.4, 44, "surveyed")]
    texts = [(20, 30, before), *stretched, (20, 58, after)]
    sheet = scanned(typeset(texts, font="Courier", font_size=11))
    indexed = local.index(file_of([sheet]), "a.pdf")
    assert indexed.lines == [f"{before} then thoroughly surveyed {after}"]


def test_images_that_fail_name_their_cause(local):
    whole = file_of([sheet_of([FACT])], "PNG")
    rule = Image.new("L", (3000, 4), "white")
    rule.putpixel((5, 2), 0)
    for content, cause in [
        (file_of([Image.new("1", (14_000, 14_000))], "PNG"), errors.ImageTooLarge),
        (whole[: len(whole) // 2], errors.CouldNotConvert),
        (file_of([rule], "PNG"), errors.NoText),
    ]:
        assert local.failure(content, "SECRET.png") == cause.message


def test_the_engine_is_loaded_at_first_need_kept_and_writes_no_file(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(home))
    with roads.open_local(tmp_path) as road:

        def with_the_engine():
            return [
                w for w in road.workers if any("onnxruntime" in m.path for m in w.memory_maps())
            ]

        road.convert(pdf_of(Page(EXACT)), "a.pdf")
        assert not with_the_engine()
        road.convert(scan_of([FACT]), "a.pdf")
        [worker] = with_the_engine()
        road.convert(scan_of([FACT]), "a.pdf")
        assert with_the_engine() == [worker]
        assert not worker.net_connections()
    assert not list(home.iterdir())
