"""compose.yml as `docker compose config` resolves it, and `compose-env`, for each source."""

import json
import os
import shutil
import subprocess

import pytest

from tests import ROOT
from tests.peers.adapter import MIB, TOKEN, run
from tests.real.engine import find_compose
from trio_adapter.settings import Settings

EXAMPLE = (ROOT / ".env.example").read_text()
ADAPTER = "docling-lightrag-adapter"
SECRETS = [f"DOCLING_API_TOKEN={TOKEN}", "LLM_BINDING_API_KEY=one", "EMBEDDING_BINDING_API_KEY=two"]
# A .env as version 0.1.0 had it.
EARLIER = """
LLM_BINDING_HOST=http://models/v1
LLM_MODEL=chat
EMBEDDING_BINDING_HOST=http://models/v1
EMBEDDING_MODEL=embed
DOCLING_MAX_FILE_SIZE=200MiB
DOCLING_GPU_IMAGE=my-atlas
DOCLING_ADAPTER_ADMISSION_WAIT_SECONDS=90
DOCLING_ADAPTER_SCALE=1
DOCLING_ADAPTER_UPSTREAM_KIND=atlas
DOCLING_ADAPTER_UPSTREAM_ENDPOINT=http://docling-gpu:8000
LIGHTRAG_DOCLING_ENDPOINT=http://docling-lightrag-adapter:8000
DOCLING_ADAPTER_TMPFS_SIZE=1024m
LIGHTRAG_SCALE=1
COMPOSE_PROFILES=docling-gpu
"""


def compose_env(*arguments, **variables):
    output = run("compose-env", *arguments, **variables).stdout
    return dict(line.split("=") for line in output.splitlines())


@pytest.fixture
def config(tmp_path, need):
    """Resolves the file for .env.example plus some lines, renewed by `compose-env`."""
    compose = find_compose()
    need(compose, "docker compose")
    shutil.copy(ROOT / "compose.yml", tmp_path)

    def config(*lines, start=EXAMPLE, renew=True):
        env_file = tmp_path / ".env"
        env_file.write_text(start + "".join(f"{line}\n" for line in [*SECRETS, *lines]))
        if renew:
            renewed = run("compose-env", "--env-file", env_file).stdout
            env_file.write_text(env_file.read_text() + renewed)
        result = subprocess.run(
            [*compose, "config", "--format", "json"],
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
    services = config(f"DOC_PROCESSOR_SOURCE={source}")
    assert services.keys() == {ADAPTER, "lightrag"} | docling
    adapter, lightrag = services[ADAPTER], services["lightrag"]
    assert (adapter["scale"], lightrag["scale"]) == (1, 1)
    assert "ports" not in adapter
    assert list(adapter["networks"]) == ["docling-lightrag-network"]
    assert (adapter["read_only"], adapter["cap_drop"]) == (True, ["ALL"])
    assert adapter["security_opt"] == ["no-new-privileges:true"]
    assert adapter["tmpfs"] == ["/tmp:size=512m,mode=1777"]
    assert adapter["stop_grace_period"] == "15s"
    assert (int(adapter["mem_limit"]), adapter["pids_limit"]) == (1024 * MIB, 256)
    assert lightrag["stop_grace_period"] == "2m0s"
    assert "host-gateway" in adapter["extra_hosts"][0]

    for name, value in adapter["environment"].items():
        assert name.removeprefix("DOCLING_").lower() in Settings.model_fields
        monkeypatch.setenv(name, value)
    settings = Settings.load()
    assert (settings.kind, settings.token) == (kind, TOKEN)
    assert str(settings.adapter_upstream_endpoint) == f"{endpoint}/"
    assert adapter["command"] == ["serve", "--patient"]
    # A variable with a value would win over the flag.
    given = {name for name, value in adapter["environment"].items() if value}
    assert given == {
        f"DOCLING_{name}"
        for name in ("API_TOKEN", "ADAPTER_UPSTREAM_KIND", "ADAPTER_UPSTREAM_ENDPOINT")
    }

    assert lightrag["environment"]["DOCLING_ENDPOINT"] == f"http://{ADAPTER}:8000"
    assert lightrag["environment"]["LIGHTRAG_PARSER"].startswith("*:docling")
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
    services = config(line)
    assert {name: s["scale"] for name, s in services.items()} == {
        ADAPTER: 0,
        "lightrag": lightrag_scale,
    }
    assert services[ADAPTER]["environment"]["DOCLING_ADAPTER_UPSTREAM_ENDPOINT"] == ""
    routing = services["lightrag"]["environment"]
    assert routing["DOCLING_ENDPOINT"] == routing["LIGHTRAG_PARSER"] == ""
    assert "MAX_UPLOAD_SIZE" not in routing


@pytest.mark.parametrize(
    "name",
    [
        "DOCLING_API_TOKEN",
        *(
            f"{role}_{part}"
            for role in ("LLM", "EMBEDDING")
            for part in ("BINDING_HOST", "BINDING_API_KEY", "MODEL")
        ),
    ],
)
def test_an_empty_variable_that_is_needed_stops_compose_with_a_message(config, name):
    assert f"{name} is missing a value: set it in .env" in config(f"{name}=", renew=False)


def test_a_binding_that_takes_no_key_is_not_asked_for_one(config):
    if subprocess.check_output([*find_compose(), "version", "--short"]).startswith(b"2."):
        pytest.skip("Compose 2 always asks for the keys")
    services = config("LLM_BINDING=ollama", "LLM_BINDING_API_KEY=")
    assert services["lightrag"]["environment"]["LLM_BINDING_API_KEY"] == ""


def test_every_setting_that_suits_the_container_is_passed_on(config):
    passed = {name.removeprefix("DOCLING_").lower() for name in config()[ADAPTER]["environment"]}
    left_out = Settings.model_fields.keys() - passed
    fixed = {"adapter_host", "adapter_port", "adapter_spool_root", "api_token_file"}
    assert {name for name in left_out if not name.startswith("adapter_local_")} == fixed


def test_lightrag_and_atlas_get_the_limits_as_plain_integers(config):
    services = config(
        "DOC_PROCESSOR_SOURCE=docling-container-gpu",
        "DOCLING_MAX_FILE_SIZE=0.2 GiB",
        "DOCLING_INFERENCE_TIMEOUT_SECONDS=20.01min",
        "DOCLING_GPU_IMAGE=pytorch",
        "DOCLING_ATLAS_IMAGE=my-atlas",
    )
    atlas = services["docling-gpu"]
    assert services["lightrag"]["environment"]["MAX_UPLOAD_SIZE"] == "214748364"
    assert atlas["environment"]["DOCLING_MAX_FILE_SIZE"] == "214748364"
    assert atlas["environment"]["DOCLING_INFERENCE_TIMEOUT_SECONDS"] == "1201"
    assert atlas["image"] == "my-atlas"
    assert [(v["source"], v["target"]) for v in atlas["volumes"]] == [
        ("docling-models", "/root/.cache")
    ]


def test_atlas_gets_no_timeout_above_its_longest():
    result = run(
        "compose-env", DOC_PROCESSOR_SOURCE="docling-container-gpu", inference_timeout_seconds="2h"
    )
    assert "\nDOCLING_ATLAS_TIMEOUT_SECONDS=3600\n" in result.stdout
    assert "after 3600 s at most" in result.stderr


def test_dotenv_sets_who_may_call_lightrag(config):
    given = config()["lightrag"]["environment"]
    assert (given["CORS_ORIGINS"], given["WHITELIST_PATHS"]) == ("", "/health")
    given = config("LIGHTRAG_API_KEY='a=b $c'", "CORS_ORIGINS=https://a.example")["lightrag"][
        "environment"
    ]
    assert given["LIGHTRAG_API_KEY"] == "a=b $$c"  # `config` doubles a dollar sign
    assert given["CORS_ORIGINS"] == "https://a.example"


def test_files_written_for_version_0_1_keep_their_meaning(config, tmp_path):
    own = {
        "LIGHTRAG_API_KEY": "key",
        "CORS_ORIGINS": "https://a.example",
        "WHITELIST_PATHS": "/docs",
        "MAX_UPLOAD_SIZE": "209715200",
    }
    (tmp_path / "lightrag.env").write_text("".join(f"{k}={v}\n" for k, v in own.items()))
    services = config(start=EARLIER, renew=False)
    assert own.items() <= services["lightrag"]["environment"].items()
    assert "mem_limit" not in services[ADAPTER]  # a fixed one could be less than the tmpfs
    assert services[ADAPTER]["environment"]["DOCLING_ADAPTER_ADMISSION_WAIT_SECONDS"] == "90"
    assert services["docling-gpu"]["image"] == "my-atlas"
    assert services["docling-gpu"]["environment"]["DOCLING_MAX_FILE_SIZE"].isdigit()


def test_two_adapters_outlast_a_renewal_unless_none_is_to_run(config):
    two = "DOCLING_ADAPTER_SCALE=2"
    assert config(two)[ADAPTER]["scale"] == config(two, renew=False)[ADAPTER]["scale"] == 2
    assert config(two, "DOC_PROCESSOR_SOURCE=disabled")[ADAPTER]["scale"] == 0
    assert config("DOCLING_ADAPTER_SCALE=0")[ADAPTER]["scale"] == 1


def test_lightrag_forces_ocr_only_if_dotenv_says_so(config):
    assert config()["lightrag"]["environment"]["DOCLING_FORCE_OCR"] == "false"
    forced = config("DOCLING_FORCE_OCR=true", renew=False)
    assert forced["lightrag"]["environment"]["DOCLING_FORCE_OCR"] == "true"


def test_the_example_ends_with_what_compose_env_prints():
    printed = run("compose-env", "--env-file", ROOT / ".env.example").stdout
    assert printed.count("\n") == 13
    assert EXAMPLE.endswith(printed)


def test_compose_env_reads_a_file_as_windows_saves_it_and_sizes_the_tmpfs(tmp_path):
    file = tmp_path / ".env"
    lines = ['DOC_PROCESSOR_SOURCE = "Docling_Localhost" # Atlas', "docling_adapter_max_jobs=8 "]
    file.write_text("\r\n".join(lines), "utf-8-sig")
    printed = compose_env("--env-file", file, localhost_port=9)
    assert printed["DOCLING_ADAPTER_UPSTREAM_ENDPOINT"] == "http://host.docker.internal:9"
    assert printed["DOCLING_ADAPTER_TMPFS_SIZE"] == "1280m"  # 8 x 150 + 64 MiB, rounded up
    assert printed["DOCLING_ADAPTER_MEMORY_LIMIT"] == "1792m"  # that, 256 and 8 x 16 MiB


def test_compose_env_names_an_unknown_source_and_prints_nothing():
    result = run("compose-env", LIGHTRAG_SOURCE="cloud")
    assert (result.returncode, result.stdout) == (1, "")
    assert "LIGHTRAG_SOURCE: Input should be 'container'" in result.stderr
