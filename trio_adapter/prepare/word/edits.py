"""The edits that a Word or OpenDocument text gets before Docling reads it, in their order.

Those for Office's files each have a test that fails once Docling no longer needs it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lxml import etree

from trio_adapter.causes import errors
from trio_adapter.prepare.charts import write_out_chart
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.office import open_document, repairs
from trio_adapter.prepare.office.lacks import note_lacks
from trio_adapter.prepare.office.package import Package, edit_package
from trio_adapter.prepare.office.repairs import Repair, repair
from trio_adapter.prepare.word import forms, headers, numbering, odt, spacing, tables, text, unseen
from trio_adapter.prepare.word.story import Story
from trio_adapter.prepare.word.styles import Styles

# Each story is parsed once and goes through all of these.
STORY_EDITS: list[Callable[[Story], None]] = [
    unseen.accept_tracked_changes,
    text.unwrap_text,
    text.unwrap_emoji,
    text.join_drop_caps,
    numbering.write_out_numbers,  # in which hidden paragraphs count
    unseen.drop_hidden_text,
    unseen.drop_hidden_drawings,
    forms.write_out_checkboxes,
    forms.write_out_choices,
    text.unwrap_content_controls,
    spacing.part_words_at_breaks,
    spacing.part_words_at_pictures,
    spacing.part_words_at_note_marks,
    spacing.spell_out_looks,
    text.part_charts_from_pictures,
    text.write_out_drawings,
    tables.take_out_banners,
]


def edit_stories(package: Package, part: str) -> None:
    with package.editing(part) as root:
        body = _edited(Story(package, part, Styles(package, part), part, root))
        text.note_skipped_text(body)
        _refuse_if_all_is_imported(body)
        for link in package.links(part).values():
            if link.kind in {"footnotes", "endnotes", "comments"}:
                _edit_notes(body, link.part)
        headers.write_out_headers(
            body, lambda header: _edited(replace(body, part=header, root=package.parse(header)))
        )
        headers.merge_sections(body)


def _edit_notes(body: Story, part: str) -> None:
    """Docling does without notes that it cannot parse."""
    with suppress(etree.XMLSyntaxError), body.package.editing(part) as root:
        notes = replace(body, part=part, root=root)
        unseen.drop_unmarked_notes(notes, body)
        _edited(notes)


def _edited(story: Story) -> Story:
    for edit in STORY_EDITS:
        edit(story)
    return story


def _refuse_if_all_is_imported(body: Story) -> None:
    has_text = any((words.text or "").strip() for words in body.root.iter("{*}t"))
    if body.all("altChunk") and not has_text and not body.all("tbl", "drawing", "pict", "object"):
        raise errors.ImportedTextOnly(detail="the body holds nothing but altChunk parts")


WORD = [
    repairs.NOT_PLAIN,
    repairs.DANGLING_LINKS,
    repairs.DRAWN_LOOKS,
    Repair(r"word/charts/[^/]*\.xml", rb"plotArea", write_out_chart),
    Repair(r"word/document\d*\.xml", b"", edit_stories),
]
OPEN_DOCUMENT = [
    Repair(open_document.CONTENT, b"", odt.edit_text),
    Repair(open_document.MANIFEST, b"", open_document.note_embedded_files),
]


def _edit_word(package: Package) -> None:
    if any(name.startswith("word/") for name in package.names):
        repair(package, WORD)
        note_lacks(package)


BY_SUFFIX: dict[str, Callable[[Draft], None]] = {
    **dict.fromkeys(["docx", "docm", "dotx", "dotm"], partial(edit_package, edit=_edit_word)),
    "odt": partial(edit_package, edit=partial(repair, table=OPEN_DOCUMENT)),
}
