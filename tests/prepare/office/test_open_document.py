"""OpenDocument's texts and decks are indexed as they are shown."""

import pytest

from tests.prepare.packages import open_document
from trio_adapter.causes.notices import Lack

LOOKS = {
    "bold": 'fo:font-weight="bold"',
    "raised": 'style:text-position="33% 58%"',
    "level": 'style:text-position="0% 100%"',
    "lowered": 'style:text-position="sub 58%"',
    "struck": 'style:text-line-through-style="solid"',
    "hidden": 'text:display="none"',
    "symbol": 'fo:font-family="Wingdings"',
    "greek": 'fo:font-family="Symbol"',
}
STYLES = "".join(
    f'<style:style style:name="{name}" style:family="text"><style:text-properties {setting}/>'
    "</style:style>"
    for name, setting in LOOKS.items()
)
STYLES += (
    '<style:style style:name="Annex" style:family="paragraph" style:master-page-name="Annex"/>'
    '<style:page-layout style:name="Wide">'
    '<style:page-layout-properties fo:page-width="28cm" fo:page-height="6in"/></style:page-layout>'
)


def span(text, look):
    return f'<text:span text:style-name="{look}">{text}</text:span>'


def p(*pieces):
    return f"<text:p>{''.join(pieces)}</text:p>"


def note(text):
    citation = "<text:note-citation>1</text:note-citation>"
    return f"<text:note>{citation}<text:note-body>{p(text)}</text:note-body></text:note>"


def table(*rows):
    cells = (f"<table:table-cell>{each}</table:table-cell>" for each in rows)
    filled = "".join(f"<table:table-row>{each}</table:table-row>" for each in cells)
    return f"<table:table><table:table-column/>{filled}</table:table>"


def frame(content, settings=""):
    return f"<draw:frame {settings}><draw:text-box>{content}</draw:text-box></draw:frame>"


def text_lines(both, body, pages=""):
    indexed = both.index(open_document("text", body, styles=STYLES, pages=pages), "a.odt")
    assert indexed.warnings == []
    return indexed.lines


PHRASES = {
    "140 unbelievable": f"{span(1, 'bold')}4{span(0, 'bold')} un{span('believ', 'bold')}able",
    "2025<sup>1</sup> H<sub>2</sub>O": f"2025{span(1, 'raised')} H{span(2, 'lowered')}O",
    "30 45 level": f"{span(30, 'struck')}45 le{span('vel', 'level')}",
    "two words": f"{span('two', 'bold')}<text:s/>{span('words', 'bold')}",
    "software 漢字": "soft&#xAD;ware <text:ruby><text:ruby-base>漢</text:ruby-base>"
    "<text:ruby-text>かん</text:ruby-text></text:ruby>&#xAD;字",
    "☒ Fire": f"{span('&#xF0FE;', 'symbol')} Fire",
    "≥5 μm": f"{span('&#xF0B3;', 'greek')}5 {span('m', 'greek')}m",
    "links": '<text:a xlink:href="https://example.org">link</text:a>s',
}


def test_words_are_whole_and_figures_apart(both):
    paragraphs = list(map(p, PHRASES.values()))
    cells = " ".join(f"[{each}]" for each in PHRASES)
    assert text_lines(both, "".join(paragraphs) + table(*paragraphs)) == [*PHRASES, cells]


def test_paragraphs_and_frames_do_not_run_together(both):
    picture = '<draw:frame text:anchor-type="as-char"/>'
    body = (
        f"<text:list><text:list-item>{p('450')}{p('12')}</text:list-item></text:list>"
        + p("Press", picture, "tw", picture.replace("as-char", "char"), "ice")
        + p("1", frame(p("2") + p("3")), "4")
        + frame(p("On the page"), 'text:anchor-type="page"')
    )
    assert text_lines(both, body) == ["450 12", "Press twice", "1 2 3 4", "On the page"]


def test_what_is_deleted_or_hidden_takes_its_notes_along(both):
    body = (
        '<text:tracked-changes><text:changed-region text:id="a"><text:deletion>'
        f"{p('Cash', note('Deleted'))}</text:deletion></text:changed-region></text:tracked-changes>"
        + p("Rent", note("Shown"), span(f"Gone{note('Hidden')}", "hidden"), " is due.")
        + f'<text:section text:display="none">{p("Gone", note("In a section"))}</text:section>'
        + table(p("Oban"), p('<text:change text:change-id="a"/>'), p("Mull"))
    )
    assert text_lines(both, body) == ["Rent is due.", "[Oban] [Mull]", "Shown"]


def test_the_mark_of_a_note_parts_figures_but_no_punctuation(both):
    body = p("12", note("One"), "5 days", note("Two"), ".")
    assert text_lines(both, body) == ["12 5 days.", "One", "Two"]


def test_an_index_is_indexed_without_its_template(both):
    body = (
        "<text:bibliography><text:bibliography-source><text:index-title-template>Template"
        "</text:index-title-template></text:bibliography-source><text:index-body>"
        f"<text:index-title>{p('Sources')}</text:index-title>{p('Tide tables, 1998')}"
        "</text:index-body></text:bibliography>"
    )
    assert text_lines(both, body) == ["Sources", "Tide tables, 1998"]


def test_a_checkbox_shows_its_state(both):
    body = (
        '<office:forms><form:form><form:checkbox form:id="a" form:current-state="checked"'
        ' form:label="Ramp"/><form:checkbox form:id="b"/></form:form></office:forms>'
    ) + p('<draw:control draw:control="a"/><draw:control draw:control="b"/>Lift')
    assert text_lines(both, body) == ["☒ Ramp ☐ Lift"]


def test_the_headers_and_footers_of_the_pages_in_use_are_indexed_once(both):
    def page(name, header, more="", settings=""):
        footer = p("Licence 33<text:tab/>Page <text:page-number>58</text:page-number>")
        return (
            f'<style:master-page style:name="{name}" {settings}><style:header>{header}'
            f"</style:header><style:footer>{footer}</style:footer>{more}</style:master-page>"
        )

    switched_off = f'<style:header-left style:display="false">{p("Off")}</style:header-left>'
    pages = (
        page("Unused", p("Unused"))
        + page("Standard", f"<text:h>Hall{span('Draft', 'hidden')}</text:h>", switched_off)
        + page("Annex", p("Annex"), settings='style:next-style-name="Later"')
        + page("Later", p("Continued"))
    )
    body = p("One") + '<text:p text:style-name="Annex">Two</text:p>'
    lines = ["Hall", "Annex", "Continued", "One", "Two", "Licence 33"]
    assert text_lines(both, body, pages) == lines


def test_a_deck_loses_only_the_shapes_that_stand_still_beside_it(both):
    def box(text, left, more=""):
        return frame(p(text), f'svg:x="{left}" svg:y="1cm" svg:width="2in" svg:height="9mm" {more}')

    def turned(text, angle):
        place = f'draw:transform="rotate ({angle}) translate (1cm -2cm)"'
        return frame(p(text), f'svg:width="2in" svg:height="9mm" {place}')

    slide = (
        box(f"2025{span(1, 'raised')}", "1cm", 'presentation:class="title"')
        + box(f"Overhangs 5 {span('m', 'greek')}m", "-5cm")
        + box("Parked", "-5.1cm")
        + f"<draw:g>{box('Grouped', '28cm')}</draw:g>"
        + turned("Hangs down", -1.57)
        + turned("Points up", 1.57)
        + box("Flies in", "30cm", 'draw:id="a"')
        + '<anim:par><anim:set smil:targetElement="a"/></anim:par>'
    )
    body = f'<draw:page draw:master-page-name="Plain">{slide}</draw:page>'
    master = '<style:master-page style:name="Plain" style:page-layout-name="Wide"/>'
    package = open_document("presentation", body, styles=STYLES, pages=master)
    lines = ["# 2025<sup>1</sup>", "Overhangs 5 μm", "Hangs down", "Flies in"]
    assert both.index(package, "a.odp").lines == lines


def test_the_footers_that_a_deck_shows_are_indexed_once(both):
    def slide(title, footer, style="On"):
        settings = f'presentation:use-footer-name="{footer}" draw:style-name="{style}"'
        box = frame(p(title), 'presentation:class="title"')
        return f"<draw:page {settings}>{box}</draw:page>"

    footers = "".join(
        f'<presentation:footer-decl presentation:name="{each}">{each}</presentation:footer-decl>'
        for each in ("Licence", "Draft")
    )
    off = (
        '<style:style style:name="Off" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:display-footer="false"/></style:style>'
    )
    body = footers + slide("A", "Licence") + slide("B", "Licence") + slide("C", "Draft", "Off")
    package = open_document("presentation", body, styles=off)
    assert both.index(package, "a.odp").lines == ["# A", "Licence", "# B", "# C"]


@pytest.mark.parametrize(("kind", "lacks"), [("spreadsheet", [Lack.EMBEDDED_FILES]), ("chart", [])])
def test_an_embedded_file_is_told(both, kind, lacks):
    manifest = "".join(
        f'<manifest:file-entry manifest:full-path="{path}"'
        f' manifest:media-type="application/vnd.oasis.opendocument.{type_}"/>'
        for path, type_ in [("/", "text"), ("Object 1/", kind)]
    )
    indexed = both.index(open_document("text", p("Fees"), manifest=manifest), "a.odt")
    assert indexed.warnings == [lack.value for lack in lacks]


def merged_table(*rows):
    """Of two columns. A row of one text spans both."""
    wide = '<table:table-cell table:number-columns-spanned="2">{}</table:table-cell>'
    wide += "<table:covered-table-cell/>"
    plain = "<table:table-cell>{}</table:table-cell>" * 2
    filled = ((plain if row[1:] else wide).format(*map(p, row)) for row in rows)
    first, *others = (f"<table:table-row>{each}</table:table-row>" for each in filled)
    return (
        '<table:table><table:table-column table:number-columns-repeated="2"/>'
        f"<table:table-header-rows>{first}</table:table-header-rows>{''.join(others)}</table:table>"
    )


def test_what_spans_a_whole_table_is_indexed_once(both):
    dues = merged_table(["Dues"], ["Port", "Fee"], ["North"], ["Oban", "4"], ["Net"], ["In May"])
    expected = ["Dues", "[Port|Fee] [North|] [Oban|4]", "Net", "In May"]
    assert text_lines(both, dues) == expected
    slide = f'<draw:page draw:name="One"><draw:frame>{dues}</draw:frame></draw:page>'
    assert both.index(open_document("presentation", slide), "a.odp").lines[1:] == expected


def test_a_cell_that_holds_only_a_mark_does_not_repeat_the_note(both):
    cells = table(p("Fee"), p(note("Waived")), p("4", note("Net")))
    typed = cells.replace("<table:table-cell>", '<table:table-cell office:value-type="string">')
    assert " ".join(text_lines(both, typed + p("End"))) == "[Fee] [] [4] End Waived Net"
