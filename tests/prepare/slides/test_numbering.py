"""A slide's lists are indexed with the numbers that PowerPoint shows."""

import pytest

from tests.prepare.office_files import SLIDE, deck, drawn_run, numbered, text_box
from tests.prepare.packages import edited
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.preparer import EDITS


def bullet(text, depth=0):
    return f'<a:pPr lvl="{depth}"><a:buChar char="•"/></a:pPr>{drawn_run(text)}'


LISTS = {
    "1. A|2. B": [numbered("A"), numbered(""), numbered("B")],
    "1. A|B|2. C": [numbered("A"), bullet("B", depth=1), numbered("C")],
    "1. A|B|1. C": [numbered("A"), bullet("B"), numbered("C")],
    "1. A|5. B|6. C": [numbered("A"), numbered("B", start=5), numbered("C", start=5)],
    "1. A|I. B": [numbered("A"), numbered("B", "romanUcPeriod")],
    "1. A|(a) B|2. C|a) D": [
        numbered("A"),
        numbered("B", "alphaLcParenBoth", depth=1),
        numbered("C"),
        numbered("D", "alphaLcParenR", depth=1),
    ],
    "① A": [numbered("A", "circleNumDbPlain")],
}


@pytest.mark.parametrize("shown", LISTS)
def test_a_list_has_its_numbers(both, shown):
    indexed = both.index(deck(text_box("\n".join(LISTS[shown]))), "a.pptx")
    assert ("|".join(indexed.lines), indexed.warnings) == (shown, [])


def test_a_paragraph_may_inherit_its_numbering(both):
    package = deck(text_box(f"A\n{numbered('B', 'alphaUcPeriod')}\nC"))
    level = '<a:lvl1pPr><a:buAutoNum type="alphaUcPeriod"/></a:lvl1pPr>'
    package = edited(package, SLIDE, "(?<=<a:bodyPr/>)", f"<a:lstStyle>{level}</a:lstStyle>")
    assert both.index(package, "a.pptx").lines == ["A. A", "B. B", "C. C"]


def test_a_plain_list_is_left_alone(both):
    package = deck(text_box(f"Steps\n{numbered('A')}\n{numbered('B')}"))
    EDITS["pptx"](draft := Draft("pptx", package))
    assert draft.content == package
    assert both.index(package, "a.pptx").lines == ["Steps", "1. A", "2. B"]
