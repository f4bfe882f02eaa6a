"""Reads a zip in bounded memory, and rewrites one in bounded disk space. This code blocks.

There are two ways to rewrite, because neither can do the other's job. Recovery must be able to
give up, so it keeps the old zip whole, and may find no room. Paths must always be mended, also
when the job's share of the spool does not hold the JSON twice, so that way overwrites as it goes.
"""

import copy
import errno
import io
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import IO, NamedTuple
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from trio_adapter.causes import errors
from trio_adapter.spool.folders import Checkpoint, Opener
from trio_adapter.tuning import BUNDLE_CHUNK
from trio_adapter.units import KIB, MIB

LARGEST_DIRECTORY = 4 * MIB  # about 30,000 of Docling's pictures
_HELD_BACK = 256 * KIB  # more than zlib and zipfile have yet to write when they are closed
_LONGEST_DIRECTORY_ENTRY = 46 + 28  # without its name, and with a ZIP64 field
_LONGEST_END_RECORDS = 22 + 76  # with those of ZIP64

# What reading a broken zip can raise.
DAMAGE = (BadZipFile, EOFError, RuntimeError, ValueError, OverflowError, struct.error, zlib.error)

# A member's new content, or None to keep the member as it is.
NewContent = Callable[[ZipFile, ZipInfo], Iterable[bytes] | None]


class Overrun(Exception):
    """The new zip has caught up with the part of the old one that is still to be read."""


class DoesNotFit(Exception):
    """The new zip would break a limit. The old one is as it was."""


class Limits(NamedTuple):
    room: int  # for the file, at any moment
    size: int
    inflated: int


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


def is_at_root(member: ZipInfo, suffix: str) -> bool:
    return "/" not in member.filename and member.filename.endswith(suffix)


def content_of(archive: ZipFile, member: ZipInfo, step: int = BUNDLE_CHUNK) -> Iterator[bytes]:
    with archive.open(member) as content:
        yield from iter(partial(content.read, step), b"")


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

            for member, length in _with_lengths(old):
                if (chunks := new_content(old, member)) is None:
                    _copy_member(new, member, source, target, length)
                else:
                    _write_member(new, member, chunks, require_the_lead)
        target.truncate()


def rewrite_if_it_fits(
    opener: Opener, new_content: NewContent, limits: Limits, level: int, check: Checkpoint
) -> None:
    """Unlike `rewrite_in_place` it can give up, but it needs room for the new members.

    They are first written after the old zip, which stays whole until the new one is known to fit.
    An exception from `new_content` also leaves the old zip as it was.
    """
    with open_zip(opener, check) as (old, source):
        size = source.seek(0, io.SEEK_END)
        try:
            members = _write_after(opener, old, new_content, limits.room, level)
            _require_fit(members, limits)
        except Exception as error:
            with opener() as file:
                file.truncate(size)
            if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}:
                raise DoesNotFit from None
            raise
        with io.BufferedRandom(opener()) as target:
            with ZipFile(target, "w") as new:
                for member, length in members:
                    _copy_member(new, member, source, target, length)
            target.truncate()


def _write_after(
    opener: Opener, old: ZipFile, new_content: NewContent, room: int, level: int
) -> list[tuple[ZipInfo, int]]:
    """Returns the members of the new zip, in the order in which they lie in the file."""
    kept = []
    with io.BufferedRandom(opener()) as target:

        def require_room(more: int) -> None:
            if target.tell() + more + _HELD_BACK > room:
                raise DoesNotFit

        target.seek(0, io.SEEK_END)
        require_room(0)
        with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=level) as new:
            for member, length in _with_lengths(old):
                if (chunks := new_content(old, member)) is None:
                    kept.append((member, length))
                    continue
                with new.open(member.filename, "w", force_zip64=_may_be_huge(member)) as content:
                    for chunk in chunks:
                        require_room(len(chunk))
                        content.write(chunk)
            return kept + _with_lengths(new)


def _require_fit(members: list[tuple[ZipInfo, int]], limits: Limits) -> None:
    size = _LONGEST_END_RECORDS
    for member, length in members:
        variable_parts = member.filename.encode() + member.extra + member.comment
        size += length + _LONGEST_DIRECTORY_ENTRY + len(variable_parts)
    if size > limits.size or sum(member.file_size for member, _ in members) > limits.inflated:
        raise DoesNotFit


def _with_lengths(archive: ZipFile) -> list[tuple[ZipInfo, int]]:
    """Each member with the bytes that its header and data take, in the order of the file."""
    members = sorted(archive.infolist(), key=lambda member: member.header_offset)
    offsets = [member.header_offset for member in members] + [archive.start_dir]
    return list(zip(members, (end - start for start, end in pairwise(offsets)), strict=True))


def _may_be_huge(member: ZipInfo) -> bool:
    return member.file_size > ZIP64_LIMIT // 2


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
    with new.open(entry, "w", force_zip64=_may_be_huge(member)) as content:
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
