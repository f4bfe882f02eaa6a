"""HTML is indexed as a browser shows it, in whichever kind of file it stands."""

import re

import pytest

from tests.prepare.packages import epub

ITEMS = "<li>x</li><li>y</li>"


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        (f"<ol>{ITEMS}</ol>", ["1. x", "2. y"]),
        (f'<ol type="a" start="27">{ITEMS}</ol>', ["aa. x", "ab. y"]),
        (f'<OL TYPE=I START=" 4">{ITEMS}</OL>', ["IV. x", "V. y"]),
        (f"<ol reversed>{ITEMS}</ol>", ["2. x", "1. y"]),
        (f'<ol reversed type="i" start="0">{ITEMS}</ol>', ["0. x", "-1. y"]),
        (f'<ol start="soon" type="?">{ITEMS}</ol>', ["1. x", "2. y"]),
        ('<ol><li>x<li value="7" type="A">y<li>z</ol>', ["1. x", "G. y", "8. z"]),
        ("<ol><li>x<ol type=a><li>y</ol><ul><li>z</ul><li>w</ol>", ["1. x", "a. y", "z", "2. w"]),
        ('<ol><li hidden>v<li style="display: none">w<li><li>x</ol>', ["2. x"]),
        ("<ol><li><p>x</p></li><li><p>y</p></li></ol>", ["1. x", "2. y"]),
        (f'<ol type="1" style="list-style: upper-alpha">{ITEMS}</ol>', ["A. x", "B. y"]),
        (f'<ol style="list-style-type: none">{ITEMS}</ol>', ["x", "y"]),
        ("<ol><li style=\"list-style-type: '(k) '\">x</li></ol>", ["(k) x"]),
        (f"<ul>{ITEMS}</ul>", ["x", "y"]),
        ('<table><tr><td>v<td><ol start="3"><li>x<li> <p>y</ol></table>', ["[v|3. x 4. y]"]),
    ],
)
def test_an_item_has_the_marker_that_a_browser_shows(both, page, lines):
    assert both.index(f"<html><body>{page}</body></html>".encode(), "a.html").lines == lines


def test_so_it_has_in_a_book_a_mail_and_a_markdown_file(both):
    page = f'<ol type="A">{ITEMS}</ol>'
    for name, content in {
        "a.epub": epub(page),
        "a.eml": f"From: a@example.org\nContent-Type: text/html\n\n{page}".encode(),
        "a.md": f"3. v\n4. w\n\nThen\n\n{page}\n".encode(),
    }.items():
        text = both.index(content, name).text
        assert "A. x" in text, name
        assert "B. y" in text, name
    assert text.startswith("3. v 4. w")


def test_end_tags_that_html_lets_one_omit_are_not_missed(both):
    page = (
        "<dl><dt>a<dd>b<dt>c</dl><p>d<p><font>e<p>f"
        "<table><tr><td><p>g<td><b>h<tr><td>i<table><tr><td>j</table><td>k</table>"
    )
    indexed = both.index(page.encode(), "a.html")
    assert indexed.lines == [*"abcdef", "[g|h] [i|k]", "[j]"]


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        (
            "<table><thead><tr><th>a<th>b<tbody><tr><td>c<td>d<tfoot><tr><td>e<td>f</table>",
            ["[a|b] [c|d] [e|f]"],
        ),
        ("<table><caption>a<tr><td>b<td>c</table>", ["a", "[b|c]"]),
        ('<p>450<a name="x"><h1>12</h1><p>b', ["450", "# 12", "b"]),
    ],
)
def test_nor_are_those_before_a_tables_body_or_a_heading(both, page, lines):
    assert both.index(page.encode(), "a.html").lines == lines


def test_figures_that_formatting_keeps_apart_stay_so_in_a_heading(both):
    page = b"<h1>10<sup>5</sup> t of CO<sub>2</sub> at <s>30</s>45</h1><p>x</p>"
    assert both.index(page, "a.html").lines == [
        "# 10<sup>5</sup> t of CO<sub>2</sub> at 30 45",
        "x",
    ]


@pytest.mark.parametrize("opening", ["", "<!-- toc -->\n\n"])
def test_markdown_keeps_its_paragraphs_its_raised_text_and_its_code(both, opening):
    code = "a<sub>1</sub>"
    text = f"{opening}*Fee* 104\n\n105 *kg*\n\n10<sup>5</sup>\n\n"
    text += f"`{code}`\n\n~~~\n{code}\n~~~\n\n    {code}"
    indexed = both.index(text.encode(), "a.md")
    assert indexed.lines[:3] == ["Fee 104", "105 kg", "10<sup>5</sup>"]
    assert indexed.text.count(code) == 3


def test_a_list_in_a_cell_is_not_numbered_twice_in_the_markdown(both):
    page = f'<table><tr><td>v<td><ol start="3">{ITEMS}</ol></table>'
    markdown = both.local.bundle(page.encode(), "a.html").read("a.md").decode()
    assert re.findall(r"\d\.", markdown) == ["3.", "4."]
