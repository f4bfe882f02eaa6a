"""Files that can cost Docling far more than their size: many sections or lines, a gigabyte."""

import io
import zipfile
from statistics import median

from benchmarks.measurements import ceiling, ratio
from benchmarks.rig import wall_for
from tests.peers.adapter import Adapter
from tests.prepare.office_files import BODY, paragraph, section, with_margins, word
from tests.prepare.packages import members_of
from trio_adapter.causes import errors
from trio_adapter.units import MIB


def _with_sections(count):
    """All inherit the header of the first, as in a mail merge."""
    letters = "".join(paragraph(f"Letter {number}") + section() for number in range(1, count))
    body = paragraph("Letter 0") + section(default="header1") + letters
    return with_margins(word(body), header1=paragraph("Harbour office"))


def _unpacking_to_a_gigabyte():
    members, file = members_of(word(paragraph("FILLING"))), io.BytesIO()
    start, end = members.pop(BODY).split(b"FILLING")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        with archive.open(BODY, "w") as body:
            body.writelines([start, *[b"tide" * (MIB // 4)] * 1024, end])
    return file.getvalue()


def office(rig):
    def seconds_for(content, name="letters.docx"):
        return median(wall_for(adapter.convert, content, name) for _ in range(3))

    def refuse(content):
        assert adapter.failure(content, "huge.docx") == errors.TooLargeUnpacked.message

    with Adapter(rig.folder) as adapter:
        adapter.convert(_with_sections(1), "first.docx")  # which starts the worker
        few, many = (seconds_for(_with_sections(count)) for count in (400, 4000))
        short, long = (seconds_for(b"<p>" + b"tide<br>" * n, "a.html") for n in (2000, 20_000))
        refusal = wall_for(refuse, _unpacking_to_a_gigabyte())
    yield ratio("A Word file of 4,000 sections through `local`", many, few, "for 400", 12)
    yield ratio("A page with 20,000 `<br>` through `local`", long, short, "for 2,000", 12)
    yield ceiling("Refusing a DOCX that unpacks to 1 GiB", refusal, 5, "s")
