"""The cause of a failure, from the two ends of the file."""

import gzip
import io

import pytest

from tests import documents
from tests.local.pdfs import Page, pdf_of
from tests.peers.docling import zip_of
from trio_adapter.causes import errors
from trio_adapter.causes.signatures import COMPOUND_FILE, END_SIZE, cause_in
from trio_adapter.units import MIB

PDF, DOCX, PNG = documents.make_pdf(), documents.make_docx(), documents.picture().read()
LOCKED_PDF = pdf_of(Page("Rates"), password="secret")
LOCKED_PART = "EncryptedPackage".encode("utf-16-le")
FILLER = bytes(3 * END_SIZE)


def encrypted_by_pypdf(**passwords):
    import pypdf

    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(PDF)), io.BytesIO()
    writer.add_attachment("filler", FILLER)
    writer.encrypt(**passwords)
    writer.write(file)
    return file.getvalue()


def with_encrypted_members():
    package = bytearray(DOCX)
    package[package.rindex(b"PK\1\2") + 8] |= 1
    return bytes(package)


def cause(name, content):
    found = cause_in(name, io.BytesIO(content))
    return found and type(found)


CASES = {
    errors.EncryptedPdf: [
        ("a.pdf", LOCKED_PDF),
        ("報告.PDF", LOCKED_PDF),
        ("no suffix", LOCKED_PDF),
        ("after a mail header.pdf", b"Content-Type: application/pdf\n\n" + LOCKED_PDF),
        ("saved for the web.pdf", b"%PDF-1.7\ntrailer<</Encrypt 9 0 R>>" + FILLER),
    ],
    errors.PasswordProtected: [
        ("a.docx", COMPOUND_FILE + LOCKED_PART + FILLER),
        ("a.docx", with_encrypted_members()),
        ("a.odt", zip_of({"META-INF/manifest.xml": "<manifest:encryption-data/>"})),
        ("a.XLSX", COMPOUND_FILE + FILLER + LOCKED_PART),
    ],
    errors.UnsupportedType: [
        ("a login page.pdf", b"\xef\xbb\xbf\n<!DOCTYPE html><html>Please sign in</html>"),
        ("renamed.pdf", DOCX),
        ("renamed.pdf", PNG),
        ("renamed.docx", PDF),
        ("renamed.md", PDF),
        ("renamed.png", PDF),
        ("rich text.docx", rb"{\rtf1\ansi Rates}"),
        ("Word 2003.docx", COMPOUND_FILE + bytes(4096)),
        ("still packed.html", gzip.compress(b"<p>Rates</p>")),
        ("from a phone.jpg", b"\0\0\0\x18ftypheic"),
    ],
    None: [
        ("cut.pdf", PDF[:200]),
        ("cut.docx", DOCX[:900]),
        ("plain.odt", zip_of({"META-INF/manifest.xml": "<manifest:file-entry/>"})),
        ("wiped.pdf", bytes(4096)),
        ("of encryption.pdf", documents.make_pdf("The /Encrypt entry names a dictionary.")),
        ("of encryption.md", b"A file starts with %PDF-1.7 and has /Encrypt 9 0 R at its end."),
        ("markup.md", b"<html><p>Rates</p></html>"),
        ("a PNG.jpg", PNG),
        ("with an attachment.msg", COMPOUND_FILE + LOCKED_PART),
        ("directory in the middle.docx", COMPOUND_FILE + FILLER + LOCKED_PART + FILLER),
        ("unknown suffix.xyz", DOCX),
    ],
}


@pytest.mark.parametrize("expected", CASES)
def test_a_cause_is_named_only_where_the_file_shows_it(expected):
    found = [(name, cause(name, content)) for name, content in CASES[expected]]
    assert found == [(name, expected) for name, _ in CASES[expected]]


@pytest.mark.parametrize("password", ["secret", ""])
def test_a_long_pdf_is_encrypted_whether_or_not_it_needs_a_password_to_open(password):
    content = encrypted_by_pypdf(user_password=password, owner_password="owner")
    assert len(content) > 2 * END_SIZE
    assert cause("a.pdf", content) is errors.EncryptedPdf


def test_only_the_ends_are_read():
    class Counted(io.BytesIO):
        total = 0

        def read(self, size=-1):
            self.total += len(data := super().read(size))
            return data

    file = Counted(PDF + bytes(20 * MIB))
    assert cause_in("a.pdf", file) is None
    assert 0 < file.total <= MIB
