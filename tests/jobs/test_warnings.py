"""What a result lacks, and why a document failed, as each client is told of it."""

import hashlib
import random

import pytest

from tests import documents
from tests.local.pdfs import Page, pdf_of
from tests.paged import paged_json
from tests.peers import lightrag
from tests.peers.adapter import run
from tests.peers.docling import zip_of
from trio_adapter.causes import errors
from trio_adapter.jobs.recent_warnings import MOST_FILES, RecentWarnings

LOST_PAGES = zip_of({"a.json": paged_json(["text", None, None, "text", None])})
WHOLE = zip_of({"a.json": paged_json(["text", "text"])})
SENTENCE = "3 of its pages gave no content: 2-3, 5."


@pytest.fixture(params=["atlas", "docling_serve"])
def remote(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def losing_pages(atlas):
    atlas.convert = lambda upload: LOST_PAGES


def test_lost_pages_are_told_once_and_fail_nothing(start, remote):
    adapter = start(remote)
    remote.convert = lambda upload: WHOLE
    assert "warnings" not in adapter.poll(adapter.submit())

    remote.convert = lambda upload: LOST_PAGES
    task = adapter.ready()
    assert adapter.poll(task)["warnings"] == [SENTENCE]
    assert adapter.http.get(f"/v1/result/{task}").content == LOST_PAGES
    assert adapter.log.count("gave no content") == 1
    assert f"WARNING task {task}: {SENTENCE}\n" in adapter.log
    assert adapter.metric("empty_pages_total") == 3


def test_they_are_told_without_recovery_too(start, atlas, losing_pages):
    adapter = start(atlas, adapter_recover_text="off")
    assert adapter.poll(adapter.submit())["warnings"] == [SENTENCE]


def test_the_local_docling_tells_a_scanned_page_from_a_blank_one(start):
    text = Page("The ferry left at dawn.")
    scan = Page(pictures=[(0, 0, 612, 792)])
    adapter = start()
    assert adapter.poll(adapter.submit(pdf_of(text, scan, Page(), text)))["warnings"] == [
        "1 of its pages were unreadable, and the local OCR is off or cannot read them: 2.",
        "1 of its pages gave no content: 3.",
    ]


def test_convert_and_doctor_print_them_and_succeed(adapter, atlas, losing_pages, tmp_path):
    file = documents.write(tmp_path / "a.pdf")
    converted = run("convert", "a.pdf", "--url", adapter.url, cwd=tmp_path)
    assert (converted.returncode, converted.stdout) == (0, "a.pdf.zip\n")
    assert converted.stderr == f"a.pdf: warning: {SENTENCE}\n"
    examined = run("doctor", file, **atlas.settings)
    assert (examined.returncode, f"warning: {SENTENCE}" in examined.stdout) == (0, True)


def test_both_lightrags_and_doclings_client_read_such_a_status(adapter, losing_pages, tmp_path):
    from docling.datamodel.service.targets import ZipTarget
    from docling.service_client import DoclingServiceClient

    file = documents.write(tmp_path / "a.pdf")
    for version in lightrag.VERSIONS:
        [result] = lightrag.parse(adapter.url, [file], version=version)
        assert (result["error"], "SECRET-content" in result["text"]) == (None, True)
    with DoclingServiceClient(url=adapter.url) as client:
        assert client.submit(file, target=ZipTarget()).result(timeout=120).content == LOST_PAGES
    assert adapter.log.count(SENTENCE) == 3


def test_the_upload_names_the_cause_only_after_docling_has_failed(start, remote):
    adapter = start(remote)
    locked = pdf_of(Page("Rates"), password="secret")
    adapter.convert(locked)

    remote.convert = lambda upload: None
    assert adapter.failure(locked) == errors.EncryptedPdf.message
    assert adapter.failure(b"<html>Sign in</html>") == errors.UnsupportedType.message
    assert adapter.failure(documents.make_pdf()[:200]) == errors.CouldNotConvert.message
    adapter.wait_until_empty()


def test_the_preset_of_the_vision_model_reaches_docling_serve(start, docling_serve):
    start(docling_serve).convert(pipeline="vlm", vlm_pipeline_preset="granite_docling")
    assert ("vlm_pipeline_preset", "granite_docling") in docling_serve.uploads[0].fields


def test_one_who_has_the_file_can_ask_for_its_warnings(adapter, atlas):
    def ask(content, name):
        digest = hashlib.sha256(name.encode() + content[:65536]).hexdigest()
        answer = adapter.http.get(f"/v1/warnings/{digest}")
        return answer.json().get("warnings", answer.status_code)

    long = random.Random(0).randbytes(300_000)
    assert ask(long, "報告.pdf") == 404
    for bundle, warnings in [(LOST_PAGES, [SENTENCE]), (WHOLE, [])]:
        atlas.convert = lambda upload, bundle=bundle: bundle
        adapter.convert(long, "報告.pdf")
        assert ask(long, "報告.pdf") == warnings
    assert ask(long, "other.pdf") == ask(long[1:], "報告.pdf") == 404


def test_only_the_latest_files_warnings_are_kept():
    recent = RecentWarnings()
    for key in ["again", "once", "again", *map(str, range(MOST_FILES - 1))]:
        recent.keep(key, [])
    assert recent.find("again") == ()
    with pytest.raises(errors.UnknownFile):
        recent.find("once")
