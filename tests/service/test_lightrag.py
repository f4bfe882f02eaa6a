"""LightRAG's own client and IR builder, through the adapter, with real Docling."""

import time

import pytest

from tests import documents
from tests.peers import lightrag
from tests.peers.adapter import MIB
from tests.peers.docling import SMALL_BUNDLE, real_docling
from trio_adapter.causes import errors


def check_content(result, suffix):
    assert result["error"] is None
    assert documents.TEXT in result["text"] + str(result["tables"])
    if suffix != ".pdf":
        assert documents.TABLE in result["tables"]
        assert result["pictures"] == [list(documents.COLOUR)]
    if suffix in {".docx", ".pptx", ".html", ".md"}:
        assert documents.HEADING in result["headings"]


@pytest.mark.parametrize("upstream", ["local", "atlas"])
def test_lightrag_gets_the_text_table_and_picture(start, atlas, tmp_path, upstream):
    atlas.convert = real_docling
    adapter = start(atlas if upstream == "atlas" else None)
    names = [f"report{suffix}" for suffix in documents.MAKERS]
    names += ["報告 " * 34 + ".DOCX", 'отчёт "v1.2" 100%.pptx']
    files = [documents.write(tmp_path / name) for name in names]
    for version in ("1.5.4", "1.5.7"):
        results = lightrag.parse(adapter.url, files, parallel=2, version=version)
        for file, result in zip(files, results, strict=True):
            check_content(result, file.suffix.lower())
    adapter.wait_until_empty()


@pytest.fixture
def small(tmp_path):
    return documents.write(tmp_path / "small.pdf")


def errors_of(adapter, files, **options):
    return [result["error"] for result in lightrag.parse(adapter.url, files, **options)]


def test_two_documents_at_once_share_one_permit_at_6_seconds_each(adapter, atlas, small):
    atlas.convert = lambda upload: time.sleep(6) or SMALL_BUNDLE
    assert errors_of(adapter, [small] * 2, parallel=2) == [None] * 2
    assert atlas.refused_as_busy == 0


def test_100_documents_back_to_back_through_one_slot_meet_no_429(start, atlas, small):
    adapter = start(atlas, adapter_max_jobs=1)
    assert errors_of(adapter, [small] * 100) == [None] * 100
    for _ in range(100):  # this client has no work of its own to do between two documents
        assert adapter.convert() == SMALL_BUNDLE


def test_a_429_reaches_lightrag_while_it_is_still_sending_40_mib(start, atlas, tmp_path):
    adapter = start(atlas, adapter_admission_wait_seconds=0)
    adapter.submit(), adapter.submit()
    large = tmp_path / "large.pdf"
    large.write_bytes(bytes(40 * MIB))
    found = errors_of(adapter, [large] * 20)
    assert ["HTTP 429" in e and errors.Full.message in e for e in found] == [True] * 20
    assert adapter.log.count("gives LightRAG less") == 1


def test_8_parsers_get_40_documents_through_2_slots(start, atlas, small):
    atlas.convert = lambda upload: time.sleep(0.05) or SMALL_BUNDLE
    adapter = start(atlas)
    assert errors_of(adapter, [small] * 40, parallel=8) == [None] * 40
    adapter.wait_until_empty()


def test_a_restarted_lightrag_gets_the_slots_of_its_predecessor(start, atlas, small):
    adapter = start(atlas, adapter_abandon_after_seconds=4)
    atlas.gate.clear()
    with lightrag.start(adapter.url, [small] * 2, parallel=2) as predecessor:
        adapter.wait_for_metric('jobs{phase="queued"}', 1)
        predecessor.kill()
    atlas.gate.set()
    assert errors_of(adapter, [small] * 2, parallel=2) == [None] * 2
    adapter.wait_for_metric('outcomes_total{cause="abandoned"}', 2)


def test_lightrag_shows_the_cause_of_a_failure(adapter, atlas, small):
    atlas.token = "another"
    [error] = errors_of(adapter, [small])
    assert errors.CredentialRefused.message in error


def test_only_a_no_to_ocr_reaches_atlas(adapter, atlas, small):
    errors_of(adapter, [small])
    errors_of(adapter, [small], DOCLING_DO_OCR="false")
    adapter.convert(do_ocr=" False ", use_ocr="always")
    never = [("use_ocr", "never")]
    assert [upload.fields for upload in atlas.uploads] == [[], never, never]
