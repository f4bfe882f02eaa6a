"""Reads a zip in bounded memory, and rewrites one in bounded disk space. This code blocks."""

import copy
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import IO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile, ZipInfo

from trio_adapter import errors
from trio_adapter.spool.folders import Checkpoint, Opener
from trio_adapter.tuning import BUNDLE_CHUNK
from trio_adapter.units import MIB

LARGEST_DIRECTORY = 4 * MIB  # about 30,000 of Docling's pictures

# A member's new content, or None to keep the member as it is.
NewContent = Callable[[ZipFile, ZipInfo], Iterable[bytes] | None]


class Overrun(Exception):
    """The new zip has caught up with the part of the old one that is still to be read."""


class _GuardedReader(io.BufferedReader):
    def __init__(self, file: io.RawIOBase, checkpoint: Checkpoint) -> None:
        super().__init__(file)
        self._checkpoint = checkpoint

    def read(self, size: int | None = -1, /) -> bytes:
        self._checkpoint()
        # zipfile loads the directory in one read, and then builds an object for each entry.
        if size is not None and size > LARGEST_DIRECTORY:
            raise errors.InvalidResult
        return super().read(size)


@contextmanager
def open_zip(opener: Opener, checkpoint: Checkpoint) -> Iterator[tuple[ZipFile, IO[bytes]]]:
    with _GuardedReader(opener(), checkpoint) as source, ZipFile(source) as archive:
        yield archive, source


def rewrite_in_place(opener: Opener, new_content: NewContent, room: int, check: Checkpoint) -> None:
    """`room` need not hold two copies of the zip.

    The old zip first slides up the file, where zipfile still reads it as one with a prefix.
    The new zip is then written from offset 0, always behind the reading.
    """
    with io.BufferedRandom(opener()) as target:
        size = target.seek(0, io.SEEK_END)
        _slide_up(target, size, min(room - size, size + MIB), check)
        with open_zip(opener, check) as (old, source), ZipFile(target, "w") as new:

            def require_the_lead() -> None:
                if target.tell() > source.tell():
                    raise Overrun

            members = sorted(old.infolist(), key=lambda member: member.header_offset)
            offsets = [member.header_offset for member in members] + [old.start_dir]
            for member, (start, end) in zip(members, pairwise(offsets), strict=True):
                if (chunks := new_content(old, member)) is None:
                    _copy_member(new, member, source, target, end - start)
                else:
                    _write_member(new, member, chunks, require_the_lead)
        target.truncate()


def _slide_up(file: IO[bytes], size: int, distance: int, checkpoint: Checkpoint) -> None:
    for offset in reversed(range(0, size, BUNDLE_CHUNK)):
        checkpoint()
        file.seek(offset)
        block = file.read(min(BUNDLE_CHUNK, size - offset))
        file.seek(offset + distance)
        file.write(block)
    file.flush()
    file.seek(0)


def _write_member(
    new: ZipFile, member: ZipInfo, chunks: Iterable[bytes], after_each_write: Checkpoint
) -> None:
    entry = ZipInfo(member.filename, member.date_time)
    entry.compress_type = ZIP_DEFLATED
    entry.external_attr = member.external_attr
    with new.open(entry, "w", force_zip64=member.file_size > ZIP64_LIMIT // 2) as content:
        for chunk in chunks:
            content.write(chunk)
            after_each_write()
    after_each_write()


def _copy_member(
    new: ZipFile, member: ZipInfo, source: IO[bytes], target: IO[bytes], length: int
) -> None:
    """Header and data as they are: deflating pictures again would cost more than all the rest."""
    entry = copy.copy(member)
    entry.header_offset = target.tell()
    source.seek(member.header_offset)
    for offset in range(0, length, BUNDLE_CHUNK):
        target.write(source.read(min(BUNDLE_CHUNK, length - offset)))
    new.filelist.append(entry)
    new.start_dir = target.tell()
