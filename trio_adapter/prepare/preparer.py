"""Which edits a file gets, by its suffix."""

from collections.abc import Callable
from typing import BinaryIO

from trio_adapter.causes.notices import Notice
from trio_adapter.child.frames import Reply, Request
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.sheets import edits as sheets
from trio_adapter.prepare.slides import edits as slides
from trio_adapter.prepare.text import edits as text
from trio_adapter.prepare.web import edits as web
from trio_adapter.prepare.word import edits as word

EDITS: dict[str, Callable[[Draft], None]] = {
    **word.BY_SUFFIX,
    **slides.BY_SUFFIX,
    **sheets.BY_SUFFIX,
    **web.BY_SUFFIX,
    **text.BY_SUFFIX,
}


class Preparer:
    def answer(self, request: Request, content: bytes, output: BinaryIO) -> Reply:
        """Writes the prepared copy, or nothing if the file is best sent as it is."""
        _, dot, suffix = request.name.lower().rpartition(".")
        draft = Draft(suffix, content, request.keeps_hidden, request.is_for_local)
        if dot and suffix in EDITS:
            EDITS[suffix](draft)
        if (draft.suffix, draft.content) != (suffix, content):
            output.write(draft.content)
        notices = [Notice(lack) for lack in dict.fromkeys(draft.lacks)]
        return Reply(notices, "" if draft.suffix == suffix else draft.suffix)
