"""compose.yml as `docker compose config` resolves it, and `compose-env`, for each source."""

import json
import os
import shutil
import subprocess

import pytest

from tests import ROOT
from tests.peers.adapter import MIB, TOKEN, run
from tests.real.engine import find_compose
from trio_adapter.commands.compose_env import variables
from trio_adapter.commands.for_lightrag import variables_for
from trio_adapter.jobs.preparers import enough_memory, memory_for_preparers
from trio_adapter.settings import Settings

EXAMPLE = (ROOT / ".env.example").read_text()
ADAPTER = "docling-lightrag-adapter"
SECRETS = [
    f"DOCLING_API_TOKEN={TOKEN}",
    "LIGHTRAG_API_KEY=key",
    "LLM_BINDING_API_KEY=one",
    "EMBEDDING_BINDING_API_KEY=two",
]
# Its last section has only the lines without which nothing runs.
NOT_RENEWED = """
LLM_BINDING_HOST=http://models/v1
LLM_MODEL=chat
EMBEDDING_BINDING_HOST=http://models/v1
EMBEDDING_MODEL=embed
DOCLING_ADAPTER_UPSTREAM_KIND=atlas
DOCLING_ADAPTER_UPSTREAM_ENDPOINT=http://docling-gpu:8000
LIGHTRAG_DOCLING_ENDPOINT=http://docling-lightrag-adapter:8000
COMPOSE_PROFILES=docling-gpu
"""


def compose_env(*arguments, **variables):
    output = run("compose-env", *arguments, **variables).stdout
    return dict(line.split("=") for line in output.splitlines())


@pytest.fixture(scope="module")
def compose():
    return find_compose()


@pytest.fixture
def config(tmp_path, need, compose):
    """Resolves the file for .env.example plus some lines, renewed by `compose-env`."""
    need(compose, "docker compose")
    shutil.copy(ROOT / "compose.yml", tmp_path)

    def config(*lines, start=EXAMPLE, renew=True):
        env_file = tmp_path / ".env"
        env_file.write_text(start + "".join(f"{line}\n" for line in [*SECRETS, *lines]))
        if renew:
            renewed = "".join(f"{name}={value}\n" for name, value in variables(env_file).items())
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
    assert (int(adapter["mem_limit"]), adapter["pids_limit"]) == (1280 * MIB, 256)
    assert lightrag["stop_grace_period"] == "2m0s"
    assert "host-gateway" in adapter["extra_hosts"][0]

    for name, value in adapter["environment"].items():
        assert name.removeprefix("DOCLING_").lower() in Settings.model_fields
        monkeypatch.setenv(name, value)
    settings = Settings.load()
    assert (settings.kind, settings.token) == (kind, TOKEN)
    assert str(settings.adapter_upstream_endpoint) == f"{endpoint}/"
    assert not adapter.get("command")
    # A variable with a value would win over the patience that LightRAG gets.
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
    assert routing["MAX_UPLOAD_SIZE"] == str(100 * MIB)  # LightRAG's own default


@pytest.mark.parametrize(
    "name",
    [
        "DOCLING_API_TOKEN",
        "LIGHTRAG_API_KEY",
        *(
            f"{role}_{part}"
            for role in ("LLM", "EMBEDDING")
            for part in ("BINDING_HOST", "BINDING_API_KEY", "MODEL")
        ),
    ],
)
def test_an_empty_variable_that_is_needed_stops_compose_with_a_message(config, name):
    assert f"{name} is missing a value: set it in .env" in config(f"{name}=", renew=False)


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("LLM_BINDING=ollama", "LLM_BINDING_API_KEY"),
        ("LIGHTRAG_SOURCE=disabled", "LIGHTRAG_API_KEY"),
    ],
)
def test_a_key_that_nothing_uses_is_not_asked_for(config, compose, line, key):
    if subprocess.check_output([*compose, "version", "--short"]).startswith(b"2."):
        pytest.skip("Compose 2 always asks for the keys")
    assert config(line, f"{key}=")["lightrag"]["environment"][key] == ""


def test_a_key_in_lightrags_own_file_stops_compose_with_the_step_to_take(config, tmp_path):
    (tmp_path / "lightrag.env").write_text("LIGHTRAG_API_KEY=key\n")
    message = config("LIGHTRAG_API_KEY=", start=NOT_RENEWED, renew=False)
    assert "If lightrag.env has it, move it from there" in message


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


def test_a_file_that_was_not_renewed_gives_a_closed_lightrag_that_loses_nothing(config, tmp_path):
    (tmp_path / "lightrag.env").write_text("CHUNK_P_SIZE=400\n")
    renewed = config("DOC_PROCESSOR_SOURCE=docling-container-gpu")["lightrag"]["environment"]
    services = config(start=NOT_RENEWED, renew=False)
    given = services["lightrag"]["environment"]
    for name in ("CORS_ORIGINS", "WHITELIST_PATHS", "DOCLING_ADDITIONAL_SUFFIXES"):
        assert given[name] == renewed[name]
    assert int(given["DOCLING_MAX_POLLS"]) >= int(renewed["DOCLING_MAX_POLLS"])
    assert given["CHUNK_P_SIZE"] == "400"
    assert "mem_limit" not in services[ADAPTER]  # a fixed one could be less than the tmpfs


@pytest.mark.parametrize(
    ("source", "kind"), [("docling-serve", "docling-serve"), ("docling-localhost", "atlas")]
)
def test_lightrag_gets_what_lightrag_env_would_give_it(config, tmp_path, source, kind):
    limits = ["DOCLING_ADAPTER_MAX_JOBS=6", "DOCLING_INFERENCE_TIMEOUT_SECONDS=1h"]
    lightrag = config(f"DOC_PROCESSOR_SOURCE={source}", *limits)["lightrag"]
    settings = Settings.load(tmp_path / ".env")
    assert settings.kind == kind
    for name, value in variables_for(settings, f"http://{ADAPTER}:8000").items():
        assert lightrag["environment"][name] == str(value)
    assert lightrag["environment"]["LIGHTRAG_FORCE_REPARSE_DOCLING"] == "true"
    assert lightrag["image"].endswith(":v1.5.7")


def test_the_operators_own_values_for_lightrag_outlast_a_renewal(config):
    own = {
        "DOCLING_ADDITIONAL_SUFFIXES": "doc",
        "DOCLING_MAX_POLLS": "5",
        "MAX_PARALLEL_PARSE_DOCLING": "7",
        "MAX_UPLOAD_SIZE": "9",
    }
    services = config(*(f"{name}={value}" for name, value in own.items()))
    assert own.items() <= services["lightrag"]["environment"].items()


def test_docling_serve_shares_its_models_and_has_a_memory_limit(config):
    server = config()["docling-serve"]
    assert server["environment"]["DOCLING_SERVE_ENG_LOC_SHARE_MODELS"] == "true"
    assert int(server["mem_limit"]) == 8192 * MIB
    limited = config("DOCLING_SERVE_MEMORY_LIMIT=3g", renew=False)["docling-serve"]
    assert int(limited["mem_limit"]) == 3072 * MIB


def test_load_gets_lightrags_key_and_not_the_token(config):
    load = config("COMPOSE_PROFILES=load", renew=False)["load"]
    assert load["environment"]["LIGHTRAG_API_KEY"] == "key"
    assert TOKEN not in json.dumps(load)


def test_two_adapters_outlast_a_renewal_unless_none_is_to_run(config):
    two = "DOCLING_ADAPTER_SCALE=2"
    assert config(two)[ADAPTER]["scale"] == config(two, renew=False)[ADAPTER]["scale"] == 2
    assert config(two, "DOC_PROCESSOR_SOURCE=disabled")[ADAPTER]["scale"] == 0
    assert config("DOCLING_ADAPTER_SCALE=0")[ADAPTER]["scale"] == 1


@pytest.mark.parametrize(
    ("options", "fields"),
    [
        ("", []),
        ("table_mode=fast,images_scale=2", [("table_mode", "fast"), ("images_scale", "2")]),
        ('{"ocr_lang": ["de", "en"]}', [("ocr_lang", "de"), ("ocr_lang", "en")]),
    ],
)
def test_forced_ocr_joins_the_operators_options(config, monkeypatch, options, fields):
    def sent(*lines):
        name = "DOCLING_ADAPTER_UPSTREAM_OPTIONS"
        services = config(f"{name}={options}", *lines, renew=False)
        monkeypatch.setenv(name, services[ADAPTER]["environment"][name])
        return Settings.load().adapter_upstream_options

    assert sent() == fields
    assert sent("DOCLING_FORCE_OCR=true") == [("force_ocr", "true"), *fields]


@pytest.mark.parametrize(("value", "is_warned"), [("False", True), ("true", False), ("", False)])
def test_compose_env_says_to_remove_a_line_that_forbids_forced_ocr(value, is_warned):
    result = run("compose-env", force_ocr=value)
    assert (result.returncode, "remove this line" in result.stderr) == (0, is_warned)


def test_the_example_ends_with_what_compose_env_prints():
    printed = run("compose-env", "--env-file", ROOT / ".env.example").stdout
    assert printed.count("\n") == 17
    assert EXAMPLE.endswith(printed)


def test_compose_env_reads_a_file_as_windows_saves_it_and_sizes_the_tmpfs(tmp_path):
    file = tmp_path / ".env"
    lines = ['DOC_PROCESSOR_SOURCE = "Docling_Localhost" # Atlas', "docling_adapter_max_jobs=8 "]
    file.write_text("\r\n".join(lines), "utf-8-sig")
    printed = compose_env("--env-file", file, localhost_port=9)
    assert printed["DOCLING_ADAPTER_UPSTREAM_ENDPOINT"] == "http://host.docker.internal:9"
    assert printed["DOCLING_ADAPTER_TMPFS_SIZE"] == "1280m"  # 8 x 150 + 64 MiB, rounded up
    assert printed["DOCLING_ADAPTER_MEMORY_LIMIT"] == "2048m"  # that, 640 and 8 x 16 MiB


@pytest.mark.parametrize("slots", [1, 2, 3, 8, 100])
@pytest.mark.parametrize("size", ["1MiB", "50MiB", "1GiB"])
def test_the_memory_limit_leaves_a_preparer_enough_beside_a_full_spool(monkeypatch, slots, size):
    monkeypatch.setenv("DOCLING_ADAPTER_MAX_JOBS", str(slots))
    monkeypatch.setenv("DOCLING_MAX_FILE_SIZE", size)
    monkeypatch.setenv("DOCLING_ADAPTER_UPSTREAM_ENDPOINT", "http://docling")
    limit = int(variables(None)["DOCLING_ADAPTER_MEMORY_LIMIT"].removesuffix("m")) * MIB
    settings = Settings.load()
    assert memory_for_preparers(settings, limit) >= enough_memory(settings)
    assert limit > settings.spool_needed + enough_memory(settings)


def test_compose_env_names_an_unknown_source_and_prints_nothing():
    result = run("compose-env", LIGHTRAG_SOURCE="cloud")
    assert (result.returncode, result.stdout) == (1, "")
    assert "LIGHTRAG_SOURCE: Input should be 'container'" in result.stderr
