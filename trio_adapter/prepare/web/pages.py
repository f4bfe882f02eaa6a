"""The edits of HTML, whether it is a page of its own, a chapter, a mail or rendered Markdown."""

import codecs
import re

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.text.decoding import as_utf8, is_text, text_of
from trio_adapter.prepare.web import forms, hidden, lists, pictures, tables, words
from trio_adapter.prepare.web.parsing import parse
from trio_adapter.prepare.web.tree import HEADINGS, Element, written

_FIT_FOR_ASCII = {b"utf-8", b"iso-8859-1", b"windows-1252", b"us-ascii"}
_MOST_BREAKS = 200  # directly inside one element
_LABEL = re.compile(rb"""(?i)<(?:meta|\?xml)[^<>]{0,200}(?:charset|encoding)\s*=\s*["']?([\w-]+)""")


def edit_page(draft: Draft) -> None:
    if not is_text(draft.content):
        return
    html = html_of(draft.content)
    if (mended := mended_html(html, draft)) or _is_misdecoded(draft.content, html):
        draft.content = as_a_file(mended or html)


def html_of(content: bytes) -> str:
    labels = _LABEL.findall(content)
    return text_of(content, may_be_iso=any(b"8859" in label for label in labels))


def mended_html(html: str, draft: Draft, *, loses_formatting: bool = False) -> str | None:
    """None if Docling reads it right as it is."""
    page, is_misread = parse(html, draft.is_for_local)
    before = written(page)
    mend(page, draft)
    if loses_formatting:
        words.spell_out_raised_text(page)
    after = written(page)
    return f"<!DOCTYPE html>{after}" if is_misread or after != before else None


def mend(page: Element, draft: Draft) -> None:
    _pass_for_a_plain_page(page)
    _keep_what_follows_the_body(page)
    forms.write_out_checkboxes(page)
    forms.drop_unseen_values(page)
    hidden.keep_what_can_be_seen(page, draft)
    pictures.drop_huge_pictures(page, draft)
    tables.mend_tables(page)
    lists.mark_items(page)
    words.name_styled_text(page)
    for line in page.elements(*HEADINGS, "caption", "figcaption"):
        words.spell_out_raised_text(line)
    words.join_and_part_words(page)
    words.keep_loose_lines_whole(page)
    words.disguise_joiners(page)
    _wrap_many_breaks(page)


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


def _pass_for_a_plain_page(page: Element) -> None:
    """Docling takes an annual report with inline XBRL for a file that needs its taxonomy."""
    for root in page.child_elements():
        kept = (each for each in root.attributes.items() if "/inlineXBRL" not in each[1])
        root.attributes = dict(kept)


def _keep_what_follows_the_body(page: Element) -> None:
    """A browser shows what stands outside the body too. Docling does only if there is none."""
    bodies = list(page.elements("body"))
    if bodies and (bodies[1:] or page.first_words(skipping={"head", "title", "body"})):
        for body in bodies:
            body.name, body.attributes = "div", {}
        for title in page.elements("title"):
            title.children = []


def _wrap_many_breaks(page: Element) -> None:
    """Docling looks each `<br>` up among its siblings, which takes quadratic time."""
    for parent in page.elements():
        breaks = [child for child in parent.child_elements() if child.name == "br"]
        if len(breaks) > _MOST_BREAKS:
            for each in breaks:
                each.name, each.attributes, each.children = "span", {}, [Element("br")]
