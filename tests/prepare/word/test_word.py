"""A Word file is indexed with the numbers and the text that Word shows, or with a warning."""

import pytest

from tests.documents import TEXT, make_docx, picture
from tests.prepare.office_files import (
    BODY,
    DELETED,
    HIDDEN,
    PICTURE,
    RAISED,
    WORD_SMARTART,
    banner,
    checkbox,
    deleted,
    field,
    heading,
    level,
    line,
    list_of,
    newer,
    note_mark,
    numbering,
    paragraph,
    row,
    run,
    table,
    with_notes,
    with_part,
    with_smartart,
    word,
)
from tests.prepare.packages import edited
from tests.prepare.word import generated
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack

OUTLINE = numbering(level("%1"), level("%1.%2"), level("(%3)", "lowerLetter"))
ARTICLES = level("Article %1", "upperRoman", 3)
FROM_SEVEN = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'


def style(name, properties, parent="Normal", kind="paragraph"):
    return (
        f'<w:style w:type="{kind}" w:styleId="{name}"><w:name w:val="{name}"/>'
        f'<w:basedOn w:val="{parent}"/>{properties}</w:style>'
    )


def in_list(list_id, more=""):
    return f'<w:pPr><w:numPr><w:numId w:val="{list_id}"/></w:numPr>{more}</w:pPr>'


def shown(both, package):
    indexed = both.index(package, "a.docx")
    assert indexed.warnings == []
    return [each.lstrip("# ") for each in indexed.lines]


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
        + heading("", 1, mark=DELETED)
        + heading("B", 1, mark=HIDDEN, look=HIDDEN)
        + heading("", 1, mark=HIDDEN)
        + heading("D", 1),
        OUTLINE,
    ),
    "a section break on a line of its own does not count": (
        ["1 a", "2 b", "3 c"],
        paragraph("a", 1)
        + (paragraph("", 1) + paragraph("b", 1)).replace("</w:pPr>", "<w:sectPr/></w:pPr>")
        + paragraph("c", 1),
        OUTLINE,
    ),
    "a patent pads its numbers": (
        ["[0009] a", "[0010] b"],
        paragraph("a", 1) + paragraph("b", 1),
        numbering(level("[%1]", 'custom" w:format="0001, 0002, 0003, ...', 9)),
    ),
    "a heading may be its number alone": (
        ["Article III", "b"],
        heading("", 1) + paragraph("b"),
        numbering(ARTICLES),
    ),
    "a list has its own brackets, and goes on after a paragraph": (
        ["(4) a", "(a) b", "Wait", "(5) c"],
        paragraph("a", 1) + paragraph("b", 1, 1) + paragraph("Wait") + paragraph("c", 1),
        numbering(level("(%1)", start=4), level("(%2)", "lowerLetter")),
    ),
    "a sublevel need not name the one above it": (
        ["1. a", "1. b", "2. c", "d", "2. e"],
        "".join(paragraph(text, 1, int(depth)) for text, depth in ["a0", "b1", "c1", "d2", "e0"]),
        numbering(level("%1."), level("%2."), level("-", "bullet")),
    ),
    "cells count, unless deleted or covered": (
        ["[1.|Oban] [1.|Mull] [2.|a) Skye]"],
        table(
            row('<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>' + paragraph("", 1), "Oban"),
            row("<w:tcPr><w:vMerge/></w:tcPr>" + paragraph("", 1), "Mull"),
            row(paragraph("", 1), "Jura", properties=DELETED),
            row(paragraph("", 1), paragraph("Skye", 2)),
        ),
        numbering(level("%1.")) + numbering(level("%1)", "lowerLetter"), list_id=2),
    ),
    "a bullet may be a checkbox": (["☐ a"], paragraph("a", 1), numbering(level("☐", "bullet"))),
    "a number never joins a word": (
        ["Part 1 2025"],
        heading("2025", 1),
        numbering(level("Part %1", more='<w:suff w:val="nothing"/>')),
    ),
    "a number may touch its heading": (
        ["第十二章总则"],
        heading("总则", 1),
        numbering(level("第%1章", "chineseCounting", 12, '<w:suff w:val="nothing"/>')),
    ),
}


@pytest.mark.parametrize("case", NUMBERED)
def test_a_paragraph_has_the_number_that_word_shows(both, case):
    expected, *source = NUMBERED[case]
    assert shown(both, word(*source)) == expected


def test_numbers_are_written_in_their_script(both):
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
    assert shown(both, word(body, lists)) == [f"{number} A" for number in twelfth.values()]


def test_a_number_whose_signs_we_do_not_know_is_in_digits_with_a_warning(both):
    in_words = word(heading("A", 1), numbering(level("Teil %1", "cardinalText", 3)))
    indexed = both.index(edited(in_words, "word/styles.xml", "en-US", "de-DE"), "a.docx")
    assert indexed.lines[0].endswith("# Teil 3 A")
    assert indexed.warnings == [Lack.NUMBERING_STYLE.value]


def test_figures_that_formatting_keeps_apart_stay_so_in_a_heading(both):
    runs = (
        run("10") + run("-", RAISED) + run("5", RAISED) + run(" m at ") + run("30", "<w:strike/>")
    )
    body = heading("").replace("</w:p>", f"{runs}{run('45')}</w:p>")
    assert shown(both, word(body)) == ["10<sup>-5</sup> m at 30 45"]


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


def test_smartart_is_indexed_in_its_place_and_order(both):
    package = word(paragraph("Before") + WORD_SMARTART + paragraph("After"))
    package = with_smartart(
        package, BODY, ["Master", ["Mate", "Cook"], "Pilot", "Spare"], ["Spare"]
    )
    assert shown(both, package) == ["Before", "Master", "Mate", "Cook", "Pilot", "After"]


def test_smartart_in_a_cell_stays_in_it(both):
    cells = f"<w:tc>{paragraph('Crew')}</w:tc><w:tc>{WORD_SMARTART}</w:tc>"
    package = word(f"<w:tbl><w:tblGrid/><w:tr>{cells}</w:tr></w:tbl>")
    [crew] = both.index(with_smartart(package, BODY, ["Mate", "Cook"]), "a.docx").tables
    assert [cell.split() for cell in crew.rows[0]] == [["Crew"], ["Mate", "Cook"]]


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
def test_smartart_that_nobody_sees_is_left_out(both, drawing):
    assert shown(both, with_smartart(word(paragraph(TEXT) + drawing), BODY, ["Mate"])) == [TEXT]


def test_text_in_any_wrapper_is_indexed(both):
    ruby = f"<w:ruby><w:rt>{run('みなと')}</w:rt><w:rubyBase>{run('港')}</w:rubyBase></w:ruby>"
    body = (
        f'<w:p><w:dir w:val="rtl">{run("נמל")}</w:dir></w:p>'
        f'<w:customXml w:element="a"><w:customXmlPr/>{paragraph("Tagged")}</w:customXml>'
        f"<w:p>{run('古い')}<w:r>{ruby}</w:r>{run('です')}</w:p>"
        '<w:p><w:r><w:pict><v:shape><v:textpath string="Regatta"/></v:shape></w:pict></w:r></w:p>'
    )
    assert shown(both, word(body)) == ["נמל", "Tagged", "古い港です", "Regatta"]


@pytest.mark.parametrize(
    ("kind", "name", "use", "lack"),
    [
        ("aFChunk", "page.html", '<w:altChunk r:id="rId90"/>', Lack.IMPORTED_TEXT),
        ("package", "fees.xlsx", '<w:p><o:OLEObject r:id="rId90"/></w:p>', Lack.EMBEDDED_FILES),
        ("image", "plan.EMF", '<w:p><v:imagedata r:id="rId90"/></w:p>', Lack.DRAWINGS),
        ("aFChunk", "left-behind.html", "", None),
    ],
)
def test_content_that_docling_skips_is_told(both, kind, name, use, lack):
    indexed = both.index(with_part(word(paragraph(TEXT) + use), BODY, kind, name), "a.docx")
    assert (indexed.lines, indexed.warnings) == ([TEXT], [lack.value] if lack else [])


def test_a_document_that_is_all_imported_says_so(both):
    package = with_part(word('<w:altChunk r:id="rId90"/>'), BODY, "aFChunk", "page.html")
    assert both.failure(package, "a.docx") == errors.ImportedTextOnly.message


def test_any_other_text_that_docling_skips_is_told(both):
    indexed = both.index(word(paragraph(TEXT) + line(newer(run("Quay 9"), ""))), "a.docx")
    assert (indexed.lines, indexed.warnings) == ([TEXT], [Lack.SOME_TEXT.value])


def test_text_that_is_rightly_skipped_or_respelt_brings_no_warning(both):
    pieces = [
        run("Shown "),
        run("Zq", HIDDEN),
        run("Xj", '<w:rStyle w:val="Secret"/>'),
        '<w:del w:id="1"><w:r><w:delText>Vk</w:delText></w:r></w:del>',
        "<w:r><w:instrText>PAGEREF _Toc7</w:instrText></w:r>",
        run("b", '<w:rFonts w:ascii="Symbol"/>'),
    ]
    secret = style("Secret", f"<w:rPr>{HIDDEN}</w:rPr>", kind="character")
    assert shown(both, word(f"<w:p>{''.join(pieces)}</w:p>", "", secret)) == ["Shown β"]
    assert both.index(make_docx(), "a.docx").warnings == []


def test_text_that_a_merged_cell_covers_brings_no_warning(both):
    rows = (
        f"<w:tr><w:tc><w:tcPr><w:vMerge{start}/></w:tcPr>{paragraph('Oban')}</w:tc>"
        f"<w:tc>{paragraph(fee)}</w:tc></w:tr>"
        for start, fee in [(' w:val="restart"', "4"), ("", "5")]
    )
    fees = f"<w:tbl><w:tblGrid><w:gridCol/><w:gridCol/></w:tblGrid>{''.join(rows)}</w:tbl>"
    assert shown(both, word(fees)) == ["[Oban|4] [Oban|5]"]


def test_a_content_control_keeps_its_tabs_and_its_text_in_a_link(both):
    runs = f"{run('450')}<w:r><w:tab/></w:r>{run('12')}"
    control = f"<w:sdt><w:sdtContent>{runs}</w:sdtContent></w:sdt>"
    body = line(control) + line(f'<w:hyperlink w:anchor="a">{control}</w:hyperlink>')
    assert shown(both, word(body)) == ["450 12", "450 12"]


def test_tracked_changes_are_read_as_accepted(both):
    merged = '<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>' + paragraph("Jura")
    body = (
        paragraph("Har", mark=DELETED)
        + paragraph(deleted(run("d work")), mark=DELETED)
        + paragraph("vest")
        + table(row("All", "gone", properties=DELETED))
        + table(
            row(merged.replace("Jura", "Oban"), "4", properties='<w:ins w:id="2" w:author="A"/>'),
            row(merged, "19", properties=DELETED),
            row("<w:tcPr><w:vMerge/></w:tcPr><w:p/>", "7"),
        )
    )
    assert shown(both, word(body)) == ["Harvest", "[Oban|4] [|7]"]


def test_a_text_box_or_picture_that_is_deleted_or_hidden_is_left_out(both):
    content = f"<v:textbox><w:txbxContent>{paragraph('Offer 90')}</w:txbxContent></v:textbox>"
    box = f"<w:r><w:pict><v:shape>{content}</v:shape></w:pict></w:r>"
    body = line(
        run(TEXT),
        deleted(PICTURE),
        f'<w:del w:id="1">{box}</w:del>',
        box.replace("<w:r>", f"<w:r><w:rPr>{HIDDEN}</w:rPr>", 1),
        box.replace("<v:shape>", '<v:shape style="visibility:hidden">'),
        box.replace("Offer 90", "Shown"),
    )
    package = with_part(word(body), BODY, "image", "a.png", picture().read())
    assert shown(both, package) == ["Shown", TEXT]


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_a_note_is_indexed_only_if_its_mark_is_seen(both, kind):
    marks = note_mark(1, kind), deleted(note_mark(2, kind)), note_mark(3, kind, HIDDEN)
    body = line(run(TEXT), *marks) + table(row(line(note_mark(4, kind)), properties=DELETED))
    notes = [line(run("10"), run("5", RAISED)), *map(paragraph, ["Two", "Three", "Four"])]
    assert shown(both, with_notes(word(body), notes, kind)) == [TEXT, "10<sup>5</sup>"]


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_the_mark_of_a_note_parts_figures_but_no_punctuation(both, kind):
    body = line(run("12"), note_mark(1, kind), run("5 days"), note_mark(2, kind), run("."))
    notes = [paragraph("One"), paragraph("Two")]
    assert shown(both, with_notes(word(body), notes, kind)) == ["12 5 days.", "One", "Two"]


def legacy_box(state):
    return field("FORMCHECKBOX", data=f"<w:ffData><w:checkBox>{state}</w:checkBox></w:ffData>")


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def test_each_kind_of_checkbox_shows_its_state(both):
    ticked_at_first = '<w:default w:val="1"/>'
    pairs = [
        (checkbox(True), checkbox(False)),
        (legacy_box(ticked_at_first), legacy_box(f'{ticked_at_first}<w:checked w:val="0"/>')),
        (symbol("Wingdings", "F0FE"), symbol("Wingdings 2", "00A3")),
        tuple(run(sign, '<w:rFonts w:ascii="Wingdings"/>') for sign in "\uf0fdo"),
    ]
    lines = [line(yes, run("Yes"), no, run(" No")) for yes, no in pairs]
    body = "".join(lines) + table(row(*lines[:2])) + heading(checkbox(True) + run("Done"))
    assert shown(both, word(body)) == [*["☒ Yes ☐ No"] * 4, "[☒ Yes ☐ No|☒ Yes ☐ No]", "☒ Done"]


def test_raised_and_struck_text_never_joins_its_neighbour(both):
    in_a_link = f'<w:hyperlink w:anchor="a">{run("m")}{run("2", RAISED)}</w:hyperlink>'
    phrases = {
        "2025<sup>1</sup>": run("2025") + run("1", '<w:position w:val="6"/>'),
        "CO<sub>2</sub>": run("CO") + run("2", '<w:position w:val="-4"/>'),
        "7<sup>3</sup>": run("7") + run("3", '<w:rStyle w:val="Mark"/>'),
        "30 45": run("30", "<w:dstrike/>") + run("45"),
        "(30).": run("(") + run("30", "<w:dstrike/>") + run(")."),
        "m<sup>2</sup>": in_a_link,
        "aligned": run("al") + run("igned", '<w:position w:val="1"/>'),
        "all shifted": run("all shifted", '<w:position w:val="8"/>'),
    }
    lines = list(map(line, phrases.values()))
    raised = style("Mark", f"<w:rPr>{RAISED}</w:rPr>", kind="character")
    package = word("".join(lines) + table(row(*lines)), "", raised)
    assert shown(both, package) == [*phrases, f"[{'|'.join(phrases)}]"]


def test_a_drop_cap_joins_its_word_and_another_frame_does_not(both):
    def framed(setting):
        return line(f"<w:pPr><w:framePr {setting}/></w:pPr>", run("A", '<w:position w:val="-9"/>'))

    body = framed('w:dropCap="margin"') + paragraph("utumn") + framed('w:w="9"') + paragraph("side")
    assert shown(both, word(body)) == ["Autumn", "A", "side"]


def test_a_cell_that_spans_its_table_is_indexed_once_and_is_not_the_header(both):
    rows = [row("A", "B", "C"), banner("Part", 3), row("d", "e", "f"), banner("Some", 2)]
    package = word(table(banner("Title", 3), *rows, banner("Note", 3), banner("Source", 3)))
    whole = "[A|B|C] [Part||] [d|e|f] [Some|Some|]"
    assert shown(both, package) == ["Title", whole, "Note", "Source"]


def test_an_arrow_of_wingdings_is_an_arrow(both):
    arrow = '<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>'
    assert shown(both, word(line(run("30"), arrow, run("45")))) == ["30 → 45"]


def test_only_a_picture_in_the_line_parts_two_words(both):
    floating = PICTURE.replace("wp:inline", "wp:anchor")
    body = line(run("Press"), PICTURE, run("tw"), floating, run("ice"), PICTURE, run("."))
    package = with_part(word(body), BODY, "image", "a.png", picture().read())
    assert shown(both, package)[-1] == "Press twice."


@pytest.mark.parametrize("seed", range(6))
def test_a_generated_file_is_indexed_as_it_is_seen(both, seed):
    name, content, truth = generated.source_of(seed)
    assert generated.faults_in({"indexed": "\n".join(both.index(content, name).lines)}, truth) == []
