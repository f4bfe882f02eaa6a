"""Looks at a failed document for the cause that Docling did not give."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import trio

from trio_adapter.causes import errors, signatures
from trio_adapter.spool.folders import Folder

LOOK_SECONDS = 5


@asynccontextmanager
async def naming_the_cause(folder: Folder, name: str) -> AsyncIterator[None]:
    """The general cause stands if the upload shows no better one, or the disk does not answer."""
    try:
        yield
    except errors.CouldNotConvert as general:
        with trio.move_on_after(LOOK_SECONDS), suppress(OSError):
            if cause := await folder.inspect_upload(partial(signatures.cause_in, name)):
                cause.detail = general.detail
                raise cause from None
        raise
