"""Turns bytes into text, and text into the bytes that Docling reads right."""

import codecs
import re

from trio_adapter.causes import errors
from trio_adapter.prepare.draft import Draft

UNICODE_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)

_ANOTHER_FORMAT = re.compile(
    rb"%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf|\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*"
    rb"|RIFF....WEBP|BM....\0\0\0\0|\x1f\x8b",
    re.DOTALL,
)
# Docling trusts a file's first bytes over its suffix, so it sees a bitmap in a text on "BMW".
_LIKE_A_SIGNATURE = re.compile(
    r"BM|MZ|BZh|[CF]WS|GIF|ID3|FLV|NES|%!|fLaC|OggS|MThd|MSCF|LZIP|SQLi|8BPS|Cr24|.{4}ftyp"
)


def is_text(content: bytes) -> bool:
    """False for a PDF, a Word file or a picture, which Docling reads whatever its suffix says."""
    return not _ANOTHER_FORMAT.match(content)


def text_of(content: bytes, *, may_be_iso: bool = False) -> str:
    """Unless a file names one of the ISO 8859 encodings, they only make a guess worse."""
    import chardet  # Most documents never need it.

    modern, iso = chardet.EncodingEra.MODERN_WEB, chardet.EncodingEra.LEGACY_ISO
    guess = chardet.detect(
        content,
        max_bytes=len(content) + 1,  # The first letter beyond ASCII may come late.
        prefer_superset=True,
        encoding_era=modern | iso if may_be_iso else modern,
    )
    try:
        return content.decode(guess["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise errors.UnknownEncoding(detail=str(error)) from None


def as_utf8(text: str) -> bytes:
    """After an empty line, if Docling would otherwise take it for another format."""
    return (f"\n{text}" if _LIKE_A_SIGNATURE.match(text) else text).encode()


def save_as_utf8(draft: Draft, text: str) -> None:
    """A file that is so already keeps its byte order mark."""
    if draft.content.removeprefix(codecs.BOM_UTF8) != (content := as_utf8(text)):
        draft.content = content
