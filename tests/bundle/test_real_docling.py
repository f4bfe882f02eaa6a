"""Real files, through a stock Docling, the recovery and both of LightRAG's IR builders."""

import json
import re

import docx
import odfdo
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.comments import Comment
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests import documents
from tests.bundle import hiding
from tests.bundle.mending import json_of, mend, recovered
from tests.peers.stock_docling import convert, saved_as_by_atlas
from trio_adapter.settings import Recovery

FACT = "Tern carries 12 crates."


def bundle_of(name, content):
    return saved_as_by_atlas(
        convert(name, content.encode() if isinstance(content, str) else content)
    )


@pytest.fixture
def lines(index):
    def lines(bundle, setting=Recovery.VISIBLE):
        indexed = index(recovered(bundle, adapter_recover_text=setting))["indexed"]
        return [" ".join(line.split()) for line in indexed.replace("\n]", "]").splitlines()]

    return lines


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("heading.md", ["# Log", f"## {FACT}", "All is well."]),
        ("sheet.xlsx", [f"# {FACT}", "[Port|Ships] [Oban|12] [Mallaig|7]"]),
        ("footnote.docx", ["All is well.", FACT]),
        ("nested.docx", ["[Outer|]", f"[Inner|{FACT}]"]),
        ("figure.html", ["# Log", FACT, "End."]),
    ],
)
def test_a_hidden_fact_is_indexed_unless_recovery_is_off(index, lines, name, expected):
    bundle = bundle_of(name, hiding.MAKERS[name](FACT))
    assert lines(bundle) == expected
    assert mend(bundle, adapter_recover_text=Recovery.OFF) == (bundle, None)
    assert FACT not in index(bundle)["indexed"]


PAGE = "<!DOCTYPE html><html><head><title>Tab</title></head><body>{}</body></html>"
ARTICLE = """<?xml version="1.0"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96) Journal Archiving DTD v1.1//EN"
 "JATS-archivearticle1.dtd"><article><front><article-meta>
<title-group><article-title>Terns</article-title></title-group>
<author-notes><fn><p>Both wrote it.</p></fn></author-notes></article-meta></front>
<body><sec><title>Diet</title><fig><caption><p>A sprat</p></caption></fig>
<table-wrap><table><tr><td>a</td><td>b</td></tr></table>
<table-wrap-foot><fn><p>In <bold>grams</bold></p></fn></table-wrap-foot></table-wrap></sec>
<sec><title>Range</title><p>Wide.</p></sec></body></article>"""
TEXTS = {
    "lead.html": (
        PAGE.format("<p>Lead <b>in</b></p><ul><li>One</li></ul><h2>Top</h2><footer>Foot</footer>"),
        ["Lead in", "One", "## Top", "Foot"],
    ),
    "nested.html": (
        PAGE.format(
            "<table><tr><td>a</td><td>before<table><tr><td>in.</td><td>side</td></tr></table>"
            "after</td></tr></table>"
        ),
        ["[a|before after]", "[in.|side]"],
    ),
    "wrapper.html": (
        PAGE.format(
            "<table><caption>Out</caption><tr><td><table><caption>In</caption>"
            "<tr><td>a</td><td>b</td></tr></table></td></tr></table>"
        ),
        ["Out", "In", "[a|b]"],
    ),
    "form.html": (
        PAGE.format(
            '<div class="form_region"><span id="key1">Name</span>'
            '<span id="key1_value1">Tern</span></div>'
        ),
        ["Name", "Tern"],
    ),
    "cut.md": (
        "It is un**believ**able: 1**2**,500 *in* all, `a`/`b`.",
        ["It is un believ able: 1 2 ,500 in all, a / b."],
    ),
    "cells.md": (
        "| 1**2**,500 | E-**Mail** |\n|---|---|\n| 公司**收入**为 | **450**<br>12 |",
        ["[12,500|E-Mail] [公司收入为|450<br>12]"],
    ),
    "steps.md": ("1. Open **it** now\n2. Shut (*both*)", ["1. Open it now", "2. Shut (both)"]),
    "menu.html": (
        PAGE.format('<p><a href="/a">Home</a><a href="/b">Shop</a> <b>One</b><br>Two</p>'),
        ["Home Shop One Two"],
    ),
    "picture.md": (
        'See *this* ![](absent.png "A tern") at dawn.',
        ["See this", "A tern", "at dawn."],
    ),
    "formula.tex": (
        r"\documentclass{article}\begin{document}\section{On $x$ alone}Text\end{document}",
        ["## On $x$ alone", "Text"],
    ),
    "figure.adoc": (
        "= Log\n\n== One\n\n.A tern\nimage::absent.png[]\n\n== Two\n\nText\n",
        ["# Log", "## One", "A tern", "## Two", "Text"],
    ),
    "article.nxml": (
        ARTICLE,
        [
            "# Terns",
            "## Diet",
            "A sprat",
            "[a|b]",
            "In grams",
            "## Range",
            "Wide.",
            "Both wrote it.",
        ],
    ),
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_text_format(lines, name):
    content, expected = TEXTS[name]
    assert lines(bundle_of(name, content)) == expected


def _odt_with_an_item_of_two_paragraphs():
    text = odfdo.Document("text")
    text.insert_style(odfdo.Style("text", name="strong", bold=True), automatic=True)
    first, second = odfdo.Paragraph(), odfdo.Paragraph("12")
    first.append(odfdo.Span("450", style="strong"))
    item, items = odfdo.ListItem(), odfdo.List()
    for parent, child in [(item, first), (item, second), (items, item), (text.body, items)]:
        parent.append(child)
    return documents.saved(text)


APART = {
    "a.md": lambda: "**450**<div>12</div>",
    "a.html": lambda: PAGE.format('<div><span style="display:block">450</span><b>12</b></div>'),
    "a.vtt": lambda: "WEBVTT\n\n00:00.000 --> 00:01.000\n<b>450</b>\n12\n",
    "a.nxml": lambda: ARTICLE.replace("Wide.", "<bold>450</bold><break/>12"),
    "a.odt": _odt_with_an_item_of_two_paragraphs,
}


@pytest.mark.parametrize("name", APART)
def test_these_readers_give_two_lines_as_pieces_with_nothing_between(lines, name):
    bundle = bundle_of(name, APART[name]())
    assert {"450", "12"} <= {each["text"] for each in json.loads(json_of(bundle))["texts"]}
    assert "450 12" in " ".join(lines(bundle))


@pytest.mark.parametrize("between", ["<w:br/>", "<w:cr/>", "<w:tab/>", None])
@pytest.mark.parametrize("style", ["Normal", "List Bullet"])
def test_word_s_reader_keeps_what_parts_two_pieces(lines, between, style):
    """The one exception is a page break, beside which preparing puts a space."""
    document = docx.Document()
    paragraph = document.add_paragraph(style=style)
    paragraph.add_run("450").bold = True
    if between:
        paragraph._p.append(parse_xml(f"<w:r {nsdecls('w')}>{between}</w:r>"))
    else:
        paragraph = document.add_paragraph(style=style)
    paragraph.add_run("1")
    paragraph.add_run("2").bold = True
    paragraph.add_run(",500")
    assert " ".join(lines(bundle_of("a.docx", documents.saved(document)))) == "450 12,500"


@pytest.mark.parametrize("between", ["\n", " +\n", "\n\n", "\n// note\n", "\n+\n"])
@pytest.mark.parametrize("start", ["", "* ", "NOTE: "])
def test_so_does_asciidoc_s(lines, start, between):
    bundle = bundle_of("a.adoc", f"= T\n\n{start}**450**{between}1**2**,500\n")
    assert re.findall(r"[\d,]+", " ".join(lines(bundle))) == ["450", "12,500"]


def test_a_word_file(index, lines):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running head"
    document.add_heading("Hidden", level=1).runs[0].font.hidden = True
    paragraph = document.add_paragraph("CO")
    paragraph.add_run("2").font.subscript = True
    paragraph.add_run(" rose")
    paragraph.add_run("7").font.superscript = True
    document.add_comment(paragraph.runs, text="Private", author="A")
    table = document.add_table(rows=1, cols=2)
    table.cell(0, 0).text = "Logo"
    table.cell(0, 1).paragraphs[0].add_run().add_picture(documents.picture())
    bundle = bundle_of("a.docx", documents.saved(document))
    assert lines(bundle) == ["CO<sub>2</sub> rose<sup>7</sup>", "[Logo|]", "<picture>"]
    assert index(recovered(bundle))["pictures"] == [list(documents.COLOUR)]
    assert lines(bundle, Recovery.ALL)[-1].endswith("]: Private")


def test_a_deck(lines):
    deck, data = pptx.Presentation(), CategoryChartData()
    shown, hidden = (deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(2))
    data.categories = ["Oban", "Mallaig"]
    data.add_series("Ships", [12, 7])
    shown.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 10**6, 10**6, data)
    shown.notes_slide.notes_text_frame.text = "Speak up"
    hidden.notes_slide.notes_text_frame.text = "Skipped"
    hidden.element.set("show", "0")
    bundle = bundle_of("a.pptx", documents.saved(deck))
    assert lines(bundle)[-1] == "[|Ships] [Oban|12] [Mallaig|7]"
    assert lines(bundle, Recovery.ALL) == [*lines(bundle), "Speak up"]


def test_a_workbook(index, lines):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name in ("North", "Hidden", "South"):
        sheet = book.create_sheet(name)
        sheet.append([name.lower(), 1])
        sheet["A1"].comment = Comment(f"On {name}", "A")
    book["Hidden"].sheet_state = "hidden"
    bundle = bundle_of("a.xlsx", documents.saved(book))
    assert lines(bundle) == ["# North", "[north|1]", "# South", "[south|1]"]
    assert index(recovered(bundle))["outline"] == [["North"], ["South"]]
    comments = [line for line in lines(bundle, Recovery.ALL) if "author" in line]
    assert comments == ["[author: A]: On North", "[author: A]: On South"]


@pytest.mark.parametrize(
    "content",
    [
        "<h1>Top</h1><p>Some <b>bold</b></p><ul><li>An <i>item</i><ul><li>b</li></ul></li></ul>",
        "<table><tr><td>x<b>y</b> z</td><td><p>a</p></td></tr></table>",
        '<h1>Top</h1><p>An <img src="absent.png"> icon</p>',
    ],
)
def test_a_bundle_that_needs_nothing_passes_byte_for_byte(content):
    bundle = bundle_of("a.html", PAGE.format(content))
    assert mend(bundle) == (bundle, "not_needed")
