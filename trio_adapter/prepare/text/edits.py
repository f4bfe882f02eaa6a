"""The edits of this package, by suffix."""

from collections.abc import Callable

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.text.decoding import is_text, save_as_utf8, text_of
from trio_adapter.prepare.text.limits import check_length
from trio_adapter.prepare.text.plain import as_plain_text

# The US patent office's format starts so. Docling has a reader for it.
_PATENT = (b"PATN\n", b"PATN\r\n")


def _keep_verbatim(draft: Draft) -> None:
    if is_text(draft.content) and not draft.content.startswith(_PATENT):
        check_length(draft)
        as_plain_text(draft, text_of(draft.content))


def _decode(draft: Draft) -> None:
    if is_text(draft.content):
        check_length(draft)
        save_as_utf8(draft, text_of(draft.content))


BY_SUFFIX: dict[str, Callable[[Draft], None]] = {
    **dict.fromkeys(["txt", "text"], _keep_verbatim),
    **dict.fromkeys(["adoc", "asciidoc", "asc", "tex", "latex", "vtt"], _decode),
}
