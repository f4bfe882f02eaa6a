"""Office files that Docling alone refuses or misreads."""

import io
from contextlib import suppress

import docx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests import documents
from tests.bundle.mending import recovered
from tests.documents import TEXT, make_docx, make_pptx
from tests.peers import lightrag
from tests.peers.docling import zip_of
from tests.peers.stock_docling import convert, saved_as_by_atlas
from tests.prepare.office_files import (
    BODY,
    DELETED,
    HIDDEN,
    PICTURE,
    RAISED,
    SCHEMAS,
    SLIDE,
    WORD_SMARTART,
    A,
    banner,
    charted,
    checkbox,
    comparison,
    deck,
    drawn_run,
    field,
    heading,
    in_word,
    level,
    line,
    newer,
    note_mark,
    numbered,
    numbering,
    paragraph,
    row,
    run,
    section,
    slide_smartart,
    slide_table,
    table,
    text_box,
    with_a_merged_table,
    with_margins,
    with_notes,
    with_part,
    with_smartart,
    word,
)
from tests.prepare.packages import edited, members_of, open_document, without
from trio_adapter.causes import errors
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.preparer import EDITS
from trio_adapter.prepare.slides.edits import POWERPOINT
from trio_adapter.prepare.word.edits import STORY_EDITS

TYPES = r"\[Content_Types].xml"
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
DROP_CAP = line('<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>', run("H"))
EMOJI = f"<w:r>{newer('<a14:symEx/>', '<w:t>✅</w:t>')}</w:r>"
CUT_BY_A_LINK = '<text:p><text:a xlink:href="https://example.org">link</text:a>s</text:p>'
TWO_IN_AN_ITEM = (
    "<text:list><text:list-item><text:p>450</text:p><text:p>12</text:p>"
    "</text:list-item></text:list>"
)
CONTROL = f"<w:sdt><w:sdtContent>{run('450')}<w:r><w:tab/></w:r>{run('12')}</w:sdtContent></w:sdt>"


def between(unseen):
    return word(paragraph("Before") + unseen + paragraph("After"))


def box_in_a_run(look="", style=""):
    box = f"<v:textbox><w:txbxContent>{paragraph('Offer 90')}</w:txbxContent></v:textbox>"
    shape = f'<w:pict><v:shape style="{style}">{box}</v:shape></w:pict>'
    return line(f"<w:r><w:rPr>{look}</w:rPr>{shape}</w:r>")


def in_font(font, text):
    return deck(text_box(f"<a:r><a:rPr><a:{font}/></a:rPr><a:t>{text}</a:t></a:r>"))


# For each repair, files that Docling cannot read without it: a name, a maker and the right words.
NEEDED = {
    "use_transitional_namespaces": [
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
    ],
    "accept_tracked_changes": [
        ("a.docx", lambda: moved(make_docx(), BODY, TEXT), TEXT),
        ("a.docx", lambda: between(table(row("Jura", "19", properties=DELETED))), "Before After"),
    ],
    "drop_hidden_text": [("a.docx", lambda: between(box_in_a_run(look=HIDDEN)), "Before After")],
    "drop_hidden_drawings": [
        ("a.docx", lambda: between(box_in_a_run(style="visibility:hidden")), "Before After")
    ],
    "drop_unmarked_notes": [
        (
            "a.docx",
            lambda: with_notes(word(line(note_mark(1), note_mark(3))), map(paragraph, "ABC")),
            "A C",
        )
    ],
    "unwrap_emoji": [("a.docx", lambda: word(line(run("Done "), EMOJI)), "Done ✅")],
    "unwrap_content_controls": [("a.docx", lambda: word(line(CONTROL)), "450 12")],
    "join_drop_caps": [("a.docx", lambda: word(DROP_CAP + paragraph("arvest")), "Harvest")],
    "write_out_checkboxes": [
        ("a.docx", lambda: word(line(checkbox(True), run("A"), checkbox(False), run("B"))), "☐ B")
    ],
    "part_words_at_pictures": [
        ("a.docx", lambda: word(line(run("450"), PICTURE, run("12"))), "450 12")
    ],
    "part_words_at_note_marks": [
        ("a.docx", lambda: word(line(run("450"), note_mark(1), run("12"))), "450 12")
    ],
    "number_lists": [("a.pptx", lambda: deck(slide_table("Step", numbered("Moor"))), "1. Moor")],
    "write_out_headers": [("a.docx", with_a_header, "Port of Oban")],
    "drop_shapes_off_slides": [
        ("a.pptx", lambda: deck(text_box("A"), text_box("B", 12, 2), text_box("C", top=3)), "A C")
    ],
    "spell_out_drawn_looks": [
        (
            "a.pptx",
            lambda: deck(text_box(drawn_run("2025") + drawn_run("1", 'baseline="30000"'))),
            "2025<sup>1</sup>",
        )
    ],
    "write_out_symbols": [
        ("a.pptx", lambda: in_font('latin typeface="Symbol"', "5 m"), "5 μ"),
        ("a.pptx", lambda: in_font('sym typeface="Wingdings"', "&#xF0FE; box"), "☒ box"),
    ],
    "take_out_banners": [
        ("a.docx", lambda: word(table(banner("Dues"), row("A", "B"))), "Dues [A|B]"),
        ("a.pptx", lambda: with_a_merged_table(["Dues"], ["A", "B"]), "Dues [A|B]"),
    ],
    "write_out_charts": [("a.pptx", lambda: charted("0.0%"), "12.5%")],
    "write_out_chart": [("a.docx", lambda: in_word(charted("0.0%")), "12.5%")],
    "empty_covered_cells": [
        ("a.pptx", lambda: deck(slide_table("A", "B", last='hMerge="1"')), "[A|]")
    ],
    "unwrap_text": [("a.docx", lambda: word(f"<w:p><w:dir>{run(TEXT)}</w:dir></w:p>"), TEXT)],
    "spell_out_looks": [("a.docx", lambda: word(heading("2", look=RAISED)), "2</sup>")],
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
    "write_out_drawings": [
        ("a.docx", lambda: with_smartart(word(WORD_SMARTART), BODY, [TEXT]), TEXT)
    ],
    "keep_words_whole": [("a.odt", lambda: open_document("text", CUT_BY_A_LINK), "links")],
    "keep_words_apart": [("a.odt", lambda: open_document("text", TWO_IN_AN_ITEM), "450 12")],
    "unwrap_newer_shapes": [("a.pptx", lambda: deck(newer(text_box(TEXT), "")), TEXT)],
    "write_out_slide_smartart": [
        ("a.pptx", lambda: with_smartart(deck(slide_smartart()), SLIDE, [TEXT]), TEXT)
    ],
    "group_titled_columns": [("a.pptx", comparison, "Runs hourly Bridge")],
}
CASES = [
    pytest.param(*case, id=f"{repair}-{number}")
    for repair, cases in NEEDED.items()
    for number, case in enumerate(cases)
]


def test_every_repair_has_a_case():
    edits = [*STORY_EDITS, *(repair.edit for repair in POWERPOINT)]
    assert {edit.__name__ for edit in edits} - set(NEEDED) == {"note_skipped_text"}


@pytest.mark.parametrize(("name", "make", "words"), CASES)
def test_a_repaired_file_is_indexed(both, name, make, words):
    assert " ".join(both.index(make(), name).lines).count(words) == 1


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    with lightrag.ir_builder(lightrag.VERSIONS[-1], tmp_path_factory.mktemp("ir")) as build:
        yield build


@pytest.mark.parametrize(("name", "make", "words"), CASES)
def test_docling_still_needs_the_repair(build, name, make, words):
    indexed = ""
    with suppress(RuntimeError):
        indexed = build(recovered(saved_as_by_atlas(convert(name, make()))))["indexed"]
    assert words not in " ".join(indexed.split()), "Docling reads this, so the repair can go"


def test_a_link_whose_target_is_lost_keeps_its_text(both):
    plain = f"<w:r><w:t>{TEXT}</w:t></w:r>"
    package = edited(make_docx(), BODY, plain, f'<w:hyperlink r:id="rId99">{plain}</w:hyperlink>')
    package = linked(package, LINKS, "lost.docx", "hyperlink")
    assert both.index(package, "a.docx").text.count(TEXT) == 1


def test_a_file_that_needs_no_repair_is_not_rewritten():
    for suffix, content in [
        ("docx", make_docx("template.main+xml")),
        ("docx", strict(make_docx())),
        ("docx", word(heading("Scope") + paragraph("Row", list_id=1), numbering(level("%1.")))),
        ("docx", linked(make_docx(), LINKS, "#bookmark", "hyperlink")),
        ("docx", word(line(run("10"), run("5", RAISED), run("30", "<w:strike/>")))),
        ("docx", with_margins(word(section(default="footer1")), footer1=line(field("PAGE", "3")))),
        ("docx", make_pptx()),
        ("docx", in_word(charted())),
        ("pptx", charted()),
        ("pptx", with_a_merged_table(["A", "B"])),
        ("docx", b"%PDF-1.4 with an attachment " + moved(make_docx(), BODY, TEXT)),
        ("odt", open_document("text", "<text:p>A <text:span>plain</text:span> text</text:p>")),
        ("pptx", make_pptx('xmlns="http://purl.oclc.org/ooxml/drawingml/main"')),
        ("pptx", declared(make_pptx(), "application/vnd.ms-powerpoint.presentation.macroEnabled")),
    ]:
        draft = Draft(suffix, content)
        EDITS[suffix](draft)
        assert (draft.content, draft.lacks) == (content, [])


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
    ],
)
def test_their_relatives_are_indexed_too(both, name, make):
    indexed = both.index(make(), name)
    assert TEXT in indexed.text
    assert indexed.tables[0].rows == documents.TABLE


def test_a_picture_is_found_whatever_the_case_of_its_name(both):
    members = members_of(make_docx())
    members["word/media/IMAGE1.PNG"] = members.pop("word/media/image1.png")
    assert len(both.index(zip_of(members), "a.docx").pictures) == 1


def test_a_lost_slide_is_not_covered_up(both):
    assert both.failure(without(make_pptx(), SLIDE), "a.pptx") == errors.CouldNotConvert.message


def test_moved_text_is_read_once_wherever_it_is(both):
    package = moved(with_a_header(), "word/header1.xml", "Port of Oban")
    for words in (documents.HEADING, "Mallaig"):
        package = moved(package, BODY, words)
    indexed = both.index(package, "a.docx")
    assert (indexed.text.count(documents.HEADING), indexed.text.count("Port of Oban")) == (1, 1)
    assert indexed.tables[0].rows == documents.TABLE
