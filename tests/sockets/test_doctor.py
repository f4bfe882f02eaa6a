"""The `doctor` command."""

import pytest

from tests.peers.adapter import eventually, free_port, run


def test_doctor_passes_beside_a_busy_adapter_and_disturbs_nothing(adapter, atlas):
    atlas.gate.clear()
    task = adapter.submit()
    eventually(lambda: atlas.uploads)
    result = run("doctor", **adapter.settings)
    assert (result.returncode, result.stdout.count("ok  ")) == (0, 4)
    assert "SECRET" not in result.stdout + result.stderr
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


def test_doctor_tries_the_local_docling(tmp_path):
    result = run("doctor", adapter_spool_root=tmp_path / "spool")
    assert (result.returncode, "the local Docling converts" in result.stdout) == (0, True)
    assert not (tmp_path / "spool").exists()
    (tmp_path / "docling_core.py").write_text("raise ImportError")
    broken = {"PYTHONPATH": tmp_path, "adapter_upstream_max_attempts": 1}
    result = run("doctor", adapter_spool_root=tmp_path / "spool", **broken)
    assert (result.returncode, "FAULT docling" in result.stdout) == (1, True)
