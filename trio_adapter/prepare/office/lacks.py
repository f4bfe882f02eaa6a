"""Tells of the parts of a package that are shown, and that Docling does not read."""

import re

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.package import Link, Package

# The kinds of link that lead to more of the document. Layouts and logos are not indexed.
_FOLLOWED = {"officeDocument", "slide", "worksheet", "chartsheet", "drawing", "chart"}


def note_lacks(package: Package) -> None:
    waiting, seen = [Link("", "")], set()
    while waiting:
        owner = waiting.pop()
        if owner in seen:
            continue
        seen.add(owner)
        for link_id, link in package.links(owner.part).items():
            lack = _lack_at(owner, link)
            if link.kind in _FOLLOWED:
                waiting.append(link)
            elif lack and lack not in package.lacks and _is_used(package, owner, link_id):
                package.lacks.append(lack)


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
