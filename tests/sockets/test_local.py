"""The local upstream and its worker process."""

import io
import json
import random
import re
import zipfile

import docx
import psutil
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from PIL import Image

from tests import documents
from tests.peers.adapter import eventually
from tests.peers.docling import Loopback
from trio_adapter import errors

SLOW = b"".join(b"# Part %d\n\nSECRET *text*\n\n" % n for n in range(200_000)), "SECRET.md"
QUICK = documents.make_md(), "quick.md"


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def busy_worker(adapter):
    """Gives a warm worker a long job, and returns once it is at work."""
    adapter.convert(*QUICK)
    [worker] = adapter.workers
    idle = worker.cpu_times().user
    task = adapter.submit(*SLOW)
    eventually(lambda: worker.cpu_times().user > idle + 0.2)
    return task, worker


def docx_linking_to(target):
    document = docx.Document(io.BytesIO(documents.make_docx()))
    [blip] = document.element.body.iter(qn("a:blip"))
    del blip.attrib[qn("r:embed")]
    blip.set(qn("r:link"), document.part.relate_to(target, RELATIONSHIP_TYPE.IMAGE, True))
    return documents.saved(document)


def test_one_worker_serves_good_and_bad_documents_and_reaches_for_nothing(start, tmp_path):
    adapter = start(
        api_token="SECRET-token", adapter_max_result_bytes="200KiB", PYTHONPROFILEIMPORTTIME=1
    )
    assert adapter.log.count("PDF layout and OCR need a full Docling") == 1
    [worker] = eventually(lambda: adapter.workers)
    for content, name, cause in [
        (documents.picture("PDF").read(), "SECRET-scan.pdf", errors.NoText),
        (documents.picture().read(), "SECRET.png", errors.NoText),
        (documents.saved(docx.Document()), "SECRET-blank.docx", errors.NoText),
        (b" \n", "SECRET.md", errors.NoText),
        (documents.make_docx()[:900], "SECRET.docx", errors.CouldNotConvert),
        (documents.make_pdf()[:90], "SECRET.pdf", errors.CouldNotConvert),
        (b"SECRET\0\1\2", "SECRET.xyz", errors.CouldNotConvert),
    ]:
        assert adapter.failure(content, name) == cause.message, name

    private = tmp_path / "private.png"
    private.write_bytes(documents.picture().read())
    fetched = []
    with Loopback(lambda request: fetched.append(request.path) or request.refuse(404)) as server:
        for source in (f"{server.url}/a.png", str(private), private.as_uri(), private.name):
            for content, name in [
                (documents.make_html(source=source), "a.html"),
                (documents.make_md(source=source), "a.md"),
                (docx_linking_to(source), "a.docx"),
            ]:
                bundle = zipfile.ZipFile(io.BytesIO(adapter.convert(content, name)))
                assert bundle.namelist() == ["a.json", "a.md"]
                assert "data:image" not in str(json.loads(bundle.read("a.json")))
    assert fetched == []

    assert adapter.workers == [worker]
    assert "SECRET" not in str(worker.environ())
    imported = re.findall(r"^import time:.*\| +(\w+)", adapter.log, re.MULTILINE)
    assert "trio" in imported
    assert not [name for name in imported if name.startswith("docling")]
    large = b"".join(b"%x\n\n" % hash((n, n)) for n in range(9000))
    assert adapter.failure(large, "large.md") == errors.ResultTooLarge.message


def test_documents_that_docling_alone_would_trip_over(start):
    adapter = start()

    def bundle_of(content, name):
        return zipfile.ZipFile(io.BytesIO(adapter.convert(content, name)))

    for text in ("BMW sales rose", "GIF files move", "MZ made bikes"):
        assert bundle_of(text.encode(), "a.MD").read("a.md").decode() == text
    page = b"<html><body><p>Before</p><h2>References</h2><p>After</p></body></html>"
    assert bundle_of(page, "a.html").read("a.md") == b"Before\n\n## References\n\nAfter"
    assert bundle_of(b"Hidden", ".notes.md").read("document.notes.md") == b"Hidden"

    photo, document = io.BytesIO(), docx.Document()
    Image.frombytes("RGB", (3000, 2500), random.Random(0).randbytes(22_500_000)).save(photo, "BMP")
    document.add_picture(photo)
    saved = bundle_of(documents.saved(document), "a.docx").open("assets/image_000000.png")
    assert Image.open(saved).size == (3000, 2500)


def test_a_worker_that_is_killed_or_cancelled_mid_job_is_replaced(start):
    adapter = start()
    task, worker = busy_worker(adapter)
    worker.kill()
    assert adapter.poll(task)["error_message"] == errors.CouldNotConvert.message
    task, worker = busy_worker(adapter)
    assert adapter.http.delete(f"/v1/tasks/{task}").status_code == 204
    eventually(lambda: is_gone(worker))

    # One that dies before it has seen the document costs an attempt and not the document.
    [starting] = eventually(lambda: [w for w in adapter.workers if w != worker])
    task = adapter.submit(*QUICK)
    starting.kill()
    assert adapter.poll(task)["task_status"] == "success"
    [last] = adapter.workers
    assert adapter.stop() == 0
    assert is_gone(last)


def test_no_worker_outlives_a_killed_adapter(start):
    adapter = start()
    _, worker = busy_worker(adapter)
    adapter.process.kill(), adapter.process.wait()
    eventually(lambda: is_gone(worker), seconds=10)
