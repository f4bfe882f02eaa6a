"""`lightrag-env`, read as LightRAG reads its `.env`. tests/real/ starts LightRAG on it."""

import io

import pytest
from dotenv import dotenv_values

from tests.peers.adapter import TOKEN, run
from trio_adapter.causes.errors import SetupError
from trio_adapter.commands import lightrag_env

REMOTE = {"DOCLING_ADAPTER_UPSTREAM_ENDPOINT": "http://docling", "DOCLING_API_TOKEN": TOKEN}
SERVE = REMOTE | {"DOCLING_ADAPTER_UPSTREAM_KIND": "docling-serve"}


@pytest.fixture
def read(monkeypatch):
    monkeypatch.delenv("LIGHTRAG_API_KEY", raising=False)

    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return dotenv_values(stream=io.StringIO("\n".join(lightrag_env.lines(None))))

    return read


def test_by_default_lightrag_sends_its_documents_here_and_is_closed_to_strangers(read):
    given = read()
    assert given["DOCLING_ENDPOINT"] == "http://127.0.0.1:8000"
    assert given["LIGHTRAG_PARSER"] == "*:docling-P"
    suffixes = set(given["DOCLING_ADDITIONAL_SUFFIXES"].split(","))
    assert suffixes >= {"eml", "msg", "odt", "ods", "odp", "csv", "epub", "htm", "tif"}
    assert suffixes.isdisjoint({"txt", "rtf", "xml", "json", "tex"})
    assert (given["HOST"], given["WHITELIST_PATHS"]) == ("127.0.0.1", "/health")
    assert given["CORS_ORIGINS"] == ""
    assert len(given["LIGHTRAG_API_KEY"]) >= 32
    assert given["LIGHTRAG_API_KEY"] != read()["LIGHTRAG_API_KEY"]


@pytest.mark.parametrize(
    ("host", "url"),
    [("0.0.0.0", "http://127.0.0.1:9"), ("::", "http://[::1]:9"), ("ingest", "http://ingest:9")],
)
def test_the_endpoint_is_one_that_can_be_called(read, host, url):
    assert read(DOCLING_ADAPTER_HOST=host, DOCLING_ADAPTER_PORT="9")["DOCLING_ENDPOINT"] == url


@pytest.mark.parametrize(
    ("variables", "at_once"),
    [
        ({}, 1),
        (REMOTE, 1),
        (SERVE, 6),
        ({"DOCLING_CONCURRENCY": "2"}, 2),
        ({"DOCLING_CONCURRENCY": "9"}, 6),
    ],
)
def test_parsers_size_and_polls_follow_the_settings(read, variables, at_once):
    given = read(
        DOCLING_ADAPTER_MAX_JOBS="6",
        DOCLING_MAX_FILE_SIZE="2 MB",
        DOCLING_INFERENCE_TIMEOUT_SECONDS="1h",
        DOCLING_ADAPTER_OUTAGE_WAIT_SECONDS="5h",
        **variables,
    )
    assert given["MAX_PARALLEL_PARSE_DOCLING"] == str(at_once)
    assert given["MAX_UPLOAD_SIZE"] == "2000000"
    hours = int(given["DOCLING_MAX_POLLS"]) * int(given["DOCLING_POLL_INTERVAL_SECONDS"]) / 3600
    assert hours > 5 + 6 / at_once
    assert TOKEN not in str(given)


@pytest.mark.parametrize("key", ["plain", "a b #c", "it's", 'say "x"!', r"back\n\\'", "$HOME"])
def test_a_key_that_is_set_is_kept_exactly(read, key):
    assert read(LIGHTRAG_API_KEY=key)["LIGHTRAG_API_KEY"] == key


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LIGHTRAG_API_KEY", TOKEN),
        ("LIGHTRAG_API_KEY", "SECRET\nHOST=0.0.0.0"),
        ("LIGHTRAG_API_KEY", "${SECRET}"),
        ("DOCLING_ADAPTER_PORT", "0"),
    ],
)
def test_what_lightrag_must_not_get_is_named_and_not_quoted(read, name, value):
    with pytest.raises(SetupError, match=name) as refusal:
        read(**REMOTE, **{name: value})
    assert "SECRET" not in str(refusal.value)


def test_added_to_a_file_it_keeps_the_key_and_the_last_line(tmp_path, monkeypatch):
    monkeypatch.delenv("LIGHTRAG_API_KEY", raising=False)
    file = tmp_path / ".env"
    file.write_text("HOST=0.0.0.0\r\nLIGHTRAG_API_KEY = 'mine' # ours\r\nLLM_MODEL=small")
    printed = run("lightrag-env", "--env-file", file, adapter_port=8001).stdout
    with file.open("a") as appended:
        appended.write(printed)
    given = dotenv_values(file)
    assert (given["LIGHTRAG_API_KEY"], given["LLM_MODEL"]) == ("mine", "small")
    assert (given["HOST"], given["DOCLING_ENDPOINT"]) == ("127.0.0.1", "http://127.0.0.1:8001")
