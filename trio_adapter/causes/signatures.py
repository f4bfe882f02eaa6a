"""What a file's bytes say about why it cannot be converted. Only this tells of a password."""

import io
import re
import zipfile
from typing import BinaryIO

from trio_adapter.causes import errors
from trio_adapter.units import KIB

# A PDF names its encryption at its end, or at its start if it is saved for the web. An Office
# container lists its parts in a directory, which writers put at one end or the other.
END_SIZE = 512 * KIB

ZIP = b"PK\3\4"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the container of old Office files, and of encrypted new ones

_TYPES = {
    "zip": re.escape(ZIP),
    "compound": re.escape(COMPOUND_FILE),
    "image": rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|GIF8[79]a",
    "pdf": rb"%PDF-",
    "text": rb"(?:\xef\xbb\xbf)?\s*(?i:<!doctype |<html|<\?xml|\{\\rtf)",
    "other": rb"%!PS|\x1f\x8b|Rar!\x1a|7z\xbc\xaf|\0\0..ftyp",
}
_TYPE_BY_SUFFIX = {
    "pdf": "pdf",
    **dict.fromkeys(["docx", "pptx", "xlsx", "odt", "odp", "ods", "epub"], "zip"),
    **dict.fromkeys(["png", "jpg", "jpeg", "tif", "tiff", "webp", "bmp"], "image"),
    **dict.fromkeys(["md", "html", "htm", "xhtml", "csv", "txt"], "text"),
}
_PDF_ENCRYPTION = re.compile(rb"/Encrypt\s*(?:\d+\s+\d+\s+R|<<)")
ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")


def cause_in(name: str, file: BinaryIO) -> errors.Failure | None:
    """None when in doubt: bytes of no known type may be a damaged file of the right one."""
    ends = file.read(END_SIZE)
    size = file.seek(0, io.SEEK_END)
    file.seek(max(len(ends), size - END_SIZE))
    ends += file.read(END_SIZE)
    found = next((type_ for type_, mark in _TYPES.items() if re.match(mark, ends, re.DOTALL)), None)
    suffix = name.rpartition(".")[2].lower()
    named = _TYPE_BY_SUFFIX.get(suffix)
    if named == "pdf" and b"%PDF-" in ends[:KIB]:  # its readers allow other bytes before that
        found = "pdf"

    if found == "pdf" and _PDF_ENCRYPTION.search(ends):
        return errors.EncryptedPdf()
    # A mail is such a container too, and may only carry an encrypted file.
    if found == "compound" and suffix != "msg" and ENCRYPTED_PACKAGE in ends:
        return errors.PasswordProtected(detail="the file is an encrypted Office package")
    if found == "zip" and _has_encrypted_members(file):
        return errors.PasswordProtected(detail="the package's members are encrypted")
    may_be_encrypted = found == "compound" and size > len(ends)  # with its directory in between
    if found and named and found != named and not may_be_encrypted:
        return errors.UnsupportedType(detail="the content is not of the type that the suffix names")
    return None


def is_pdf_or_image(name: str) -> bool:
    return _TYPE_BY_SUFFIX.get(name.rpartition(".")[2].lower()) in {"pdf", "image"}


def _has_encrypted_members(file: BinaryIO) -> bool:
    """By the zip's own flag, or as the manifest of an OpenDocument file tells."""
    try:
        with zipfile.ZipFile(file) as package:
            if any(member.flag_bits & 1 for member in package.infolist()):
                return True
            with package.open("META-INF/manifest.xml") as manifest:
                return b":encryption-data" in manifest.read(END_SIZE)
    except Exception:  # there is no manifest, or the zip is damaged in any of many ways
        return False
