"""The edits of this package, by suffix."""

from collections.abc import Callable

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.web import books, mails, markdown, pages

BY_SUFFIX: dict[str, Callable[[Draft], None]] = {
    **dict.fromkeys(["html", "htm", "xhtml"], pages.edit_page),
    **dict.fromkeys(["md", "markdown", "qmd", "rmd"], markdown.edit_markdown),
    **dict.fromkeys(["mhtml", "mht"], mails.edit_saved_page),
    "eml": mails.edit_mail,
    "msg": mails.note_outlook_attachments,
    "epub": books.edit_book,
}
