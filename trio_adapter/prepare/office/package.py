"""A zip of XML parts, as Office and OpenDocument save them, that can be edited part by part."""

import copy
import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

import imagesize
from lxml import etree

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.office.markup import Element
from trio_adapter.units import MIB

# These two are the local Docling's limits, and a sentence in errors.py names them.
MOST_UNPACKED = 512 * MIB
LARGEST_PART = 128 * MIB  # that is read whole. A larger one can still be streamed or copied.
MOST_PIXELS = 178_956_970  # Pillow, and so Docling, decodes no larger picture.

_PICTURE = re.compile(r"(\w+/media|media|pictures)/.+(?<!\.svg)")
_LOCAL_HEADER = struct.Struct("<26xHH")  # which ends with the lengths of the two fields after it
_SIZES_FOLLOW_THE_DATA = 0x08


class Link(NamedTuple):
    kind: str  # the last word of the relationship's type, such as "styles"
    part: str


def part_at(owner: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(owner), target)).lstrip("/")


def edit_package(draft: Draft, edit: Callable[["Package"], None]) -> None:
    """Leaves alone a file that is no zip, and one in which there is nothing to change.

    `edit` should mend dangling links, since a picture that is too large is gone by then.
    """
    try:
        package = Package(draft)
    except zipfile.BadZipFile:
        return
    if draft.is_for_local and sum(map(package.size_of, package.names.values())) > MOST_UNPACKED:
        raise errors.TooLargeUnpacked(detail="the sizes that its zip declares pass the limit")
    _drop_huge_pictures(package)
    edit(package)
    if package.is_changed:
        draft.content = package.rewritten()


def _drop_huge_pictures(package: "Package") -> None:
    for name in list(filter(_PICTURE.fullmatch, package.names)):
        with package.open(package.names[name]) as picture:
            width, height = imagesize.get(picture)
        if width * height > MOST_PIXELS:
            package.remove(name)
            package.lacks.append(Lack.HUGE_PICTURES)


class Package:
    """A zip, and the edits to its parts so far."""

    def __init__(self, draft: Draft) -> None:
        if not draft.content.startswith(b"PK"):  # An old .doc, for one, ends with a zip.
            raise zipfile.BadZipFile
        self.draft = draft
        self.lacks = draft.lacks  # what the edits could not carry over
        self._content = draft.content
        self._archive = zipfile.ZipFile(io.BytesIO(draft.content))
        self.names = {name.lower(): name for name in self._archive.namelist()}
        self.edited: dict[str, bytes] = {}
        self.is_changed = False

    def size_of(self, part: str) -> int:
        if part in self.edited:
            return len(self.edited[part])
        return self._archive.getinfo(part).file_size

    def open(self, part: str) -> IO[bytes]:
        return io.BytesIO(self.edited[part]) if part in self.edited else self._archive.open(part)

    def read(self, part: str) -> bytes:
        if (size := self.size_of(part)) > LARGEST_PART:
            raise errors.TooLargeUnpacked if self.draft.is_for_local else MemoryError
        with self.open(part) as stream:
            return stream.read(size)

    def write(self, part: str, content: bytes) -> None:
        """The part may be a new one."""
        self.names.setdefault(part.lower(), part)
        self.edited[part] = content
        self.is_changed = True

    def remove(self, part: str) -> None:
        del self.names[part.lower()]
        self.is_changed = True

    def replace(self, part: str, pattern: bytes, new: Callable[[re.Match[bytes]], bytes]) -> None:
        self.write(part, re.sub(pattern, new, self.read(part)))

    def parse(self, part: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        return etree.fromstring(self.read(part), parser)

    def store(self, part: str, root: Element) -> None:
        self.write(part, _serialized(root))

    @contextmanager
    def editing(self, part: str) -> Iterator[Element]:
        """The part's root, which is stored afterwards if it has changed."""
        root = self.parse(part)
        before = _serialized(root)
        yield root
        if (after := _serialized(root)) != before:
            self.write(part, after)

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

    def rewritten(self) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as target:
            for part in self.names.values():
                if part in self.edited:
                    target.writestr(part, self.edited[part])
                else:
                    target.filelist.append(self._copy_packed(part, output))
                    target.start_dir = output.tell()
        return output.getvalue()

    def _copy_packed(self, part: str, output: IO[bytes]) -> zipfile.ZipInfo:
        """`zipfile` itself can only copy a member by unpacking it and packing it again."""
        member = copy.copy(self._archive.getinfo(part))
        lengths = _LOCAL_HEADER.unpack_from(self._content, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
        member.header_offset, member.extra = output.tell(), b""
        member.flag_bits &= ~_SIZES_FOLLOW_THE_DATA
        output.write(member.FileHeader())
        output.write(memoryview(self._content)[start : start + member.compress_size])
        return member


def _serialized(root: Element) -> bytes:
    return bytes(etree.tostring(root.getroottree(), encoding="UTF-8"))
