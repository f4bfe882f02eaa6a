"""Mails, and web pages that a browser has saved in the same format."""

import base64
import codecs
import email
import re
from contextlib import suppress
from email.generator import BytesGenerator
from email.message import Message
from html import escape
from io import BytesIO

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.text.decoding import UNICODE_MARKS, is_text
from trio_adapter.prepare.web import pages, pictures
from trio_adapter.prepare.web.parsing import parse

_OUTLOOK_ATTACHMENT = "__attach_version1.0_#".encode("utf-16-le")  # how its folder's name starts
_CONTROL_CHARACTER = re.compile("[\x80-\x9f]")
_FULLER = 3  # times. The plain text is then a stub, such as "View this mail in your browser".
# A signature has nothing to read, and Docling reads an invitation.
_NOT_MISSED = {
    *("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature"),
    *("text/calendar", "application/ics"),
}


def edit_mail(draft: Draft) -> None:
    if not is_text(draft.content):
        note_outlook_attachments(draft)
        return
    draft.content = draft.content.removeprefix(codecs.BOM_UTF8)  # which would hide the headers
    mail = email.message_from_bytes(draft.content)
    if any(map(_is_attached, mail.walk())):
        draft.lacks.append(Lack.ATTACHMENTS)
    # Docling reads a mail's HTML only if it has no plain text, and then as Markdown.
    if plain := sum(len(_payload_of(part).strip()) for part in _bodies(mail, "text/plain")):
        _edit_texts(draft, mail)
        if plain * _FULLER >= sum(map(_length_of_text, _bodies(mail, "text/html"))):
            return
        _make_pages_of_texts(draft, mail)
    _edit_pages(draft, mail, loses_formatting=True)


def edit_saved_page(draft: Draft) -> None:
    if not is_text(draft.content):
        return
    page = email.message_from_bytes(draft.content)
    images = (part for part in page.walk() if part.get_content_maintype() == "image")
    if any(pictures.is_huge(_payload_of(image)) for image in images):
        draft.lacks.append(Lack.HUGE_PICTURES)
    _edit_pages(draft, page, loses_formatting=False)


def note_outlook_attachments(draft: Draft) -> None:
    if _OUTLOOK_ATTACHMENT in draft.content:
        draft.lacks.append(Lack.ATTACHMENTS)


def _is_attached(part: Message) -> bool:
    if part.get_content_type() in _NOT_MISSED:
        return False
    if part.get_content_disposition() == "attachment":
        return True
    if part.get_content_maintype() == "text":
        return bool(part.get_filename()) and part.get_content_subtype() not in {"plain", "html"}
    is_in_the_text = part.get_content_maintype() == "image" and "Content-ID" in part
    return not is_in_the_text and part.get_content_maintype() not in {"multipart", "message"}


def _bodies(message: Message, type_: str) -> list[Message]:
    parts = (part for part in message.walk() if part.get_content_type() == type_)
    return [part for part in parts if not _is_attached(part)]


def _edit_texts(draft: Draft, mail: Message) -> None:
    is_edited = False
    for part in filter(_is_misdecoded, _bodies(mail, "text/plain")):
        with suppress(errors.UnknownEncoding):  # Docling still reads what it can of it.
            _replace(part, _text_of(part).encode())
            is_edited = True
    if is_edited:
        _save(draft, mail)


def _is_misdecoded(part: Message) -> bool:
    """Docling takes a label at its word, though mailers write Latin-1 for Windows-1252."""
    try:
        text = _payload_of(part).decode(part.get_content_charset() or "utf-8")
    except (ValueError, LookupError):
        return True
    return bool(_CONTROL_CHARACTER.search(text))


def _length_of_text(page: Message) -> int:
    """Roughly in bytes, so its encoding does not matter."""
    root = parse(_payload_of(page).decode("latin-1"), is_for_local=False).root
    return sum(len(" ".join(text.value.split())) for text in root.texts())


def _make_pages_of_texts(draft: Draft, mail: Message) -> None:
    for part in _bodies(mail, "text/plain"):
        part.set_type("text/html")
        with suppress(errors.UnknownEncoding):
            lines = map(escape, _text_of(part).splitlines())
            _replace(part, pages.as_a_file(f"<p>{'<br>'.join(lines)}</p>"))
    _save(draft, mail)


def _edit_pages(draft: Draft, message: Message, loses_formatting: bool) -> None:
    is_edited = False
    for part in _bodies(message, "text/html"):
        with suppress(errors.UnknownEncoding):  # Docling still reads what it can of it.
            html = pages.html_of(_with_its_label(part))
            mended = pages.mended_html(html, draft, loses_formatting=loses_formatting)
            if mended or not html.encode().endswith(_payload_of(part)):
                _replace(part, pages.as_a_file(mended or html))
                is_edited = True
    if is_edited:
        _save(draft, message)


def _save(draft: Draft, message: Message) -> None:
    output = BytesIO()
    BytesGenerator(output, mangle_from_=False, maxheaderlen=0).flatten(message)
    draft.content = output.getvalue()


def _payload_of(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text_of(part: Message) -> str:
    return pages.html_of(_with_its_label(part)).removeprefix(_label_of(part))


def _with_its_label(part: Message) -> bytes:
    payload = _payload_of(part)
    return payload if payload.startswith(UNICODE_MARKS) else _label_of(part).encode() + payload


def _label_of(part: Message) -> str:
    """The part's header says what a page of its own would say in a tag."""
    charset = part.get_content_charset("").replace('"', "")
    return f'<meta charset="{charset}">' if charset else ""


def _replace(part: Message, content: bytes) -> None:
    del part["Content-Transfer-Encoding"]
    part["Content-Transfer-Encoding"] = "base64"
    part.set_param("charset", "utf-8")
    part.set_payload(base64.encodebytes(content).decode())
