"""The edits that a package gets before Docling reads it, in their order.

Each has a test that fails once Docling no longer needs it.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from docling.datamodel.base_models import InputFormat
from lxml import etree

from trio_adapter.prepare.office import (
    formulas,
    loading,
    numbering,
    slide_columns,
    slide_text,
    word_headings,
    word_text,
)
from trio_adapter.prepare.office.package import Package

DOCX, PPTX, XLSX = InputFormat.DOCX, InputFormat.PPTX, InputFormat.XLSX

_WORD_PARTS = r"word/[^/]*\.xml"
_BODY = r"word/document\d*\.xml"
_SLIDES = r"ppt/slides/[^/]*\.xml"
_SLIDES_AND_NOTES = r"ppt/(notesS|s)lides/[^/]*\.xml"
_SHEETS = r"xl/worksheets/[^/]*\.xml"


@dataclass(frozen=True)
class Repair:
    formats: Collection[InputFormat]
    parts: str  # a pattern for their names
    sign: bytes  # a pattern without which a part is left alone
    edit: Callable[[Package, str], None]


REPAIRS = [
    Repair({PPTX, XLSX}, r".*\.(xml|rels)", loading.STRICT, loading.use_transitional_namespaces),
    Repair(
        {DOCX, PPTX}, r"\[Content_Types]\.xml", loading.NOT_PLAIN, loading.declare_a_plain_document
    ),
    Repair({DOCX, PPTX, XLSX}, r".*\.rels", rb"Target", loading.mend_dangling_relationships),
    Repair({DOCX}, _WORD_PARTS, rb"w:moveTo\s", word_text.accept_tracked_moves),
    Repair({DOCX}, _WORD_PARTS, word_text.WRAPPED, word_text.unwrap_text),
    Repair({DOCX}, _BODY, word_headings.FORMATTED, word_headings.spell_out_raised_text),
    Repair({DOCX}, _BODY, rb"pStyle|numPr", numbering.write_out_numbers),
    Repair({DOCX}, _BODY, word_text.BREAKS, word_text.part_words_at_breaks),
    Repair({DOCX}, _BODY, rb":ddList", word_text.write_out_choices),
    Repair({DOCX}, _BODY, rb":chart\s", word_text.part_charts_from_pictures),
    Repair({DOCX}, _BODY, rb":relIds|:textpath", word_text.write_out_word_drawings),
    Repair({PPTX}, _SLIDES_AND_NOTES, rb":Choice", slide_text.unwrap_newer_shapes),
    Repair({PPTX}, _SLIDES, rb":relIds", slide_text.write_out_slide_smartart),
    Repair({PPTX}, _SLIDES, rb"txBody", slide_columns.group_titled_columns),
    Repair({XLSX}, _SHEETS, formulas.NO_VALUE, formulas.show_uncached_formulas),
    Repair({XLSX}, r"xl/styles\.xml", loading.EMPTY_FILL, loading.complete_empty_fills),
]


def repair(format_: InputFormat, package: Package) -> None:
    for each in REPAIRS:
        for part in package.names.values() if format_ in each.formats else []:
            if re.fullmatch(each.parts, part) and re.search(each.sign, package.read(part)):
                with suppress(etree.XMLSyntaxError):  # Docling may never read this part
                    each.edit(package, part)
