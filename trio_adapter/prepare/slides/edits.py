"""The edits that a deck gets before Docling reads it, in their order.

Those for Office's files each have a test that fails once Docling no longer needs it.
"""

from collections.abc import Callable
from functools import partial

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.office import open_document, repairs
from trio_adapter.prepare.office.lacks import note_lacks
from trio_adapter.prepare.office.package import Package, edit_package
from trio_adapter.prepare.office.repairs import Repair, repair
from trio_adapter.prepare.slides import columns, numbering, odp, off_slide, tables, text

_SLIDES = r"ppt/slides/[^/]*\.xml"
_SLIDES_AND_NOTES = r"ppt/(notesS|s)lides/[^/]*\.xml"

POWERPOINT = [
    repairs.STRICT_NAMESPACES,
    repairs.NOT_PLAIN,
    repairs.DANGLING_LINKS,
    Repair(_SLIDES_AND_NOTES, rb":Choice", text.unwrap_newer_shapes),
    Repair(r"ppt/presentation\.xml", rb"sldSz", off_slide.drop_shapes_off_slides),
    Repair(_SLIDES_AND_NOTES, rb"Symbol|Wingdings", text.write_out_symbols),
    repairs.DRAWN_LOOKS,
    Repair(_SLIDES, rb"[hv]Merge", text.empty_covered_cells),
    Repair(_SLIDES, rb"buAutoNum", numbering.number_lists),
    Repair(_SLIDES, rb":relIds", text.write_out_slide_smartart),
    Repair(_SLIDES, rb"txBody", columns.group_titled_columns),
    Repair(_SLIDES, rb"gridSpan", tables.take_out_banners),
    Repair(_SLIDES, rb":chart ", tables.write_out_charts),
    Repair(_SLIDES, rb":t>", text.note_skipped_text),
]
OPEN_DOCUMENT = [
    Repair(open_document.CONTENT, b"", odp.edit_deck),
    Repair(open_document.MANIFEST, b"", open_document.note_embedded_files),
]


def _edit_powerpoint(package: Package) -> None:
    if any(name.startswith("ppt/") for name in package.names):
        repair(package, POWERPOINT)
        note_lacks(package)


BY_SUFFIX: dict[str, Callable[[Draft], None]] = {
    **dict.fromkeys(
        ["pptx", "pptm", "potx", "potm", "ppsx", "ppsm"],
        partial(edit_package, edit=_edit_powerpoint),
    ),
    "odp": partial(edit_package, edit=partial(repair, table=OPEN_DOCUMENT)),
}
