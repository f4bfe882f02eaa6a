"""What a browser shows of a page, or lets one bring up, is indexed as shown, and nothing else."""

import io

import pytest

from tests.peers.stock_docling import convert
from tests.prepare.web.drafts import prepared
from trio_adapter.causes.notices import Lack

ROW = "<tr><td>a</td><td>b</td></tr>"
PERSIAN = "\u0645\u06cc\u200c\u0634\u0648\u062f"

HIDDEN = [
    (f"<table>{ROW}<tr><td>c<span hidden>SECRET</span><td>d</table>", ["[a|b] [c|d]"]),
    (f'<table>{ROW}<tr><td style="visibility:hidden"> <td>d</table>', ["[a|b] [|d]"]),
    ('<p>a<img alt="SECRET" hidden></p><p hidden>SECRET<div>b</div>', ["a", "b"]),
    ('<p>a</p><div hidden><a href="#b">SECRET</a></div><p id="b" hidden>SECRET</p>', ["a"]),
    ('<button aria-controls="x">a</button><p id="b" hidden>SECRET</p>', ["a"]),
    ('<p>a <input name="SECRET"><input type="password" value="SECRET"></p>', ["a"]),
    ("<p>a</p><video src=a>SECRET</video><iframe><p>SECRET</p></iframe>", ["a"]),
    ('<p>a</p><p id="b" hidden>SECRET</p><script>read("#b")</script>', ["a"]),
    ('<button data-target=".x">a</button><p class="y" id="x" hidden>SECRET</p>', ["a"]),
    ('<p>a</p><div aria-labelledby="b" hidden><p id="b">SECRET</p></div>', ["a"]),
    ('<p data-key="b">a</p><p id="b" hidden>SECRET</p>', ["a"]),
    (
        '<p onclick="go()">a</p><p id="b1" hidden>SECRET</p>'
        '<script>function save(n) { getElementById("b" + n) }</script>',
        ["a"],
    ),
    (
        '<p>a</p><p id="b1" hidden>SECRET</p><script>$("p").click(() => $("#b").show())</script>',
        ["a"],
    ),
    ('<html hidden><body style="display:none"><ol><li>a</ol></body></html>', ["1. a"]),
]
PANELS = [
    '<button onclick="this.nextElementSibling.hidden = false">a</button><p hidden>b</p>',
    '<button aria-controls="x b">a</button><p id="b" hidden>b</p>',
    '<a href="#b">a</a><p id="b" style="display:none">b</p>',
    '<button data-bs-target="#b">a</button><p id="b" aria-hidden="true">b</p>',
    '<button onclick="show(event, \'b\')">a</button><p id="b" style="display: none">b</p>',
    '<p>a</p><div role="tabpanel" hidden><p>b</p><p hidden>SECRET</p></div>',
    '<a href="javascript:show(\'b\')">a</a><p id="b" hidden>b</p>',
    '<button data-target=".x, .b">a</button><p class="a b" hidden>b</p>',
    '<button id="a">a</button><p aria-labelledby="a" hidden>b</p>',
    '<p>a</p><p id="b" hidden>b</p><script>$("p").click(() => $("#b").show())</script>',
    '<p>a</p><p style="opacity:0;transform:scale(.9)">b</p><p style="opacity:0">SECRET</p>',
    '<p>a</p><p hidden="until-found">b</p>',
    '<button data-panel="b">a</button><p id="b" hidden>b</p>',
    '<select><option value="b">a</select><p id="b" hidden>b</p>',
    '<p onclick="show(2)">a</p><p id="b2" hidden>b</p>'
    '<script>function show(n) { getElementById("b" + n).hidden = false }</script>',
    '<p>a</p><p class="b" hidden>b</p><script>p.onclick = () => querySelectorAll(".b")</script>',
    '<div><button aria-expanded="false">a</button></div><p hidden>b</p>',
    '<p id="b" hidden>a</p><div id="c" hidden><a href="#b">b</a></div><a href="#c"></a>',
]
CHECKBOXES = [
    ('<p><label><input type="checkbox" checked> a</label></p>', ["☒ a"]),
    (
        '<p><label>a <input type="CHECKBOX"></label> <label>b<input type=radio checked></label>',
        ["☐ a ☒ b"],
    ),
    ('<p><label for="x">a</label><input id="x" type="checkbox" checked hidden></p>', ["☒ a"]),
    ('<ul><li><input type="checkbox">a<li><input type="checkbox" checked> b</ul>', ["☐ a", "☒ b"]),
    ('<table><tr><td>a<td><input type="checkbox" checked></table>', ["[a|☒]"]),
    ('<div class="checkbox"><label><input type="checkbox" checked> a</label></div>', ["☒ a"]),
    ('<p><span role="checkbox" aria-checked="true">a</span></p>', ["☒ a"]),
    ('<div class="checkbox checked">a</div>', ["☒ a"]),
]
TABLES = [
    (
        f"<center><table><tr><td>c</center></td><td>d</div></td></tr>{ROW}</table></center>",
        ["[c|d] [a|b]"],
    ),
    (f"<div><table><tr><td>c</div></td><td>d</td></tr></tr>{ROW}</table></div>", ["[c|d] [a|b]"]),
    (f"<table><form>{ROW}</form>Note<td>c<td>d</table>", ["Note", "[a|b] [c|d]"]),
    (f"<table><caption>Rain</caption>{ROW}</table>", ["Rain", "[a|b]"]),
    (
        '<table><caption>Rain</caption><tfoot><tr><td colspan="2">Note</tfoot>'
        f'<tbody><tr><th colspan="9">Title{ROW}<tr><td colspan="2">Part{ROW}</table>',
        ["Rain", "Title", "[a|b] [Part|] [a|b]", "Note"],
    ),
    (f'<table><tr><td colspan="2">c<td>d{ROW}</table>', ["[c|c|d] [a|b|]"]),
]
WORDS = [
    ("<p><b>non</b>refundable, 1<i>4</i>0 and <u>1</u>,500</p>", ["nonrefundable, 140 and 1,500"]),
    ("<ul><li><b><i>a</i>b</b>c d</li></ul>", ["abc d"]),
    (
        '<p><b class="x">450</b>12 <b>7</b><span>8</span> <b>9</b><a href="/a">1</a></p>',
        ["450 12 7 8 9 1"],
    ),
    ("<p><b>12</b>.<b>5</b>, <i>1</i>,<b>200</b>. <b>a</b>. <b>b</b></p>", ["12.5, 1,200. a. b"]),
    (
        '<p><span>450</span><span>12</span> <span class="a">Quay</span><span class="b">Oban</span>',
        ["450 12 Quay Oban"],
    ),
    (
        '<p><span>W</span><span>ord</span> <span style="top:0">20</span><span>19</span> 4<span>5',
        ["Word 2019 45"],
    ),
    ('<table><tr><td><a href="/a">1</a><a href="/b">2</a><td>b</table>', ["[1 2|b]"]),
    ("<p>4<b>50</b><span>12</span></p>", ["450 12"]),
    ("<p>1<b>0</b><sup>5</sup></p>", ["10<sup>5</sup>"]),
    ('<p>450<img src="a.png">12</p>', ["450 12"]),
    (
        '<p><strike>30</strike>45 <span style="text-decoration: line-through">6</span>7</p>',
        ["30 45 6 7"],
    ),
    ('<p>2025<span style="vertical-align:super">1</span></p>', ["2025<sup>1</sup>"]),
    ('<p>2025<font style="vertical-align:super">1</font></p>', ["2025<sup>1</sup>"]),
    ('<p>2025<span style="top:-.5em">1</span> a<span style="top:.5pt">b</span></p>', ["2025 1 ab"]),
    ("<pre><div>4<b>5</b>0</div><div>12</div></pre>", ["450", "12"]),
    ("<p><svg><text>450</text><text>12</text></svg></p>", ["450 12"]),
    ("<p><ruby>a<rt>b</rt></ruby><ruby>c<rp>(</rp><rt>d</rt><rp>)</rp></ruby></p>", ["a(b)c(d)"]),
    (
        "<p><math><mfrac><mn>1</mn> <msup><mn>2</mn><mn>5</mn></msup></mfrac></math> <math>"
        '<mi>x</mi><annotation encoding="application/x-tex">\\chi</annotation></math></p>',
        [r"$\frac{1}{2^{5}}$ $\chi$"],
    ),
    ("<div>Call <tt>go()</tt>, <font size=4>N</font>ow</div>", ["Call go(), Now"]),
    ("<div><span>450</span>\n<span>12</span></div>", ["450 12"]),
    ("<div>450</br>12</div><h2>a</h3><p>b", ["450", "12", "## a", "b"]),
    (
        f"<h1>{PERSIAN}</h1><table><tr><td>{PERSIAN}<td>a\u200db</table>",
        [f"# {PERSIAN}", f"[{PERSIAN}|a\u200db]"],
    ),
]
AROUND_THE_BODY = [
    ("<html><head><title>Tab</title></head><body><script>go()</script></body></html>", ["Tab"]),
    ("<html><head><title>Tab</title></head><frameset><frame src=a></frameset></html>", ["Tab"]),
    ("<h1>a</h1><footer><p>b</p></footer>", ["# a", "b"]),
    ("<html><head><title>Tab</title></head><body><p>a</p></body></html><p>b</p>", ["a", "b"]),
    (
        '<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"><p>a <ix:n>7</ix:n></p>',
        ["a 7"],
    ),
]


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        *HIDDEN,
        *((page, ["a", "b"]) for page in PANELS),
        *CHECKBOXES,
        *TABLES,
        *WORDS,
        *AROUND_THE_BODY,
    ],
)
def test_a_page_is_indexed_as_it_is_shown(both, page, lines):
    indexed = both.index(page.encode(), "a.html")
    assert (indexed.lines, indexed.warnings) == (lines, [])


HIDDEN_CELLS = f'<table><tr><td>c<td style="display:none">x<td>d<tr hidden><td>y<td>z{ROW}</table>'


def test_hidden_rows_and_cells_are_left_out_with_a_warning(both):
    indexed = both.index(HIDDEN_CELLS.encode(), "a.html")
    assert (indexed.lines, indexed.warnings) == (["[c|d] [a|b]"], [Lack.HIDDEN_CELLS.value])


def test_so_is_a_collapsed_column(both):
    columns = '<colgroup><col span="2"><col style="visibility:collapse"></colgroup>'
    indexed = both.index(f"<table>{columns}<tr><td>a<td>b<td>x<td>c</table>".encode(), "a.html")
    assert (indexed.lines, indexed.warnings) == (["[a|b|c]"], [Lack.HIDDEN_CELLS.value])


def test_unless_all_is_wanted():
    content = prepared(f"{HIDDEN_CELLS}<p hidden>w".encode(), "a.html", keeps_hidden=True)
    document = convert("a.html", content)
    assert "".join(cell.text for cell in document.tables[0].data.table_cells) == "cxdyzab"
    assert not document.texts


def test_a_page_that_docling_reads_right_goes_byte_for_byte():
    page = """<!DOCTYPE html><html lang=fr><head><meta charset="utf-8"><title>Môle</title>
    <style>p { color: red }</style><script>if (a < b) go("</p>")</script></head><body><!-- c -->
    <h1>Môle</h1><p>A <b>bold</b> (<i>word</i>), 10<sup>5</sup> &amp; <a href="/a">a link</a>.<br/>
    </p><ul><li>One</li></ul>"""
    content = f"{page}<table>\n{ROW}\n</table><footer>Foot</footer></body></html>\n".encode()
    assert prepared(content, "a.html") == content


def test_docling_need_not_look_among_thousands_of_siblings_for_a_line_break(both):
    from bs4 import BeautifulSoup

    page = b"<div>" + b"450<br>" * 300 + b"<br>12</div>"
    soup = BeautifulSoup(io.BytesIO(prepared(page, "a.html")), "html.parser")
    assert {len(each.parent.contents) for each in soup("br")} == {1}
    assert both.index(page, "a.html").lines == [*["450"] * 300, "12"]


def test_what_says_that_it_is_visible_is_seen_inside_what_is_not(both):
    shown = '<b style="visibility:visible">{}</b>'.format
    page = (
        f'<div style="visibility: hidden">SECRET<p>{shown("a")} SECRET {shown("b")}</p>'
        f'<img alt="SECRET"><p hidden>{shown("SECRET")}</p><p><i>SECRET</i></p></div>'
        f'<div style="visibility:hidden;display:none">{shown("SECRET")}</div>'
    )
    assert both.index(page.encode(), "a.html").lines == ["a b"]


def test_the_description_of_a_picture_keeps_its_joiners(both):
    assert both.index(f'<p>a</p><img alt="{PERSIAN}">'.encode(), "a.html").lines == ["a", PERSIAN]
