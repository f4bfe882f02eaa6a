"""Checks Docling's zip and mends it for LightRAG. This code blocks: run it in a thread."""

import io
import time
from collections.abc import Iterable
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from trio_adapter.bundle.disguises import Disguises
from trio_adapter.bundle.mending import Mending
from trio_adapter.bundle.pages import Pages
from trio_adapter.bundle.picture_paths import PicturePaths
from trio_adapter.bundle.zip_files import DAMAGE, Overrun, content_of, is_at_root, open_zip
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.settings import Settings
from trio_adapter.spool.folders import Checkpoint, Opener

# The check has its own deadline, so that it cannot fail a document that Docling only just finished.
CHECK_SECONDS = 300
# Recovery is given up this long after the check began, which leaves the rest for mending paths.
RECOVERY_SECONDS = CHECK_SECONDS / 2


def check_and_mend(settings: Settings, open_result: Opener, checkpoint: Checkpoint) -> list[Notice]:
    """Raise `InvalidResult`, or leave a zip that is fit for LightRAG and say what it lacks."""
    recovery_due = time.monotonic() + RECOVERY_SECONDS
    try:
        with open_zip(open_result, checkpoint) as (bundle, _):
            _check_directory(bundle.infolist(), settings.inflation_limit)
            pictures = PicturePaths(m.filename for m in bundle.infolist() if not m.is_dir())
            disguises = Disguises()
            document, pages = _check_content(bundle, pictures, disguises)
            mending = Mending(settings, open_result, checkpoint, pictures, disguises)
            notices = mending.mend(bundle, document, recovery_due)
    except DAMAGE:
        raise errors.InvalidResult from None
    except Overrun as overrun:
        raise errors.ResultTooLarge from overrun
    with open_result() as result:
        if result.seek(0, io.SEEK_END) > settings.adapter_max_result_bytes:
            raise errors.ResultTooLarge
    empty = pages.empty(left_out=mending.logo_pages)
    return [Notice(Lack.EMPTY_PAGES, empty), *notices] if empty else notices


def _check_directory(members: list[ZipInfo], inflation_limit: int) -> None:
    # zipfile yields no more than a member declares, so the declared sizes can be trusted.
    if sum(member.file_size for member in members) > inflation_limit:
        raise errors.InvalidResult
    for member in members:
        escapes = member.filename.startswith("/") or ".." in member.filename.split("/")
        # zipfile inflates the other methods in steps of any size.
        streams = member.compress_type in {ZIP_STORED, ZIP_DEFLATED}
        if escapes or not streams or not member.filename or not 0 <= member.header_offset < 2**48:
            raise errors.InvalidResult


def _check_content(
    bundle: ZipFile, pictures: PicturePaths, disguises: Disguises
) -> tuple[ZipInfo, Pages]:
    """Reads each member to its end, which checks its CRC, and has the JSON scanned.

    Returns the document, which is the largest JSON object at the root, and its pages.
    """
    objects = []
    for member in bundle.infolist():
        pages = Pages()
        if not is_at_root(member, ".json"):
            for _chunk in content_of(bundle, member):
                pass
        elif _is_in_braces(pictures.scan(pages.watch(disguises.watch(content_of(bundle, member))))):
            objects.append((member, pages))
    if not objects:
        raise errors.InvalidResult
    return max(objects, key=lambda each: each[0].file_size)


def _is_in_braces(chunks: Iterable[bytes]) -> bool:
    """Tells a JSON object from an empty or foreign file. Parsing it is left to the client."""
    first = last = b""
    for chunk in chunks:
        first = first or chunk.lstrip()[:1]
        last = chunk.rstrip()[-1:] or last
    return first + last == b"{}"
