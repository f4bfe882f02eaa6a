"""The edits of an OpenDocument text."""

from collections.abc import Iterator

from lxml import etree

from trio_adapter.prepare.office.margins import NUMBER, Margins, lines_of
from trio_adapter.prepare.office.markup import Element, attribute, find, nearest, remove
from trio_adapter.prepare.office.open_document import (
    DRAW,
    PARAGRAPHS,
    TEXT,
    Styles,
    drop_aids_to_reading,
    keep_words_apart,
    keep_words_whole,
    move_pictures_to_parts,
    pieces_of,
    styles_part,
    write_out_symbols,
)
from trio_adapter.prepare.office.open_lists import list_styles
from trio_adapter.prepare.office.open_tables import keep_notes_out_of_cells, take_out_banners
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.office.symbols import EMPTY, TICKED
from trio_adapter.prepare.word.odt_numbering import Numbering


def edit_text(package: Package, part: str) -> None:
    common = styles_part(package)
    with package.editing(part) as root:
        if (body := find(root, "body/text")) is None:
            return
        styles = Styles(common, root)
        _accept_tracked_changes(body)
        _drop_hidden_text(body, styles)
        _unwrap_text_boxes(body)
        _unwrap_indexes(body)
        Numbering(styles, list_styles(common, root), package.lacks).write_out(body)
        take_out_banners(body)
        keep_notes_out_of_cells(body)
        _write_out_checkboxes(body)
        write_out_symbols(body, styles)
        move_pictures_to_parts(body, package)
        drop_aids_to_reading(body)
        keep_words_apart(body, styles)
        keep_words_whole(body, styles)
        _write_out_headers(body, styles, common)


def _accept_tracked_changes(body: Element) -> None:
    """Deleted text is kept aside, where Docling reads its footnotes and pictures.

    A deleted row stays in its table, with only the marks of what it held.
    """
    for changes in body.findall("{*}tracked-changes"):
        remove(changes)
    for row in list(body.iter("{*}table-row")):
        is_empty = not "".join(row.itertext()).strip() and row.find(f".//{DRAW}*") is None
        if is_empty and row.find(f".//{TEXT}change") is not None:
            remove(row)


def _drop_hidden_text(body: Element, styles: Styles) -> None:
    """Docling reads the footnotes in it."""
    for element in list(body.iter(*PARAGRAPHS, f"{TEXT}span", f"{TEXT}a", f"{TEXT}section")):
        display = attribute(element, "display") or styles.setting(element, "display")
        switches = [element, *element.iterchildren(f"{TEXT}hidden-paragraph")]
        if display == "none" or any(attribute(each, "is-hidden") == "true" for each in switches):
            remove(element)


def _unwrap_text_boxes(body: Element) -> None:
    """Docling skips those that are anchored to a page."""
    for frame in body.findall(f"{DRAW}frame"):
        for content in frame.findall(f"{DRAW}text-box/*"):
            frame.addprevious(content)


def _unwrap_indexes(body: Element) -> None:
    """Docling skips a table of contents, a bibliography and any other index."""
    for entries in list(body.iter(f"{TEXT}index-body")):
        etree.strip_tags(entries, f"{TEXT}index-title")
        index = entries.getparent()
        for entry in list(entries):
            index.addprevious(entry)
        remove(index)


def _write_out_checkboxes(body: Element) -> None:
    """A form keeps its controls apart from the places where they are drawn."""
    controls = {attribute(box, "id"): box for box in body.iterfind("{*}forms//{*}checkbox")}
    for place in list(body.iter(f"{DRAW}control", "{*}fieldmark")):
        if (box := controls.get(attribute(place, "control") or "")) is not None:
            is_ticked = attribute(box, "current-state") == "checked"
        elif (attribute(place, "type") or "").endswith("FORMCHECKBOX"):
            is_ticked = any(attribute(each, "value") == "true" for each in place)
        else:
            continue
        words = f"{TICKED if is_ticked else EMPTY} {attribute(box, 'label') or ''}".strip()
        place.tail = f" {words} {(place.tail or '').lstrip()}"
    for control in body.iter("{*}content-control"):
        if attribute(control, "checkbox") == "true":
            is_ticked = attribute(control, "checked") == "true"
            control.clear(keep_tail=True)
            control.text = f" {TICKED if is_ticked else EMPTY} "


def _write_out_headers(body: Element, styles: Styles, common: Element) -> None:
    """Headers go before the text and footers after it, where they cut no sentence."""
    pages, their_styles = _pages_in_use(body, styles, common), Styles(common)
    margins = Margins(_text_of(each, styles) for each in body.iter(*PARAGRAPHS))

    def paragraphs(kind: str) -> Iterator[Element]:
        for area in (area for page in pages for area in _shown_areas(page, kind)):
            for line in margins.new_lines(_lines_of(area, their_styles)):
                paragraph = etree.Element(f"{TEXT}p")
                paragraph.text = line
                yield paragraph

    body[:0] = list(paragraphs("header"))
    body.extend(list(paragraphs("footer")))


def _pages_in_use(body: Element, styles: Styles, common: Element) -> list[Element]:
    """A paragraph or table may begin a page style, and each page style may name the next."""
    pages = {attribute(page, "name"): page for page in common.iter("{*}master-page")}
    blocks = body.iter(*PARAGRAPHS, "{*}table")
    names = [styles.stated(block, "master-page-name") for block in blocks]
    if not any(names[:1]):
        names.insert(0, "Standard" if "Standard" in pages else next(iter(pages), None))
    used: dict[str | None, Element] = {}
    for name in names:
        while name in pages and name not in used:
            used[name] = pages[name]
            name = attribute(pages[name], "next-style-name")
    return list(used.values())


def _shown_areas(page: Element, kind: str) -> Iterator[Element]:
    for area in (find(page, name) for name in (f"{kind}-first", kind, f"{kind}-left")):
        if area is not None and attribute(area, "display") != "false":
            yield area


def _lines_of(area: Element, styles: Styles) -> Iterator[str]:
    _accept_tracked_changes(area)
    _drop_hidden_text(area, styles)
    for field in area.iter("{*}page-number", "{*}page-count"):
        field.text = NUMBER
    drop_aids_to_reading(area)
    keep_words_whole(area, styles)
    shown = (each for each in area.iter(*PARAGRAPHS) if nearest(each, "annotation") is None)
    return lines_of({each: _text_of(each, styles) for each in shown})


def _text_of(paragraph: Element, styles: Styles) -> str:
    return "".join(piece.text for piece in pieces_of(paragraph, styles))
