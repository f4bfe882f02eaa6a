"""Each text of the headers and footers that Word shows is indexed once, without page numbers."""

import pytest

from tests.prepare.office_files import (
    BODY,
    HIDDEN,
    field,
    heading,
    line,
    paragraph,
    row,
    run,
    section,
    table,
    with_margins,
    word,
)
from tests.prepare.packages import edited, members_of
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.office.margins import NUMBER, Margins
from trio_adapter.prepare.preparer import EDITS

TAB = "<w:r><w:tab/></w:r>"


def test_they_stand_round_the_text_and_are_no_headings(both):
    body = paragraph("Goods ship") + section(default="header1") + paragraph("in ten days.")
    pages = f'<w:fldSimple w:instr="NUMPAGES \\* Arabic">{run("90")}</w:fldSimple>'
    package = with_margins(
        word(body + section(default="footer1")),
        header1=heading("Contract 4471") + paragraph("Draft 3", look=HIDDEN),
        footer1=line(
            field("DATE", "6 May"), TAB, run("Page "), field("PAGE", "83"), run("/"), pages
        )
        + table(row("Revision", "2"), row("Issue", "2")),
    )
    lines = ["Contract 4471", "Goods ship", "in ten days.", "6 May", "Revision 2", "Issue 2"]
    assert both.index(package, "a.docx").lines == lines


@pytest.mark.parametrize(
    ("of_the_section", "of_the_file", "lines"),
    [
        ("", "", ["Odd", "Text"]),
        ("<w:titlePg/>", "", ["First", "Odd", "Text"]),
        ('<w:titlePg w:val="0"/>', "<w:evenAndOddHeaders/>", ["Odd", "Even", "Text"]),
    ],
)
def test_only_those_that_are_switched_on_are_indexed(both, of_the_section, of_the_file, lines):
    body = paragraph("Text") + section(
        of_the_section, first="header1", default="header2", even="header3"
    )
    texts = {f"header{n}": paragraph(text) for n, text in enumerate(["First", "Odd", "Even"], 1)}
    package = with_margins(word(body), **texts)
    package = edited(package, "word/settings.xml", "(?=</w:settings>)", f"{of_the_file} ")
    assert both.index(package, "a.docx").lines == lines


def test_docling_is_spared_many_sections(both):
    last = section(default="header2")
    body = section(default="header1") + (paragraph("Text") + section()) * 400 + last
    package = with_margins(word(body), header1=paragraph("Early"), header2=paragraph("Late"))
    assert both.index(package, "a.docx").lines == ["Early", "Late", *["Text"] * 400]
    EDITS["docx"](draft := Draft("docx", package))
    assert members_of(draft.content)[BODY].count(b"<w:sectPr") == 1


@pytest.mark.parametrize(
    ("lines", "indexed"),
    [
        (["#", "- # -", "Page # of #", "# | Page", "Seite # von 12", "第 # 页 共 # 页", "[#]"], []),
        (["Page 3", "- 12 -", "2 / 9", "______", "Page:\t# of #", "Page\xa0#\xa0of\xa09"], []),
        (["Sheet # of #", "Blatt #", "Balance sheet #"], ["Balance sheet"]),
        (["§ 12", "€ 250"], ["§ 12", "€ 250"]),
        (["4471", "No. 12", "Page layout"], ["4471", "No. 12", "Page layout"]),
        (
            ["Acme Ltd - Page #", "# | 2025 report", "Draft (p. #)"],
            ["Acme Ltd", "2025 report", "Draft"],
        ),
        (["#\tPage layout", "Home page\t#"], ["Page layout", "Home page"]),
        (["Acme\tReport", "Report\tAcme", "Acme\tAnnex"], ["Acme Report", "Annex"]),
        (["Author:\tAda", "Checked:\tAda"], ["Author: Ada", "Checked: Ada"]),
        (["The  title"], []),
    ],
)
def test_page_numbers_and_repeats_are_left_out(lines, indexed):
    new = Margins(["The title"]).new_lines(each.replace("#", NUMBER) for each in lines)
    assert list(new) == indexed
