"""Checks Docling's zip and mends its picture paths. This code blocks: run it in a thread."""

import copy
import io
import os
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from trio_adapter import errors
from trio_adapter.settings import Settings
from trio_adapter.tuning import BUNDLE_CHUNK
from trio_adapter.units import MIB
from trio_adapter.upstream.picture_paths import PicturePaths

LARGEST_DIRECTORY = 4 * MIB  # about 30,000 of Docling's pictures
_DAMAGE = (BadZipFile, EOFError, RuntimeError, ValueError, OverflowError, struct.error, zlib.error)

Checkpoint = Callable[[], None]


def check_and_mend(path: Path, settings: Settings, checkpoint: Checkpoint) -> None:
    """Raise `InvalidResult`, or leave at `path` a zip in which LightRAG finds every picture.

    `checkpoint` is called before each read, and stops the work by raising.
    """
    try:
        with _open_zip(path, checkpoint) as (bundle, _):
            _check_directory(bundle.infolist(), settings.inflation_limit)
            pictures = PicturePaths(m.filename for m in bundle.infolist() if not m.is_dir())
            for member in sorted(bundle.infolist(), key=lambda m: not _is_at_root(m, ".json")):
                for _chunk in _mended(bundle, member, pictures):
                    pass  # reading to the end checks the CRC
        if pictures.mended:
            _rewrite_in_place(path, pictures, settings.slot_share, checkpoint)
    except _DAMAGE:
        raise errors.InvalidResult from None
    if path.stat().st_size > settings.adapter_max_result_bytes:
        raise errors.ResultTooLarge


def _check_directory(members: list[ZipInfo], inflation_limit: int) -> None:
    if not any(_is_at_root(member, ".json") for member in members):
        raise errors.InvalidResult
    # zipfile yields no more than a member declares, so the declared sizes can be trusted.
    if sum(member.file_size for member in members) > inflation_limit:
        raise errors.InvalidResult
    for member in members:
        name = PurePosixPath(member.filename)
        escapes = name.is_absolute() or ".." in name.parts
        # zipfile inflates the other methods in steps of any size.
        streams = member.compress_type in {ZIP_STORED, ZIP_DEFLATED}
        if escapes or not streams or not member.filename or not 0 <= member.header_offset < 2**48:
            raise errors.InvalidResult


def _is_at_root(member: ZipInfo, suffix: str) -> bool:
    return "/" not in member.filename and member.filename.endswith(suffix)


def _mended(bundle: ZipFile, member: ZipInfo, pictures: PicturePaths) -> Iterator[bytes]:
    with bundle.open(member) as content:
        chunks = iter(partial(content.read, BUNDLE_CHUNK), b"")
        if _is_at_root(member, ".json"):
            yield from pictures.mend_json(_json_object(chunks))
        elif _is_at_root(member, ".md"):
            yield from pictures.mend_markdown(chunks)
        else:
            yield from chunks


def _json_object(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Catches an empty, cut or foreign file. Parsing the rest is left to the client."""
    first = last = b""
    for chunk in chunks:
        first = first or chunk.lstrip()[:1]
        last = chunk.rstrip()[-1:] or last
        yield chunk
    if first + last != b"{}":
        raise errors.InvalidResult


def _rewrite_in_place(
    path: Path, pictures: PicturePaths, share: int, checkpoint: Checkpoint
) -> None:
    """A slot's share does not hold two copies of a large result.

    So the old zip first slides up the file, where zipfile still reads it as one with a prefix.
    The new zip is then written from offset 0, always behind the reading.
    """
    size = path.stat().st_size
    with path.open("r+b") as target:
        _slide_up(target, size, min(share - size, size + MIB), checkpoint)
        with _open_zip(path, checkpoint) as (old, source), ZipFile(target, "w") as new:
            members = sorted(old.infolist(), key=lambda member: member.header_offset)
            offsets = [member.header_offset for member in members] + [old.start_dir]
            for member, (start, end) in zip(members, pairwise(offsets), strict=True):
                if _is_at_root(member, ".json") or _is_at_root(member, ".md"):
                    for _ in _write_text(new, member, _mended(old, member, pictures)):
                        if target.tell() > source.tell():
                            raise errors.ResultTooLarge
                else:
                    _copy_member(new, member, source, target, end - start)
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


def _write_text(new: ZipFile, member: ZipInfo, chunks: Iterable[bytes]) -> Iterator[None]:
    """Yields after each write."""
    entry = ZipInfo(member.filename, member.date_time)
    entry.compress_type = ZIP_DEFLATED
    entry.external_attr = member.external_attr
    with new.open(entry, "w", force_zip64=member.file_size > ZIP64_LIMIT // 2) as content:
        for chunk in chunks:
            content.write(chunk)
            yield
    yield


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


class _GuardedReader(io.BufferedReader):
    def __init__(self, path: Path, checkpoint: Checkpoint) -> None:
        super().__init__(io.FileIO(os.fspath(path)))
        self._checkpoint = checkpoint

    def read(self, size: int | None = -1, /) -> bytes:
        self._checkpoint()
        # zipfile loads the directory in one read, and then builds an object for each entry.
        if size is not None and size > LARGEST_DIRECTORY:
            raise errors.InvalidResult
        return super().read(size)


@contextmanager
def _open_zip(path: Path, checkpoint: Checkpoint) -> Iterator[tuple[ZipFile, IO[bytes]]]:
    with _GuardedReader(path, checkpoint) as source, ZipFile(source) as bundle:
        yield bundle, source
