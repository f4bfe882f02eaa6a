"""The `doctor` command."""

import json

import pytest
import trio

from tests import documents
from tests.peers.adapter import SUBMIT, TOKEN, eventually, free_port, run
from tests.peers.docling import Loopback
from trio_adapter import __version__
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.commands.doctor import trial
from trio_adapter.settings import Settings


def test_doctor_passes_beside_a_busy_adapter_and_disturbs_nothing(adapter, atlas):
    atlas.gate.clear()
    task = adapter.submit()
    eventually(lambda: atlas.uploads)
    queued = adapter.submit()
    result = run("doctor", **adapter.settings | {"adapter_port": adapter.port})
    assert (result.returncode, result.stdout.count("ok  ")) == (0, 5)
    assert f"version {__version__} at {adapter.url}, 2 of 2 slots taken, 1 in the" in result.stdout
    for secret in ("SECRET", task, queued):
        assert secret not in result.stdout + result.stderr
    atlas.gate.set()
    assert adapter.poll(task)["task_status"] == "success"


@pytest.mark.parametrize(
    ("settings", "atlas_state", "fault", "advice"),
    [
        ({"concurrency": "many"}, {}, "settings", "DOCLING_CONCURRENCY"),
        ({"adapter_max_jobs": 10**9}, {}, "spool", "DOCLING_ADAPTER_TMPFS_SIZE"),
        ({"adapter_upstream_endpoint": None}, {}, "docling", "DOCLING_ADAPTER_UPSTREAM_ENDPOINT"),
        ({"adapter_upstream_kind": "docling-serve"}, {}, "docling", "ADAPTER_UPSTREAM_KIND"),
        ({}, {"is_ready": False}, "docling", "not ready"),
        ({}, {"token": "another"}, "token", "refuses the token. Set DOCLING_API_TOKEN"),
        ({"api_token": ""}, {}, "token", "demands a token. Set DOCLING_API_TOKEN"),
        ({}, {"token": ""}, "token", "on its side"),
    ],
)
def test_doctor_names_what_to_change(atlas, tmp_path, settings, atlas_state, fault, advice):
    vars(atlas).update(atlas_state)
    settings = atlas.settings | settings
    settings["adapter_upstream_endpoint"] = (
        settings["adapter_upstream_endpoint"] or f"http://127.0.0.1:{free_port()}"
    )
    result = run("doctor", adapter_spool_root=tmp_path, **settings)
    [line] = [line for line in result.stdout.splitlines() if line.startswith("FAULT")]
    assert (result.returncode, line.split()[1], advice in line) == (1, f"{fault}:", True), line
    assert "SECRET" not in result.stdout + result.stderr


def test_doctor_says_to_remove_a_line_that_costs_lightrag_documents(atlas):
    result = run("doctor", adapter_upstream_max_attempts=3, **atlas.settings)
    [warning] = [line for line in result.stdout.splitlines() if "warning" in line]
    assert result.returncode == 0
    assert "DOCLING_ADAPTER_UPSTREAM_MAX_ATTEMPTS=3" in warning
    assert "Remove that line" in warning


def show_schema(server, options):
    form = {"multipart/form-data": {"schema": {"$ref": "#/components/schemas/Form"}}}
    schema = {
        "paths": {SUBMIT: {"post": {"requestBody": {"content": form}}}},
        "components": {"schemas": {"Form": {"properties": dict.fromkeys(options)}}},
    }
    respond = server.respond
    server.respond = lambda request: (
        request.answer(200, json.dumps(schema).encode())
        if request.path == "/openapi.json"
        else respond(request)
    )


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("table_mod=fast,x=1", 1, "Docling ignores table_mod (did you mean table_mode?), x."),
        ("table_mode=fast", 0, "warning: It ignores the adapter's do_pdf_heading_hierarchy."),
        ("pipeline=quick", 1, "FAULT pipeline: Docling rejects a value."),
    ],
)
def test_doctor_checks_the_options_against_docling_serve(docling_serve, options, status, words):
    show_schema(docling_serve, ["pipeline", "table_mode"])
    result = run("doctor", adapter_upstream_options=options, **docling_serve.settings)
    assert (result.returncode, words in result.stdout) == (status, True), result.stdout


def test_doctor_tells_of_a_docling_serve_that_fails_even_the_trial(docling_serve):
    result = run("doctor", **docling_serve.settings)
    assert (result.returncode, "names were not checked" in result.stdout) == (0, True)
    docling_serve.status_when_done = "failure"
    result = run("doctor", **docling_serve.settings)
    assert f"FAULT pipeline: {errors.ModelMissing.message}" in result.stdout


def test_doctor_tries_the_local_docling(tmp_path):
    result = run("doctor", adapter_spool_root=tmp_path / "spool")
    assert (result.returncode, "the local Docling converts" in result.stdout) == (0, True)
    assert not (tmp_path / "spool").exists()
    (tmp_path / "docling_core.py").write_text("raise ImportError")
    broken = {"PYTHONPATH": tmp_path, "adapter_upstream_max_attempts": 1}
    result = run("doctor", adapter_spool_root=tmp_path / "spool", **broken)
    assert (result.returncode, "FAULT docling" in result.stdout) == (1, True)


def test_doctor_is_not_content_while_the_running_adapter_fails_documents(start, atlas):
    adapter = start(atlas, api_token="SECRET-stale")

    def verdict():
        place = {"adapter_spool_root": adapter.spool, "adapter_port": adapter.port}
        result = run("doctor", **atlas.settings, **place)
        return result.returncode, result.stdout.splitlines()[-1]

    adapter.failure()
    status, line = verdict()
    assert (status, "failed: 1 credential_refused" in line) == (1, True)
    atlas.token = "SECRET-stale"
    adapter.convert()
    assert verdict()[1].endswith("Docling converts for it")
    atlas.die()
    adapter.submit()
    adapter.wait_for_metric("upstream_outage", 1)
    assert "It cannot reach Docling" in verdict()[1]
    adapter.stop()
    assert verdict()[1] == f"ok    adapter: none is running at {adapter.url}"


def test_doctor_shows_doclings_own_error_for_a_file_and_never_the_token(atlas, tmp_path):
    file = documents.write(tmp_path / "報告.pdf")
    result = run("doctor", file, **atlas.settings)
    assert (result.returncode, "ok    file: it converts" in result.stdout) == (0, True)
    assert (atlas.uploads[0].name, atlas.uploads[0].content) == (file.name, file.read_bytes())

    words = f"Broken xref \x1b[2J table, from Bearer {TOKEN}".encode()
    atlas.send_result = lambda request, bundle: request.answer(500, words)
    result = run("doctor", file, **atlas.settings)
    assert result.returncode == 1
    assert result.stdout.splitlines()[1:] == [
        f"FAULT file: {errors.CouldNotConvert.message}",
        "      Docling says: Broken xref ?[2J table, from Bearer <token>",
    ]
    too_large = run("doctor", file, max_file_size=1, **atlas.settings)
    assert errors.UploadTooLarge.message in too_large.stdout


def test_doctor_shows_the_local_doclings_own_error(tmp_path):
    file = tmp_path / "cut.docx"
    file.write_bytes(documents.make_docx()[:900])
    result = run("doctor", file)
    assert (result.returncode, "Docling says: " in result.stdout) == (1, True)


def test_doctor_tells_an_adapter_from_whatever_else_has_its_port(atlas, tmp_path):
    settings = atlas.settings | {"adapter_spool_root": tmp_path}
    other = run("doctor", adapter_port=atlas.server_port, **settings)
    assert (other.returncode, "something else answers there" in other.stdout) == (0, True)
    with Loopback(lambda request: request.reset()) as broken:
        settings["adapter_upstream_endpoint"] = broken.url
        result = run("doctor", adapter_port=broken.server_port, **settings)
    assert "FAULT adapter: " in result.stdout
    with Loopback(lambda request: request.answer(200)) as agreeable:
        settings["adapter_upstream_endpoint"] = agreeable.url
        assert "FAULT token: the server answers 200" in run("doctor", **settings).stdout


def test_doctor_prints_what_the_local_trial_lacks(monkeypatch):
    async def lacking(*_):
        return 1, [Notice(Lack.RECOVERY_NOT_UNDERSTOOD)]

    monkeypatch.setattr(trial, "_convert", lacking)
    finding = trio.run(trial.check_local, Settings())
    assert finding.endswith(f"warning: {Lack.RECOVERY_NOT_UNDERSTOOD.value}")
