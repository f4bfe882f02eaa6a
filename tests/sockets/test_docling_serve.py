"""The docling-serve upstream. What takes the `server` fixture also runs on the real one."""

from functools import partial

import httpx
import pytest

from tests import documents
from tests.peers import lightrag
from tests.peers.adapter import SUBMIT, TOKEN, eventually, run
from tests.peers.docling import real_docling
from tests.real.docling_serve import real_docling_serve  # noqa: F401
from tests.sockets.test_lightrag import check_content
from trio_adapter import errors


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.docling_serve)])
def server(request, docling_serve):
    docling_serve.convert = partial(real_docling, relative_folder="artifacts")
    return (
        request.getfixturevalue("real_docling_serve") if request.param == "real" else docling_serve
    )


def test_the_server_behaves_as_the_adapter_assumes(server):
    with httpx.Client(base_url=server.url, trust_env=False) as http:
        assert http.get("/ready").status_code == 200
        assert http.get("/v1/status/poll/none").status_code == 401
        http.headers["X-Api-Key"] = TOKEN
        assert http.get("/v1/status/poll/none").status_code == 404
        assert http.get("/v1/result/none").status_code == 404

        def finish(content):
            files = {"files": ("a.docx", content)}
            task = http.post(SUBMIT, data={"target_type": "zip"}, files=files).json()["task_id"]
            poll = partial(http.get, f"/v1/status/poll/{task}")
            eventually(lambda: poll().json()["task_status"] not in {"pending", "started"})
            http.get(f"/v1/result/{task}")  # a result can be fetched twice
            return poll().json()["task_status"], http.get(f"/v1/result/{task}").status_code

        assert finish(documents.make_docx()) == ("success", 200)
        assert finish(b"corrupt") == ("failure", 404)


def test_lightrag_gets_its_content_through_docling_serve(server, start, tmp_path):
    adapter = start(server)
    names = ["a.docx", "a.pptx", "a.xlsx", "報告" * 41 + ".docx"]
    files = [documents.write(tmp_path / name) for name in names]
    for file, result in zip(files, lightrag.parse(adapter.url, files, parallel=2), strict=True):
        check_content(result, file.suffix)


def test_each_refusal_has_its_cause(server, start):
    adapter = start(server)
    assert adapter.failure(b"corrupt", "SECRET.docx") == errors.CouldNotConvert.message
    assert adapter.failure(pipeline="SECRET") == errors.OptionRejected.message
    assert run("doctor", **adapter.settings).returncode == 0
    adapter.stop()
    adapter = start(server, api_token="SECRET-wrong")
    assert adapter.failure() == errors.CredentialRefused.message
    assert "FAULT token" in run("doctor", **adapter.settings).stdout


def test_only_the_listed_options_pass(start, docling_serve):
    forged = 'en\r\n--x\r\nContent-Disposition: form-data; name="callbacks"\r\n\r\nx'
    start(docling_serve).convert(
        do_ocr="false",
        ocr_lang=["de", forged],
        target_type="inbody",
        to_formats="html",
        callbacks="http://callback.invalid",
        picture_description_api='{"url": "http://callback.invalid"}',
    )
    assert docling_serve.uploads[0].fields == [
        ("target_type", "zip"),
        ("to_formats", "json"),
        ("to_formats", "md"),
        ("image_export_mode", "referenced"),
        ("do_ocr", "false"),
        ("ocr_lang", "de"),
        ("ocr_lang", forged),
    ]


def test_a_partial_skipped_or_forgotten_task_is_a_failure(start, docling_serve):
    adapter = start(docling_serve)
    for docling_serve.status_when_done in ("partial_success", "skipped"):
        assert adapter.failure() == errors.CouldNotConvert.message
    docling_serve.gate.clear()
    task = adapter.submit()
    eventually(lambda: len(docling_serve.uploads) == 3)
    docling_serve.tasks.clear()
    assert adapter.poll(task)["error_message"] == errors.TaskForgotten.message


def test_docling_s_own_client_works_with_a_zip_target(adapter, atlas, tmp_path):
    from docling.datamodel.service.targets import ZipTarget
    from docling.service_client import DoclingServiceClient

    with DoclingServiceClient(url=adapter.url) as client:
        atlas.gate.clear()
        job = client.submit(documents.write(tmp_path / "a.docx"), target=ZipTarget())
        atlas.gate.set()
        assert job.result(timeout=30).content == atlas.convert(None)
        assert client.health().status == "healthy"
