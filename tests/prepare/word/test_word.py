"""A Word file is indexed with the numbers and the text that Word shows, or with a warning."""

import pytest

from tests.documents import TEXT, make_docx
from tests.prepare.office_files import (
    BODY,
    WORD_SMARTART,
    heading,
    level,
    list_of,
    newer,
    numbering,
    paragraph,
    run,
    with_part,
    with_smartart,
    word,
)
from tests.prepare.packages import edited
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack

OUTLINE = numbering(level("%1"), level("%1.%2"), level("(%3)", "lowerLetter"))
ARTICLES = level("Article %1", "upperRoman", 3)
FROM_SEVEN = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
HIDDEN = "<w:vanish/>"


def style(name, properties, parent="Normal", kind="paragraph"):
    return (
        f'<w:style w:type="{kind}" w:styleId="{name}"><w:name w:val="{name}"/>'
        f'<w:basedOn w:val="{parent}"/>{properties}</w:style>'
    )


def in_list(list_id, more=""):
    return f'<w:pPr><w:numPr><w:numId w:val="{list_id}"/></w:numPr>{more}</w:pPr>'


def shown(local, package):
    indexed = local.index(package, "a.docx")
    assert indexed.warnings == []
    return [line.lstrip("# ") for line in indexed.lines]


# What Word shows, and the arguments of `word`.
NUMBERED = {
    "clauses count along with their headings": (
        ["Article III A", "3.1 b", "3.2 c", "Article IV D", "4.1 e"],
        heading("A", 1)
        + paragraph("b", 1, 1)
        + paragraph("c", 1, 1)
        + heading("D", 1)
        + paragraph("e", 1, 1),
        numbering(ARTICLES, level("%1.%2", more="<w:isLgl/>")),
    ),
    "a skipped level has begun": (
        ["1.1 A", "2 B", "(a) C", "2.2 D"],
        heading("A", 1, 1) + heading("B", 1) + heading("C", 1, 2) + heading("D", 1, 1),
        OUTLINE,
    ),
    "a level need not restart": (
        ["Part 1 A", "§ 1 B", "Part 2 C", "§ 2 D"],
        heading("A", 1) + heading("B", 1, 1) + heading("C", 1) + heading("D", 1, 1),
        numbering(level("Part %1"), level("§ %2", more='<w:lvlRestart w:val="0"/>')),
    ),
    "lists of one definition share a count": (
        ["1 A", "2 B", "7 C", "8 D", "9 E"],
        heading("A", 1) + heading("B", 2) + heading("C", 3) + heading("D", 3) + heading("E", 1),
        OUTLINE + list_of(2, 1) + list_of(3, 1, FROM_SEVEN),
    ),
    "appendices have their own": (
        ["1 A", "Preface", "Appendix A B", "2 C"],
        heading("A", 1) + heading("Preface", 0) + heading("B", 2) + heading("C", 1),
        OUTLINE + numbering(level("Appendix %1", "upperLetter"), list_id=2),
    ),
    "styles state the list": (
        ["1 A", "1.1 B", "1.2 C", "D"],
        paragraph("A", style="Top")
        + paragraph("B", style="Sub")
        + paragraph("C", style="Like")
        + paragraph("D", 0, style="Top"),
        numbering(level("%1"), level("%1.%2", more='<w:pStyle w:val="Sub"/>')),
        style("Top", in_list(1, '<w:outlineLvl w:val="0"/>'))
        + style("Sub", "", "Top")
        + style("Like", "", "Sub"),
    ),
    "a list style holds the levels": (
        ["Article III A"],
        heading("A", 2),
        '<w:abstractNum w:abstractNumId="2"><w:numStyleLink w:val="Law"/></w:abstractNum>'
        + numbering(ARTICLES)
        + list_of(2, 2),
        style("Law", in_list(1), kind="numbering"),
    ),
    "a deleted heading does not count, and a hidden one does": (
        ["1 A", "4 D"],
        heading("A", 1)
        + heading("", 1, mark='<w:del w:id="1" w:author="A"/>')
        + heading("B", 1, mark=HIDDEN, look=HIDDEN)
        + heading("", 1, mark=HIDDEN)
        + heading("D", 1),
        OUTLINE,
    ),
    "a heading may be its number alone": (
        ["Article III", "b"],
        heading("", 1) + paragraph("b"),
        numbering(ARTICLES),
    ),
    "a number may touch its heading": (
        ["第十二章总则"],
        heading("总则", 1),
        numbering(level("第%1章", "chineseCounting", 12, '<w:suff w:val="nothing"/>')),
    ),
}


@pytest.mark.parametrize("case", NUMBERED)
def test_a_heading_has_the_number_that_word_shows(local, case):
    expected, *source = NUMBERED[case]
    assert shown(local, word(*source)) == expected


def test_numbers_are_written_in_their_script(local):
    twelfth = {
        "decimalZero": "12",
        "ordinal": "12th",
        "cardinalText": "Twelve",
        "russianUpper": "\N{CYRILLIC CAPITAL LETTER EM}",
        "thaiNumbers": "๑๒",
        "hindiNumbers": "१२",
        "ganada": "타",
        "hebrew2": "ל",
        "japaneseCounting": "十二",
    }
    lists = "".join(numbering(level("%1", f, 12), list_id=n) for n, f in enumerate(twelfth, 1))
    body = "".join(heading("A", n) for n, _ in enumerate(twelfth, 1))
    assert shown(local, word(body, lists)) == [f"{number} A" for number in twelfth.values()]


def test_a_number_whose_signs_we_do_not_know_is_in_digits_with_a_warning(local):
    in_words = word(heading("A", 1), numbering(level("Teil %1", "cardinalText", 3)))
    indexed = local.index(edited(in_words, "word/styles.xml", "en-US", "de-DE"), "a.docx")
    assert indexed.lines[0].endswith("# Teil 3 A")
    assert indexed.warnings == [Lack.NUMBERING_STYLE.value]


def test_figures_that_formatting_keeps_apart_stay_so_in_a_heading(local):
    raised = '<w:vertAlign w:val="superscript"/>'
    runs = (
        run("10") + run("-", raised) + run("5", raised) + run(" m at ") + run("30", "<w:strike/>")
    )
    body = heading("").replace("</w:p>", f"{runs}{run('45')}</w:p>")
    assert shown(local, word(body)) == ["10<sup>-5</sup> m at 30 45"]


def test_an_ordinary_list_stays_a_list(local):
    body = heading("A", 1) + paragraph("b", 2) + paragraph("c", 2) + paragraph("d", 1, 1)
    lists = numbering(ARTICLES, level("•", "bullet")) + numbering(level("%1."), list_id=2)
    items = local.json(word(body, lists), "a.docx")["texts"]
    assert [(item["text"], item.get("marker")) for item in items] == [
        ("Article III A", None),
        ("b", "1."),
        ("c", "2."),
        ("d", ""),
    ]


def test_smartart_is_indexed_in_its_place_and_order(local):
    package = word(paragraph("Before") + WORD_SMARTART + paragraph("After"))
    package = with_smartart(
        package, BODY, ["Master", ["Mate", "Cook"], "Pilot", "Spare"], ["Spare"]
    )
    assert shown(local, package) == ["Before", "Master", "Mate", "Cook", "Pilot", "After"]


def test_smartart_in_a_cell_stays_in_it(local):
    cells = f"<w:tc>{paragraph('Crew')}</w:tc><w:tc>{WORD_SMARTART}</w:tc>"
    package = word(f"<w:tbl><w:tblGrid/><w:tr>{cells}</w:tr></w:tbl>")
    [table] = local.index(with_smartart(package, BODY, ["Mate", "Cook"]), "a.docx").tables
    assert [cell.split() for cell in table.rows[0]] == [["Crew"], ["Mate", "Cook"]]


@pytest.mark.parametrize(
    "drawing",
    [
        WORD_SMARTART.replace("<w:r>", f"<w:r><w:rPr>{HIDDEN}</w:rPr>"),
        WORD_SMARTART.replace("<w:r>", '<w:del w:id="1"><w:r>').replace("</w:r>", "</w:r></w:del>"),
        WORD_SMARTART.replace("name=", 'hidden="1" name='),
        newer("", WORD_SMARTART),
    ],
    ids=["hidden run", "deleted", "hidden drawing", "fallback"],
)
def test_smartart_that_nobody_sees_is_left_out(local, drawing):
    assert shown(local, with_smartart(word(paragraph(TEXT) + drawing), BODY, ["Mate"])) == [TEXT]


def test_text_in_any_wrapper_is_indexed(local):
    ruby = f"<w:ruby><w:rt>{run('みなと')}</w:rt><w:rubyBase>{run('港')}</w:rubyBase></w:ruby>"
    body = (
        f'<w:p><w:dir w:val="rtl">{run("נמל")}</w:dir></w:p>'
        f'<w:customXml w:element="a"><w:customXmlPr/>{paragraph("Tagged")}</w:customXml>'
        f"<w:p>{run('古い')}<w:r>{ruby}</w:r>{run('です')}</w:p>"
        '<w:p><w:r><w:pict><v:shape><v:textpath string="Regatta"/></v:shape></w:pict></w:r></w:p>'
    )
    assert shown(local, word(body)) == ["נמל", "Tagged", "古い港です", "Regatta"]


@pytest.mark.parametrize(
    ("kind", "name", "use", "lack"),
    [
        ("aFChunk", "page.html", '<w:altChunk r:id="rId90"/>', Lack.IMPORTED_TEXT),
        ("package", "fees.xlsx", '<w:p><o:OLEObject r:id="rId90"/></w:p>', Lack.EMBEDDED_FILES),
        ("image", "plan.EMF", '<w:p><v:imagedata r:id="rId90"/></w:p>', Lack.DRAWINGS),
        ("aFChunk", "left-behind.html", "", None),
    ],
)
def test_content_that_docling_skips_is_told(local, kind, name, use, lack):
    indexed = local.index(with_part(word(paragraph(TEXT) + use), BODY, kind, name), "a.docx")
    assert (indexed.lines, indexed.warnings) == ([TEXT], [lack.value] if lack else [])


def test_a_document_that_is_all_imported_says_so(local):
    package = with_part(word('<w:altChunk r:id="rId90"/>'), BODY, "aFChunk", "page.html")
    assert local.failure(package, "a.docx") == errors.ImportedTextOnly.message


def test_any_other_text_that_docling_skips_is_told(local):
    control = f"<w:sdt><w:sdtContent>{run('Quay 9')}</w:sdtContent></w:sdt>"
    link = f'<w:p><w:hyperlink w:anchor="a">{control}</w:hyperlink></w:p>'
    indexed = local.index(word(paragraph(TEXT) + link), "a.docx")
    assert (indexed.lines, indexed.warnings) == ([TEXT], [Lack.SOME_TEXT.value])


def test_text_that_is_rightly_skipped_or_respelt_brings_no_warning(local):
    pieces = [
        run("Shown "),
        run("Zq", HIDDEN),
        run("Xj", '<w:rStyle w:val="Secret"/>'),
        '<w:del w:id="1"><w:r><w:delText>Vk</w:delText></w:r></w:del>',
        "<w:r><w:instrText>PAGEREF _Toc7</w:instrText></w:r>",
        run("b", '<w:rFonts w:ascii="Symbol"/>'),
    ]
    secret = style("Secret", f"<w:rPr>{HIDDEN}</w:rPr>", kind="character")
    assert shown(local, word(f"<w:p>{''.join(pieces)}</w:p>", "", secret)) == ["Shown β"]
    assert local.index(make_docx(), "a.docx").warnings == []


def test_text_that_a_merged_cell_covers_brings_no_warning(local):
    rows = (
        f"<w:tr><w:tc><w:tcPr><w:vMerge{start}/></w:tcPr>{paragraph('Oban')}</w:tc>"
        f"<w:tc>{paragraph(fee)}</w:tc></w:tr>"
        for start, fee in [(' w:val="restart"', "4"), ("", "5")]
    )
    table = f"<w:tbl><w:tblGrid><w:gridCol/><w:gridCol/></w:tblGrid>{''.join(rows)}</w:tbl>"
    assert shown(local, word(table)) == ["[Oban|4] [Oban|5]"]
