"""OpenDocument's lists and headings are indexed with the numbers that LibreOffice shows."""

import base64

import pytest

from tests.documents import picture
from tests.prepare.office.test_open_document import frame, p, table
from tests.prepare.packages import open_document
from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.preparer import EDITS

DOT = 'style:num-format="1" style:num-suffix="."'
LETTER = 'style:num-format="a" style:num-prefix="(" style:num-suffix=")"'
BULLET = 'text:bullet-char="•"'
LEVELS = {
    "Steps": [DOT, LETTER],
    "Points": [BULLET, DOT],
    "Noted": [DOT, BULLET],
    "Clauses": ['style:num-format="1"', 'style:num-format="1" text:display-levels="2"'],
    "Articles": ['style:num-format="I" style:num-prefix="Article " text:start-value="3"'],
    "Tasks": ['text:bullet-char="☐"'],
    "Greek": ['style:num-format="\N{GREEK SMALL LETTER ALPHA}, ..."'],
}


def list_style(name, levels):
    kinds = ("bullet" if "bullet" in each else "number" for each in levels)
    written = "".join(
        f'<text:list-level-style-{kind} text:level="{depth}" {settings}/>'
        for depth, (kind, settings) in enumerate(zip(kinds, levels, strict=True), 1)
    )
    return f'<text:list-style style:name="{name}">{written}</text:list-style>'


STYLES = "".join(list_style(name, levels) for name, levels in LEVELS.items())


def item(content, settings=""):
    return f"<text:list-item {settings}>{content}</text:list-item>"


def listed(style, *items, settings=""):
    """An item is its text, its content, or whole."""
    blocks = (each if each.startswith("<") else p(each) for each in items)
    whole = (each if each.startswith("<text:list-") else item(each) for each in blocks)
    named = f'text:style-name="{style}"' if style else ""
    return f"<text:list {named} {settings}>{''.join(whole)}</text:list>"


def h(text, depth=1, settings=""):
    return f'<text:h text:outline-level="{depth}" {settings}>{text}</text:h>'


def text(body, styles=STYLES):
    return open_document("text", body, styles=styles), "a.odt"


def deck(body):
    title = frame(p("Title"), 'presentation:class="title"')
    slide = f"<draw:page>{title}{frame(body)}</draw:page>"
    return open_document("presentation", slide, styles=STYLES), "a.odp"


ALIKE_IN_BOTH = {
    "1. A|(a) B|(b) C|2. D|(a) E": listed(
        "Steps", p("A") + listed("", "B", "C"), p("D") + listed("", "E")
    ),
    "A|1. B|2. C": listed("Points", p("A") + listed("", "B", "C")),
    "1. A|B|2. C": listed("Noted", p("A") + listed("", "B"), "C"),
    "Article III A|Article IV B": listed("Articles", "A", "B"),
    "1. A|Aside|2. B": listed(
        "Steps", "A", f"<text:list-header>{p('Aside')}</text:list-header>", "B"
    ),
    "☐ A": listed("Tasks", "A"),
    "1. A|Gap|2. B": listed("Steps", "A")
    + p("Gap")
    + listed("Steps", "B", settings='text:continue-numbering="true"'),
}
IN_TEXTS = {
    "1. A|Gap|1. B": listed("Steps", "A") + p("Gap") + listed("Steps", "B"),
    "1. A|1. B|(a) C|2. D": listed("Steps", "A", settings='xml:id="first"')
    + listed("Steps", "B")
    + listed("Steps", listed("", "C"), "D", settings='text:continue-list="first"'),
    "1. A|7. B|8. C": listed("Steps", "A", item(p("B"), 'text:start-value="7"'), "C"),
    "[1. A|2. B] [C]": table(listed("Steps", "A", "B"), p("C")),
    "## 1 A|### 1.1 B|1.2 C": listed("Clauses", h("A") + listed("", h("B", 2), "C")),
}


@pytest.mark.parametrize(("shown", "body"), (ALIKE_IN_BOTH | IN_TEXTS).items(), ids=lambda _: "")
def test_a_text_has_its_numbers(both, shown, body):
    indexed = both.index(*text(body))
    assert ("|".join(indexed.lines), indexed.warnings) == (shown, [])


@pytest.mark.parametrize("shown", ALIKE_IN_BOTH)
def test_a_deck_has_its_numbers(both, shown):
    assert "|".join(both.index(*deck(ALIKE_IN_BOTH[shown])).lines) == f"# Title|{shown}"


def test_headings_have_the_numbers_of_the_outline_unless_their_style_says_no(both):
    outline = list_style("Outline", LEVELS["Clauses"]).replace("list-level-style-number", "level")
    styles = outline.replace("list-style", "outline-style").replace(
        ":level ", ":outline-level-style "
    )
    styles += '<style:style style:name="Bare" style:family="paragraph" style:list-style-name=""/>'
    body = h("A") + h("B", 2) + h("Aside", 1, 'text:style-name="Bare"') + h("C") + p("End")
    lines = ["# 1 A", "## 1.1 B", "# Aside", "# 2 C", "End"]
    assert both.index(*text(body, styles)).lines == lines


def test_a_picture_in_a_list_is_kept(both):
    data = f"<office:binary-data>{base64.b64encode(picture().read()).decode()}</office:binary-data>"
    step = p("Press") + p(f"<draw:frame><draw:image>{data}</draw:image></draw:frame>")
    assert both.index(*text(listed("Steps", step))).lines == ["1. Press", "<picture>"]


def test_an_unknown_format_comes_in_digits_and_is_told(both):
    indexed = both.index(*text(listed("Greek", "A")))
    assert (indexed.lines, indexed.warnings) == (["1 A"], [Lack.NUMBERING_STYLE.value])


@pytest.mark.parametrize("make", [text, deck])
@pytest.mark.parametrize(("style", "lines"), [("Steps", ["1. A", "2. B"]), ("Points", ["A", "B"])])
def test_a_plain_list_is_left_alone(both, make, style, lines):
    content, name = make(listed(style, "A", "B"))
    EDITS[name[2:]](draft := Draft(name[2:], content))
    assert draft.content == content
    assert both.index(content, name).lines[-2:] == lines
