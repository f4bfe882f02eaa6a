"""The edits of HTML, whether it is a page of its own, a chapter, a mail or rendered Markdown."""

import codecs
import re

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.text.decoding import as_utf8, is_text, text_of
from trio_adapter.prepare.web import forms, formulas, hidden, layout, lists, pictures, tables, words
from trio_adapter.prepare.web.parsing import parse
from trio_adapter.prepare.web.tree import HEADINGS, Element, written

_FIT_FOR_ASCII = {b"utf-8", b"iso-8859-1", b"windows-1252", b"us-ascii"}
_LABEL = re.compile(rb"""(?i)<(?:meta|\?xml)[^<>]{0,200}(?:charset|encoding)\s*=\s*["']?([\w-]+)""")


def edit_page(draft: Draft) -> None:
    if not is_text(draft.content):
        return
    html = html_of(draft.content)
    if (mended := mended_html(html, draft, keeps_pictures=True)) or _is_misdecoded(
        draft.content, html
    ):
        draft.content = as_a_file(mended or html)


def html_of(content: bytes) -> str:
    labels = _LABEL.findall(content)
    return text_of(content, may_be_iso=any(b"8859" in label for label in labels))


def mended_html(
    html: str, draft: Draft, *, loses_formatting: bool = False, keeps_pictures: bool = False
) -> str | None:
    """None if Docling reads it right as it is."""
    page, is_misread, scripts = parse(html, draft.is_for_local)
    before = written(page)
    mend(page, scripts, draft)
    if loses_formatting:
        words.spell_out_raised_text(page)
    if keeps_pictures and not draft.is_for_local:
        pictures.send_as_links(page)
    after = written(page)
    return f"<!DOCTYPE html>{after}" if is_misread or after != before else None


def mend(page: Element, scripts: list[str], draft: Draft) -> None:
    layout.pass_for_a_plain_page(page)
    layout.keep_what_is_outside_the_body(page)
    forms.write_out_checkboxes(page)
    forms.drop_unseen_values(page)
    tables.hide_cells_of_collapsed_columns(page)
    hidden.keep_what_can_be_seen(page, scripts, draft)
    layout.show_the_title_of_a_blank_page(page)
    pictures.drop_huge_pictures(page, draft)
    tables.mend_tables(page)
    lists.mark_items(page)
    formulas.write_as_latex(page)
    words.bracket_phonetic_guides(page)
    words.keep_listings_whole(page)
    words.name_styled_text(page)
    for line in page.elements(*HEADINGS, "caption", "figcaption"):
        words.spell_out_raised_text(line)
    words.join_and_part_words(page)
    words.keep_loose_lines_whole(page)
    words.disguise_joiners(page)
    layout.flatten_deep_wrappers(page)
    layout.wrap_many_breaks(page)


def as_a_file(html: str) -> bytes:
    """The byte order mark overrules whatever the page says of its encoding."""
    return html.encode("utf-8-sig")


def _is_misdecoded(content: bytes, html: str) -> bool:
    """Docling believes any label, and guesses badly without one."""
    if content.startswith(codecs.BOM_UTF8):
        return False
    harmless = _FIT_FOR_ASCII if html.isascii() else {b"utf-8"}
    is_mislabelled = any(label.lower() not in harmless for label in _LABEL.findall(content))
    return is_mislabelled or content != as_utf8(html)
