"""Tells an earlier result, which a new one may replace, from a file of the user's own."""

import re
import stat
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from trio_adapter.commands.convert.answers import NotConverted
from trio_adapter.units import KIB

DOCLINGS_MARK = re.compile(rb'"schema_name"\s*:\s*"DoclingDocument"')  # its JSON begins with this


def require_replaceable(target: Path) -> None:
    """This blocks: run it in a thread."""
    try:
        mode = target.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return
    if not (stat.S_ISREG(mode) and _is_bundle(target)):
        raise NotConverted(
            f"{target} exists and is no result of Docling's. Move it, or change --output."
        )


def _is_bundle(file: Path) -> bool:
    # Each kind of damage, compression and encryption has an exception of its own.
    with suppress(Exception), ZipFile(file) as archive:
        for name in archive.namelist():
            if name.endswith(".json") and "/" not in name:
                with archive.open(name) as content:
                    if DOCLINGS_MARK.search(content.read(KIB)):
                        return True
    return False
