"""Turns text in a legacy encoding into UTF-8. Docling by itself takes all for Windows-1252."""

import io
import re

import chardet
from bs4.dammit import EncodingDetector
from docling.exceptions import DocumentLoadError
from docling.utils.text_decoding import decode_text

from trio_adapter import errors

# A few accented letters fit a dozen encodings equally well. So chardet's guess replaces Docling's
# only if its confidence is higher by this much.
CLEAR_LEAD = 0.03
LATIN = ["cp1250", "cp1252", "cp1254", "cp1257", "iso8859-2", "mac-roman"]
MULTIBYTE = ["big5", "cp932", "cp949", "euc-jp", "gb18030", "utf-16-be", "utf-16-le"]
OTHER_ALPHABETS = ["cp866", "cp874", "cp1251", "cp1253", "cp1255", "cp1256", "koi8-r", "koi8-u"]

_LONG_ASCII = re.compile(rb"([\1-\x7f]{30})[\1-\x7f]+([\1-\x7f]{30})")


def as_utf8(content: bytes, *, is_html: bool) -> bytes:
    if is_html and _declares_another_encoding(content):
        # Legacy text is next to never valid UTF-8, so such a page was saved anew and kept its tag.
        is_stale = _is_utf8(content) and not content.isascii()
        return content.decode("utf-8-sig").encode("utf-8-sig") if is_stale else content
    if _is_utf8(content):
        return content
    try:
        text = decode_text(io.BytesIO(content), _clear_guess(content))
    except DocumentLoadError as error:
        raise errors.UnknownEncoding(detail=str(error)) from None
    # In HTML, the byte order mark overrules what the page says of its encoding.
    return text.encode("utf-8-sig" if is_html else "utf-8")


def _is_utf8(content: bytes) -> bool:
    try:
        # With more than a stray NUL it is UTF-16, and valid only by chance.
        return 20 * content.decode().count("\0") < len(content)
    except UnicodeDecodeError:
        return False


def _is_damaged_utf8(content: bytes) -> bool:
    invalid = len(content) - len(content.decode(errors="ignore").encode())
    beyond_ascii = len(content) - len(content.decode("ascii", errors="ignore"))
    return 0 < 3 * invalid < beyond_ascii


def _declares_another_encoding(html: bytes) -> bool:
    return EncodingDetector.find_declared_encoding(html, is_html=True) not in {None, "utf-8"}


def _clear_guess(content: bytes) -> str | None:
    """None leaves it to Docling: a byte order mark, or else Windows-1252, or else a refusal."""
    if EncodingDetector.strip_byte_order_mark(content)[1]:
        return None
    # Pages of English or of figures would drown the few words that tell the encodings apart.
    sample = _LONG_ASCII.sub(rb"\1\2", content)
    if _is_damaged_utf8(sample):
        return None  # a guess would garble all that is still right
    # Without this condition, Italian passes for Russian: its "è" is their commonest word.
    has_foreign_words = re.search(rb"[\x80-\xff]{3}", sample)
    candidates = LATIN + MULTIBYTE + (OTHER_ALPHABETS if has_foreign_words else [])
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=candidates)
    western = max((g["confidence"] for g in guesses if g["encoding"] == "Windows-1252"), default=0)
    return guesses[0]["encoding"] if guesses[0]["confidence"] > western + CLEAR_LEAD else None
