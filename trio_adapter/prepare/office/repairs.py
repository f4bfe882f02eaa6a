"""Runs a table of edits over the parts of a package."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from lxml import etree

from trio_adapter.prepare.office import drawn_text, loading
from trio_adapter.prepare.office.package import Package


@dataclass(frozen=True)
class Repair:
    parts: str  # a pattern for their names
    sign: bytes  # a pattern without which a part is left alone
    edit: Callable[[Package, str], None]


STRICT_NAMESPACES = Repair(r".*\.(xml|rels)", loading.STRICT, loading.use_transitional_namespaces)
NOT_PLAIN = Repair(r"\[Content_Types]\.xml", loading.NOT_PLAIN, loading.declare_a_plain_document)
DANGLING_LINKS = Repair(r".*\.rels", rb"Target", loading.mend_dangling_relationships)
DRAWN_LOOKS = Repair(
    r"\w+/(slides|notesSlides|diagrams|charts)/[^/]*\.xml",
    drawn_text.RAISED_OR_STRUCK,
    drawn_text.spell_out_drawn_looks,
)


def repair(package: Package, table: Iterable[Repair]) -> None:
    for each in table:
        for part in list(package.names.values()):
            if re.fullmatch(each.parts, part) and re.search(each.sign, package.read(part)):
                with suppress(etree.XMLSyntaxError):  # Docling may never read this part
                    each.edit(package, part)
