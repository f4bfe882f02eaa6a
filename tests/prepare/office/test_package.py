"""What is too large in a package costs no more than it must."""

import io
import struct
import zipfile
import zlib

import pytest
from lxml import etree

from tests.documents import TEXT, make_docx, make_pptx
from tests.peers.docling import zip_of
from tests.prepare.office_files import BODY, DELETED, SCHEMAS, paragraph, word
from tests.prepare.packages import members_of
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.office.equations import as_latex
from trio_adapter.prepare.preparer import EDITS
from trio_adapter.units import GIB


def with_a_picture_of(package, width, height):
    """Only its header says so, which is all that anyone reads of too large a picture."""
    members = members_of(package)
    [name] = [name for name in members if "/media/" in name]
    header = b"IHDR" + struct.pack(">II", width, height) + members[name][24:29]
    checked = header + struct.pack(">I", zlib.crc32(header))
    return zip_of(members | {name: members[name][:12] + checked + members[name][33:]})


@pytest.mark.parametrize(("name", "make"), [("a.docx", make_docx), ("a.pptx", make_pptx)])
def test_a_photo_of_200_megapixels_costs_only_itself(both, name, make):
    indexed = both.index(with_a_picture_of(make(), 16320, 12240), name)
    assert TEXT in indexed.text
    assert (indexed.pictures, indexed.warnings) == ([], [Lack.HUGE_PICTURES.value])


def test_a_photo_that_docling_can_decode_stays():
    package = with_a_picture_of(make_docx(), 12000, 9000)
    EDITS["docx"](draft := Draft("docx", package))
    assert (draft.content, draft.lacks) == (package, [])


def declaring_a_gigabyte(part):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        members = members_of(word(paragraph("Har", mark=DELETED) + paragraph("vest")))
        for name, content in ({part: b"x"} | members).items():
            archive.writestr(name, content)
        archive.getinfo(part).file_size = GIB
    return file.getvalue()


def test_the_local_docling_s_limit_is_named_without_unpacking(local):
    assert local.failure(declaring_a_gigabyte(BODY), "a.docx") == errors.TooLargeUnpacked.message


def test_for_another_docling_a_huge_part_is_copied_and_never_read():
    EDITS["docx"](draft := Draft("docx", declaring_a_gigabyte("word/film.bin")))
    archive = zipfile.ZipFile(io.BytesIO(draft.content))
    assert archive.getinfo("word/film.bin").file_size == GIB
    assert b"w:del " not in archive.read(BODY)
    with pytest.raises(MemoryError):
        EDITS["docx"](Draft("docx", declaring_a_gigabyte(BODY)))


@pytest.mark.parametrize(
    ("structure", "latex"),
    [
        (
            "<f><fPr/><num>a</num><den><sSup><e>b</e><sup>2</sup></sSup></den></f>",
            r"\frac{a}{b^{2}}",
        ),
        ("<rad><deg/><e><d><e>a</e><e>b</e></d></e></rad>", r"\sqrt{(a|b)}"),
        ('<nary><naryPr><chr val="∑"/></naryPr><sub>a</sub><sup/><e>b</e></nary>', "∑_{a} b"),
    ],
)
def test_an_equation_in_a_diagram_keeps_its_structure(structure, latex):
    for sign in "ab2":
        structure = structure.replace(f">{sign}<", f"><r><t>{sign}</t></r><")
    equation = f'<oMath xmlns="{SCHEMAS}/officeDocument/2006/math">{structure}</oMath>'
    assert as_latex(etree.fromstring(equation)) == latex
