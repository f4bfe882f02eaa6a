"""An Office package that can be edited part by part."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from typing import NamedTuple

from lxml import etree

from trio_adapter.causes.notices import Lack


class Link(NamedTuple):
    kind: str  # the last word of the relationship's type, such as "styles"
    part: str


def part_at(owner: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(owner), target)).lstrip("/")


class Package:
    """A zip, and the edits to its parts so far."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.names = {name.lower(): name for name in archive.namelist()}
        self.edited: dict[str, bytes] = {}
        self.lacks: list[Lack] = []  # what the edits could not carry over

    def read(self, part: str) -> bytes:
        return self.edited.get(part) or self._archive.read(part)

    def replace(self, part: str, pattern: bytes, new: Callable[[re.Match[bytes]], bytes]) -> None:
        self.edited[part] = re.sub(pattern, new, self.read(part))

    def parse(self, part: str) -> etree._Element:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        return etree.fromstring(self.read(part), parser)

    def links(self, part: str) -> dict[str, Link]:
        """The parts that this one refers to, by their IDs. The package itself has no name."""
        folder, name = posixpath.split(part)
        listing = self.names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        return {
            link.get("Id"): Link(link.get("Type", "").rpartition("/")[2], target)
            for link in (self.parse(listing).iterfind("{*}Relationship") if listing else [])
            if (target := self.names.get(part_at(part, link.get("Target", "")).lower()))
        }

    def linked(self, part: str, kind: str) -> list[str]:
        return [link.part for link in self.links(part).values() if link.kind == kind]

    def store(self, part: str, root: etree._Element) -> None:
        self.edited[part] = etree.tostring(root.getroottree(), encoding="UTF-8")

    def rewritten(self) -> bytes:
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
            for part in self.names.values():
                target.writestr(part, self.read(part))
        return copy.getvalue()
