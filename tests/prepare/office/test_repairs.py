"""Office files that Docling alone refuses or misreads."""

import io
from contextlib import suppress
from functools import partial

import docx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests import documents
from tests.documents import TEXT, make_docx, make_pptx, make_xlsx
from tests.peers.docling import converter, zip_of
from tests.prepare.office_files import (
    SCHEMAS,
    SLIDE,
    WORD_SMARTART,
    A,
    comparison,
    deck,
    heading,
    level,
    newer,
    numbering,
    paragraph,
    run,
    slide_smartart,
    text_box,
    with_part,
    with_smartart,
    word,
)
from tests.prepare.packages import edited, members_of, without
from trio_adapter.causes import errors

BODY, SHEET, TYPES = "word/document.xml", "xl/worksheets/sheet1.xml", r"\[Content_Types].xml"
LINKS = "word/_rels/document.xml.rels"
OFFICE = "application/vnd.openxmlformats-officedocument"


def strict(package):
    transitional = r"http://schemas.openxmlformats.org/(?!package|markup)(\w+)/2006/"
    package = edited(package, r".*\.(xml|rels)", transitional, r"http://purl.oclc.org/ooxml/\1/")
    return edited(package, "_rels/.rels", "extended-properties", "extendedProperties")


def declared(package, kind):
    return edited(package, TYPES, r'application/[^"]*\.main\+xml', f"{kind}.main+xml")


def linked(package, part, target, kind="image"):
    kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
    link = f'<Relationship Id="rId99" Type="{kind}" Target="{target}"/>'
    return edited(package, part, "(?=</Relationships>)", link)


def moved(package, part, words):
    plain = f"<w:r><w:t>{words}</w:t></w:r>"
    ends = "".join(
        f'<w:{end} w:id="1" w:author="A">{plain}</w:{end}>' for end in ("moveFrom", "moveTo")
    )
    return edited(package, part, plain, ends)


def with_cells(*cells):
    rows = "".join(f'<row r="{n}"><c r="A{n}"{cell}</c></row>' for n, cell in enumerate(cells, 1))
    book = documents.workbook_of([["x"]])
    return edited(book, SHEET, "(?s)<sheetData>.*</sheetData>", f"<sheetData>{rows}</sheetData>")


def with_a_header():
    document = docx.Document(io.BytesIO(make_docx()))
    document.sections[0].header.paragraphs[0].text = "Port of Oban"
    return documents.saved(document)


def with_a_chart_beside_its_picture():
    data = CategoryChartData()
    data.categories = ["May"]
    data.add_series("Landings", [4])
    charts = f"{SCHEMAS}/drawingml/2006/chart"
    chart = (
        f'<w:r><w:drawing><wp:inline><a:graphic {A}><a:graphicData uri="{charts}">'
        f'<c:chart xmlns:c="{charts}" r:id="rId90"/></a:graphicData></a:graphic></wp:inline>'
        "</w:drawing></w:r>"
    )
    package = edited(make_docx(), BODY, "(?<=</w:drawing></w:r>)", chart)
    return with_part(package, BODY, "chart", "chart1.xml", data.xml_bytes(XL_CHART_TYPE.PIE))


DROP_DOWN = (
    f'<w:p>{run("Port: ")}<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList>'
    '<w:result w:val="1"/><w:listEntry w:val="Oban"/><w:listEntry w:val="Mull"/></w:ddList>'
    "</w:ffData></w:fldChar></w:r><w:r><w:instrText>FORMDROPDOWN</w:instrText></w:r>"
    '<w:r><w:fldChar w:fldCharType="end"/></w:r></w:p>'
)

# For each repair, files that Docling cannot read without it: a name, a maker and the right words.
NEEDED = {
    "use_transitional_namespaces": [
        ("a.xlsx", lambda: strict(make_xlsx()), TEXT),
        ("a.PPTX", lambda: strict(make_pptx()), TEXT),
    ],
    "declare_a_plain_document": [
        (
            "a.docm",
            lambda: declared(make_docx(), "application/vnd.ms-word.document.macroEnabled"),
            TEXT,
        ),
        (
            "a.DOTM",
            lambda: declared(make_docx(), "application/vnd.ms-word.template.macroEnabledTemplate"),
            TEXT,
        ),
        ("a.dotx", lambda: declared(make_docx(), f"{OFFICE}.wordprocessingml.template"), TEXT),
        ("a.potx", lambda: declared(make_pptx(), f"{OFFICE}.presentationml.template"), TEXT),
        ("a.ppsx", lambda: declared(make_pptx(), f"{OFFICE}.presentationml.slideshow"), TEXT),
        (
            "a.ppsm",
            lambda: declared(make_pptx(), "application/vnd.ms-powerpoint.slideshow.macroEnabled"),
            TEXT,
        ),
    ],
    "mend_dangling_relationships": [
        ("a.docx", lambda: linked(make_docx(), LINKS, "../NULL"), TEXT),
        ("a.docx", lambda: without(make_docx(), "word/media/.*"), TEXT),
        ("a.docx", lambda: without(with_a_header(), "word/header1.xml"), TEXT),
        ("a.docx", lambda: edited(make_docx(), LINKS, "media/image", r"Media\\Image"), TEXT),
        ("a.xlsx", lambda: without(make_xlsx(), "xl/drawings/drawing1.xml"), TEXT),
        ("a.xlsx", lambda: without(make_xlsx(), "xl/media/.*"), TEXT),
    ],
    "accept_tracked_moves": [("a.docx", lambda: moved(make_docx(), BODY, TEXT), TEXT)],
    "unwrap_text": [("a.docx", lambda: word(f"<w:p><w:dir>{run(TEXT)}</w:dir></w:p>"), TEXT)],
    "spell_out_raised_text": [
        ("a.docx", lambda: word(heading("2", look='<w:vertAlign w:val="superscript"/>')), "2</sup>")
    ],
    "write_out_numbers": [
        (
            "a.docx",
            lambda: word(heading("Dues", 1), numbering(level("Article %1", "upperRoman", 3))),
            "Article III Dues",
        )
    ],
    "part_words_at_breaks": [
        (
            "a.docx",
            lambda: word(f'<w:p>{run("450")}<w:r><w:br w:type="page"/></w:r>{run("12")}</w:p>'),
            "450 12",
        )
    ],
    "write_out_choices": [("a.docx", lambda: word(DROP_DOWN), "Port: Mull")],
    "part_charts_from_pictures": [("a.docx", with_a_chart_beside_its_picture, "Landings")],
    "write_out_word_drawings": [
        ("a.docx", lambda: with_smartart(word(WORD_SMARTART), BODY, [TEXT]), TEXT)
    ],
    "unwrap_newer_shapes": [("a.pptx", lambda: deck(newer(text_box(TEXT), "")), TEXT)],
    "write_out_slide_smartart": [
        ("a.pptx", lambda: with_smartart(deck(slide_smartart()), SLIDE, [TEXT]), TEXT)
    ],
    "group_titled_columns": [("a.pptx", comparison, "Runs hourly Bridge")],
    "show_uncached_formulas": [
        ("a.xlsx", lambda: documents.workbook_of([["Total", "=SUM(B2:B3)"]]), "=SUM(B2:B3)"),
    ],
    "complete_empty_fills": [
        (
            "a.xlsx",
            lambda: edited(make_xlsx(), "xl/styles.xml", "</fills>", "<fill/></fills>"),
            TEXT,
        ),
        ("a.xlsx", lambda: edited(make_xlsx(), "xl/styles.xml", "<patternFill ?/>", " "), TEXT),
    ],
}
CASES = [
    pytest.param(*case, id=f"{repair}-{number}")
    for repair, cases in NEEDED.items()
    for number, case in enumerate(cases)
]


def test_every_repair_has_a_case():
    from trio_adapter.prepare.office.repairs import REPAIRS

    assert [repair.edit.__name__ for repair in REPAIRS] == list(NEEDED)


@pytest.mark.parametrize(("name", "make", "words"), CASES)
def test_a_repaired_file_is_indexed(local, name, make, words):
    assert local.index(make(), name).text.count(words) == 1


@pytest.mark.parametrize(("name", "make", "words"), CASES)
def test_docling_still_needs_the_repair(name, make, words):
    from docling_core.types.io import DocumentStream

    markdown = ""
    with suppress(RuntimeError):
        source = DocumentStream(name=name, stream=io.BytesIO(make()))
        markdown = converter().convert(source).document.export_to_markdown()
    markdown = " ".join(markdown.replace("\n- ", " ").split())
    assert words not in markdown, "Docling reads this by itself, so the repair can go"


def test_a_link_whose_target_is_lost_keeps_its_text(local):
    plain = f"<w:r><w:t>{TEXT}</w:t></w:r>"
    package = edited(make_docx(), BODY, plain, f'<w:hyperlink r:id="rId99">{plain}</w:hyperlink>')
    package = linked(package, LINKS, "lost.docx", "hyperlink")
    assert local.index(package, "a.docx").text.count(TEXT) == 1


def noting(given, content):
    from docling_core.types.doc import DoclingDocument

    given.append(content)
    return DoclingDocument(name="a")


def test_a_file_that_needs_no_repair_is_not_rewritten():
    from docling.datamodel.base_models import InputFormat

    from trio_adapter.prepare.office import reading

    for suffix, content in [
        ("docx", make_docx("template.main+xml")),
        ("docx", strict(make_docx())),
        ("docx", word(heading("Scope") + paragraph("Row", list_id=1), numbering(level("%1.")))),
        ("docx", linked(make_docx(), LINKS, "#bookmark", "hyperlink")),
        ("pptx", make_pptx('xmlns="http://purl.oclc.org/ooxml/drawingml/main"')),
        ("pptx", declared(make_pptx(), "application/vnd.ms-powerpoint.presentation.macroEnabled")),
        ("xlsx", make_xlsx()),
        ("xlsx", with_cells("><f>1+1</f><v>2</v>", ' t="str"><f>""</f><v></v>')),
    ]:
        given = []
        reading.read(InputFormat(suffix), content, partial(noting, given))
        assert given == [content]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.docx", lambda: strict(make_docx())),
        ("a.docx", lambda: strict(moved(make_docx(), BODY, TEXT))),
        ("a.docx", lambda: declared(make_docx(), "application/vnd.ms-word.document.macroEnabled")),
        ("a.docx", lambda: without(make_docx(), "word/(numbering|settings|theme/theme1).xml")),
        (
            "a.pptm",
            lambda: declared(
                make_pptx(), "application/vnd.ms-powerpoint.presentation.macroEnabled"
            ),
        ),
        ("a.pptx", lambda: without(make_pptx(), "ppt/media/.*")),
        ("a.pptx", lambda: linked(make_pptx(), "ppt/slides/_rels/.*", "NULL")),
        ("a.pptx", lambda: linked(make_pptx(), "ppt/slides/_rels/.*", "NULL", "slide")),
        ("a.xlsx", lambda: linked(make_xlsx(), "xl/_rels/.*", "unused.xml", "worksheet")),
        ("a.xlsm", lambda: declared(make_xlsx(), "application/vnd.ms-excel.sheet.macroEnabled")),
        ("a.xltx", lambda: declared(make_xlsx(), f"{OFFICE}.spreadsheetml.template")),
        ("a.xlsx", lambda: linked(make_xlsx(), "xl/worksheets/_rels/.*", "../c.xml", "comments")),
    ],
)
def test_their_relatives_are_indexed_too(local, name, make):
    indexed = local.index(make(), name)
    assert TEXT in indexed.text
    assert indexed.tables[0].rows == documents.TABLE


def test_a_picture_is_found_whatever_the_case_of_its_name(local):
    members = members_of(make_docx())
    members["word/media/IMAGE1.PNG"] = members.pop("word/media/image1.png")
    assert len(local.index(zip_of(members), "a.docx").pictures) == 1


@pytest.mark.parametrize(
    ("name", "make", "part"),
    [("a.pptx", make_pptx, "ppt/slides/slide1.xml"), ("a.xlsx", make_xlsx, SHEET)],
)
def test_a_lost_slide_or_sheet_is_not_covered_up(local, name, make, part):
    assert local.failure(without(make(), part), name) == errors.CouldNotConvert.message


def test_moved_text_is_read_once_wherever_it_is(local):
    package = moved(with_a_header(), "word/header1.xml", "Port of Oban")
    for words in (documents.HEADING, "Mallaig"):
        package = moved(package, BODY, words)
    document = local.json(package, "a.docx")
    texts = [item["text"] for item in document["texts"]]
    assert (texts.count(documents.HEADING), texts.count("Port of Oban")) == (1, 1)
    assert local.index(package, "a.docx").tables[0].rows == documents.TABLE


def test_a_shared_formula_that_cannot_be_parsed_costs_no_other_cell(local):
    book = with_cells(
        '><f t="shared" ref="A1:A2" si="0">B1+#SPILL!</f>',
        '><f t="shared" si="0"/>',
        "><f>1+1</f>",
    )
    assert local.index(book, "a.xlsx").text.split()[-3:] == ["=B1+#SPILL!", "=", "=1+1"]


def test_a_formula_shows_only_where_its_value_is_missing(local):
    book = with_cells(
        "><f>1+1</f><v>2</v>",
        '><f t="shared" ref="A2:A4" si="0">B2*$C$1</f><v>6</v>',
        '><f t="shared" si="0"/>',
        '><f t="shared" si="0"></f><v/>',
        ' t="str"><f>IF(B5&lt;1,"a","b")</f>',
        ' t="str"><f>""</f><v></v>',
    )
    [table] = local.index(book, "a.xlsx").tables
    assert table.rows == [["2"], ["6"], ["=B3*$C$1"], ["=B4*$C$1"], ['=IF(B5<1,"a","b")']]
