"""An Office package that can be edited part by part."""

import io
import re
import zipfile
from collections.abc import Callable

from lxml import etree


class Package:
    """A zip, and the edits to its parts so far."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.names = {name.lower(): name for name in archive.namelist()}
        self.edited: dict[str, bytes] = {}

    def read(self, part: str) -> bytes:
        return self.edited.get(part) or self._archive.read(part)

    def replace(self, part: str, pattern: bytes, new: Callable[[re.Match[bytes]], bytes]) -> None:
        self.edited[part] = re.sub(pattern, new, self.read(part))

    def parse(self, part: str) -> etree._Element:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        return etree.fromstring(self.read(part), parser)

    def store(self, part: str, root: etree._Element) -> None:
        self.edited[part] = etree.tostring(root.getroottree(), encoding="UTF-8")

    def rewritten(self) -> bytes:
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
            for part in self.names.values():
                target.writestr(part, self.read(part))
        return copy.getvalue()
