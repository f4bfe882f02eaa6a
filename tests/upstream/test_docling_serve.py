"""The docling-serve upstream. What takes the `server` fixture also runs on the real one."""

import json
from functools import partial

import httpx
import pytest

from tests import documents
from tests.harness.plan import LIGHTRAGS_FORM
from tests.peers import lightrag
from tests.peers.adapter import SUBMIT, TOKEN, eventually, run
from tests.peers.docling import SMALL_BUNDLE, real_docling, zip_of
from tests.real.docling_serve import real_docling_serve  # noqa: F401
from tests.service.test_lightrag import check_content
from trio_adapter.causes import errors


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.docling_serve)])
def server(request, docling_serve):
    docling_serve.convert = partial(real_docling, relative_folder="artifacts")
    return (
        request.getfixturevalue("real_docling_serve") if request.param == "real" else docling_serve
    )


def test_the_server_behaves_as_the_adapter_assumes(server):
    with httpx.Client(base_url=server.url, trust_env=False) as http:
        assert http.get("/ready").status_code == 200
        assert http.get("/v1/status/poll/none").status_code == http.post(SUBMIT).status_code == 401
        http.headers["X-Api-Key"] = TOKEN
        assert http.get("/v1/status/poll/none").status_code == 404
        assert http.get("/v1/result/none").status_code == 404
        assert "detail" in http.get("/v1/result/none").json()

        def finish(content):
            form = {"target_type": "zip", "pipeline": "standard"}
            files = {"files": ("a.docx", content)}
            task = http.post(SUBMIT, data=form, files=files).json()["task_id"]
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


def test_doctor_gets_the_reason_that_a_failed_task_does_not_give(server, tmp_path):
    file = tmp_path / "cut.docx"
    file.write_bytes(documents.make_docx()[:900])
    result = run("doctor", file, **server.settings)
    reason = result.stdout.partition("Docling says: ")[2]
    assert (result.returncode, "could not load" in reason) == (1, True), result.stdout


def test_only_the_listed_options_pass(start, docling_serve):
    forged = 'en\r\n--x\r\nContent-Disposition: form-data; name="callbacks"\r\n\r\nx'
    start(docling_serve).convert(
        do_ocr="false",
        ocr_lang=["de", forged],
        target_type="inbody",
        to_formats="html",
        document_timeout="1",
        callbacks="http://callback.invalid",
        picture_description_api='{"url": "http://callback.invalid"}',
    )
    assert docling_serve.uploads[0].fields == [
        ("target_type", "zip"),
        ("to_formats", "json"),
        ("to_formats", "md"),
        ("image_export_mode", "referenced"),
        ("document_timeout", "1560"),
        ("do_ocr", "false"),
        ("ocr_lang", "de"),
        ("ocr_lang", forged),
        ("pipeline", "standard"),
        ("do_pdf_heading_hierarchy", "true"),
    ]


def test_the_operators_options_win_over_a_callers(start, docling_serve, atlas):
    options = "do_ocr=true, table_mode=fast, pipeline=vlm, do_pdf_heading_hierarchy=false"
    adapter = start(docling_serve, adapter_upstream_options=options)
    adapter.convert(do_ocr="false", force_ocr="false", table_mode="accurate")
    expected = [("force_ocr", "false"), ("do_ocr", "true"), ("table_mode", "fast")]
    expected += [("pipeline", "vlm"), ("do_pdf_heading_hierarchy", "false")]
    assert docling_serve.uploads[0].fields[5:] == expected
    adapter.stop()
    start(atlas, adapter_upstream_options='{"use_ocr": "always"}').convert(do_ocr="false")
    assert atlas.uploads[0].fields == [("use_ocr", "always")]


def forced(docling_serve):
    return [dict(upload.fields).get("force_ocr") for upload in docling_serve.uploads]


def test_forced_ocr_passes_from_any_client_but_lightrag(start, docling_serve, tmp_path):
    adapter = start(docling_serve)
    lightrag.parse(adapter.url, [documents.write(tmp_path / "a.pdf")])
    adapter.convert(force_ocr="true")
    assert forced(docling_serve) == [None, "true"]


@pytest.mark.parametrize(
    ("fields", "options", "sent"),
    [
        (LIGHTRAGS_FORM, "", [None, "true"]),
        ({"force_ocr": "false"}, "", ["false", "true"]),
        ({"force_ocr": "true"}, "", ["true"]),
        ({"do_ocr": "false"}, "", [None]),
        ({}, "do_ocr=false", [None]),
        ({}, "force_ocr=false", ["false"]),
    ],
)
def test_unmapped_glyphs_are_read_again_by_ocr_unless_declined(
    start, docling_serve, fields, options, sent
):
    garbled = zip_of({"a.json": json.dumps({"texts": [{"text": "GLYPH<12> " * 90}]})})
    results = iter([garbled, SMALL_BUNDLE])
    docling_serve.convert = lambda upload: next(results)
    result = start(docling_serve, adapter_upstream_options=options).convert(**fields)
    assert (forced(docling_serve), result == SMALL_BUNDLE) == (sent, len(sent) == 2)


@pytest.mark.parametrize("lacks_a_model", [False, True])
def test_a_missing_model_is_told_from_a_corrupt_file(start, docling_serve, lacks_a_model):
    docling_serve.reason, docling_serve.fails_trials = "Internal processing error.", lacks_a_model
    docling_serve.convert = lambda upload: None
    adapter = start(docling_serve, adapter_upstream_options="ocr_preset=easyocr")
    cause = errors.ModelMissing if lacks_a_model else errors.CouldNotConvert
    assert adapter.failure() == cause.message
    [trial] = docling_serve.trials
    assert ("ocr_preset", "easyocr") in trial.fields


def test_the_trial_carries_the_operators_options(start, docling_serve, atlas):
    for server in (docling_serve, atlas):
        run("doctor", **server.settings, adapter_upstream_options="table_mode=fast")
        assert ("table_mode", "fast") in server.trials[0].fields


def test_further_options_are_accepted_and_a_time_out_too_long_is_cut_to_the_servers(server, start):
    options = "do_pdf_heading_hierarchy=true,table_mode=fast,images_scale=1.5"
    adapter = start(server, adapter_upstream_options=options, inference_timeout_seconds="200h")
    for _ in range(2):
        adapter.convert(documents.make_docx(), "a.docx")
    assert adapter.log.count("docling-serve allows a document only 604800 s") == 1


def test_a_partial_or_skipped_task_is_a_failure_and_so_is_one_forgotten_thrice(
    start, docling_serve
):
    adapter = start(docling_serve)
    for docling_serve.status_when_done in ("partial_success", "skipped"):
        assert adapter.failure() == errors.CouldNotConvert.message
    docling_serve.gate.clear()
    task = adapter.submit()
    for sendings in (3, 4, 5):
        eventually(lambda count=sendings: len(docling_serve.uploads) == count)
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


def test_an_answer_without_a_task_is_invalid_and_an_endless_one_is_cut_off(start, docling_serve):
    def endless(request):
        request.read_body()
        request.begin(200, Connection="close")
        for _ in range(4000):
            request.wfile.write(bytes(2**20))

    adapter = start(docling_serve, adapter_outage_wait_seconds=0)
    for docling_serve.respond, cause in [
        (endless, errors.InvalidResult),
        (lambda request: request.refuse(500), errors.Unreachable),
        (lambda request: request.refuse(504), errors.Unreachable),
    ]:
        assert adapter.failure() == cause.message
