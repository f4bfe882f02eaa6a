"""Finds what a package shows and Docling's document lacks."""

import re
from collections import Counter
from collections.abc import Iterator

from docling_core.types.doc import DoclingDocument

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.markup import Element, attribute, current, find, is_in_hidden_shape
from trio_adapter.prepare.office.package import Link, Package
from trio_adapter.prepare.word.styles import Styles

# The kinds of link that lead to more of the document. Headers and layouts are not indexed.
_FOLLOWED = {"officeDocument", "slide", "worksheet", "chartsheet", "drawing", "chart"}


def lacks_of(package: Package, document: DoclingDocument) -> list[Lack]:
    lacks: list[Lack] = []
    shown: Counter[str] = Counter()
    waiting, seen = [Link("", "")], set()
    while waiting:
        owner = waiting.pop()
        if owner in seen:
            continue
        seen.add(owner)
        for link_id, link in package.links(owner.part).items():
            if link.kind in _FOLLOWED:
                waiting.append(link)
            elif (lack := _lack_at(owner, link)) and lack not in lacks:
                lacks += [lack] if _is_used(package, owner, link_id) else []
        if owner.kind in {"officeDocument", "slide"}:
            for text in _shown_texts(package, owner.part):
                shown.update(text)
    # Docling cuts and joins words in many ways, but a letter that it has read is somewhere.
    for text in _read_texts(document) if shown else []:
        shown.subtract(Counter(text))
    if any(count > 0 and letter.isalnum() for letter, count in shown.items()):
        lacks.append(Lack.SOME_TEXT)
    return lacks


def _lack_at(owner: Link, link: Link) -> Lack | None:
    if link.kind == "aFChunk":
        return Lack.IMPORTED_TEXT
    if link.kind in {"oleObject", "package"} and owner.kind != "chart":  # which has its own data
        return Lack.EMBEDDED_FILES
    is_a_new_chart = link.kind == "chartEx" and owner.kind != "slide"
    is_a_drawing = re.search(r"(?i)\.[ew]m[fz]$|/ink/", link.part)
    return (
        Lack.DRAWINGS if is_a_new_chart or is_a_drawing or link.kind == "chartUserShapes" else None
    )


def _is_used(package: Package, owner: Link, link_id: str) -> bool:
    """Programs leave links behind when their content is deleted."""
    return bool(owner.part) and f'"{link_id}"'.encode() in package.read(owner.part)


def _shown_texts(package: Package, part: str) -> Iterator[str]:
    styles = Styles(package, part)
    for text in current(package.parse(part), "t"):
        is_seen = styles.is_shown(text) and not is_in_hidden_shape(text) and not _is_covered(text)
        if is_seen and not _is_respelt(text):
            yield text.text or ""


def _is_covered(text: Element) -> bool:
    """By a merged cell that begins above it, or on a slide also to its left."""
    for cell in text.iterancestors("{*}tc"):
        merge = find(cell, "tcPr/vMerge")
        is_continued = merge is not None and attribute(merge, "val") != "restart"
        if is_continued or {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
            return True
    return False


def _is_respelt(text: Element) -> bool:
    """Docling turns equations into LaTeX, and the font Symbol into Greek."""
    font = attribute(find(text.getparent(), "rPr/rFonts"), "ascii") or ""
    return font.lower() == "symbol" or text.tag.endswith("/math}t")


def _read_texts(document: DoclingDocument) -> Iterator[str]:
    yield from (item.text for item in document.texts)
    yield from (cell.text for table in document.tables for cell in table.data.table_cells)
