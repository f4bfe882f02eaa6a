"""compose.yml as `docker compose config` resolves it, and `compose-env`, for each source."""

import json
import os
import shutil
import subprocess

import pytest

from tests import ROOT
from tests.peers.adapter import TOKEN, run
from trio_adapter.settings import Settings

EXAMPLE = (ROOT / ".env.example").read_text()
ADAPTER = "docling-lightrag-adapter"


def compose_env(*arguments, **variables):
    output = run("compose-env", *arguments, **variables).stdout
    return dict(line.split("=") for line in output.splitlines())


@pytest.fixture
def config(tmp_path, need):
    """Resolves the file for .env.example plus some lines, renewed by `compose-env`."""
    commands = [["docker", "compose"], ["docker-compose"]]
    working = [
        command
        for command in commands
        if shutil.which(command[0])
        and subprocess.run([*command, "version"], capture_output=True).returncode == 0
    ]
    need(working, "docker compose")
    shutil.copy(ROOT / "compose.yml", tmp_path)

    def config(*lines):
        env_file = tmp_path / ".env"
        env_file.write_text(EXAMPLE + "".join(f"{line}\n" for line in lines))
        renewed = run("compose-env", "--env-file", env_file).stdout
        env_file.write_text(env_file.read_text() + renewed)
        result = subprocess.run(
            [*working[0], "config", "--format", "json"],
            cwd=tmp_path,
            env={name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ},
            capture_output=True,
            text=True,
        )
        return json.loads(result.stdout)["services"] if result.returncode == 0 else result.stderr

    return config


@pytest.mark.parametrize(
    ("source", "docling", "kind", "endpoint"),
    [
        ("docling-serve", {"docling-serve"}, "docling-serve", "http://docling-serve:5001"),
        ("docling-container-gpu", {"docling-gpu"}, "atlas", "http://docling-gpu:8000"),
        ("docling-localhost", set(), "atlas", "http://host.docker.internal:18159"),
    ],
)
def test_each_source_gives_a_confined_adapter(config, monkeypatch, source, docling, kind, endpoint):
    services = config(f"DOCLING_API_TOKEN={TOKEN}", f"DOC_PROCESSOR_SOURCE={source}")
    assert services.keys() == {ADAPTER, "lightrag"} | docling
    adapter, lightrag = services[ADAPTER], services["lightrag"]
    assert (adapter["scale"], lightrag["scale"]) == (1, 1)
    assert "ports" not in adapter
    assert list(adapter["networks"]) == ["docling-lightrag-network"]
    assert (adapter["read_only"], adapter["cap_drop"]) == (True, ["ALL"])
    assert adapter["security_opt"] == ["no-new-privileges:true"]
    assert adapter["tmpfs"] == ["/tmp:size=512m,mode=1777"]
    assert adapter["stop_grace_period"] == "15s"
    assert "host-gateway" in adapter["extra_hosts"][0]

    for name, value in adapter["environment"].items():
        assert name.removeprefix("DOCLING_").lower() in Settings.model_fields
        monkeypatch.setenv(name, value)
    settings = Settings.load()
    assert (settings.kind, settings.token) == (kind, TOKEN)
    assert str(settings.adapter_upstream_endpoint) == f"{endpoint}/"
    assert (
        0 < settings.adapter_abandon_after_seconds < settings.adapter_admission_wait_seconds < 120
    )

    assert lightrag["environment"]["DOCLING_ENDPOINT"] == f"http://{ADAPTER}:8000"
    assert lightrag["environment"]["LIGHTRAG_PARSER"] == "*:docling"
    assert "docling-lightrag-network" in lightrag["networks"]
    assert TOKEN not in json.dumps(lightrag)
    for name in docling:
        assert TOKEN in services[name]["environment"].values()
        assert "ports" not in services[name]
        assert list(services[name]["networks"]) == ["docling-lightrag-network"]


@pytest.mark.parametrize(
    ("line", "lightrag_scale"),
    [
        ("DOC_PROCESSOR_SOURCE=disabled", 1),
        ("LIGHTRAG_SOURCE=localhost", 0),
        ("LIGHTRAG_SOURCE=disabled", 0),
    ],
)
def test_without_both_sides_the_adapter_does_not_run(config, line, lightrag_scale):
    services = config(f"DOCLING_API_TOKEN={TOKEN}", line)
    assert {name: s["scale"] for name, s in services.items()} == {
        ADAPTER: 0,
        "lightrag": lightrag_scale,
    }
    assert services[ADAPTER]["environment"]["DOCLING_ADAPTER_UPSTREAM_ENDPOINT"] == ""
    routing = services["lightrag"]["environment"]
    assert routing["DOCLING_ENDPOINT"] == routing["LIGHTRAG_PARSER"] == ""


def test_a_missing_token_stops_compose_with_a_message(config):
    assert "DOCLING_API_TOKEN is missing a value: set it in .env" in config()


def test_the_example_ends_with_what_compose_env_prints():
    printed = run("compose-env", "--env-file", ROOT / ".env.example").stdout
    assert printed.count("\n") == 7
    assert EXAMPLE.endswith(printed)


def test_compose_env_reads_a_file_as_windows_saves_it_and_sizes_the_tmpfs(tmp_path):
    file = tmp_path / ".env"
    lines = ['DOC_PROCESSOR_SOURCE = "Docling_Localhost" # Atlas', "docling_adapter_max_jobs=8 "]
    file.write_text("\r\n".join(lines), "utf-8-sig")
    printed = compose_env("--env-file", file, localhost_port=9)
    assert printed["DOCLING_ADAPTER_UPSTREAM_ENDPOINT"] == "http://host.docker.internal:9"
    assert printed["DOCLING_ADAPTER_TMPFS_SIZE"] == "1280m"  # 8 x 150 + 64 MiB, rounded up


def test_compose_env_names_an_unknown_source_and_prints_nothing():
    result = run("compose-env", LIGHTRAG_SOURCE="cloud")
    assert (result.returncode, result.stdout) == (1, "")
    assert "LIGHTRAG_SOURCE: Input should be 'container'" in result.stderr
