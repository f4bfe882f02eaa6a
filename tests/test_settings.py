import os
from pathlib import Path

import pytest

from trio_adapter.causes.errors import SetupError
from trio_adapter.patience import patience_with, shortfalls
from trio_adapter.settings import Kind, Settings
from trio_adapter.units import MIB


@pytest.fixture
def load(monkeypatch):
    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"DOCLING_{name.upper()}", str(value))
        return Settings.load()

    return load


def test_the_defaults(load):
    settings = load(max_file_size="", adapter_upstream_endpoint="  ", api_token='""')
    assert (settings.kind, settings.token, settings.turns) == (Kind.LOCAL, "", 1)
    assert (settings.max_file_size, settings.adapter_max_result_bytes) == (52428800, 104857600)
    assert settings.spool_needed == (2 * 150 + 64) * MIB
    assert (settings.adapter_host, settings.adapter_port) == ("127.0.0.1", 8000)


def test_a_small_result_limit_still_leaves_room_for_two_uploads(load):
    assert load(adapter_max_result_bytes=1, adapter_max_jobs=3).spool_needed == (3 * 101 + 64) * MIB


@pytest.mark.parametrize(
    ("typed", "size"),
    [("1024", 1024), (" 50 mib ", 50 * MIB), ("'1.5GiB'", 1536 * MIB), ("50MB", 5 * 10**7)],
)
def test_sizes(load, typed, size):
    assert load(max_file_size=typed).max_file_size == size


@pytest.mark.parametrize(
    ("typed", "seconds"), [("0.25", 0.25), ("90 S\r", 90), ("15min", 900), ("500ms", 0.5)]
)
def test_seconds(load, typed, seconds):
    assert load(upload_timeout_seconds=typed).upload_timeout_seconds == seconds


@pytest.mark.parametrize("typed", ["0", "off", "OFF "])
def test_abandonment_can_be_turned_off(load, typed):
    assert load(adapter_abandon_after_seconds=typed).adapter_abandon_after_seconds == 0


def test_the_kind_and_its_concurrency(load):
    assert load(adapter_upstream_endpoint="HTTP://Docling:8000/").kind is Kind.ATLAS
    assert load(adapter_upstream_kind=" Docling_Serve", adapter_max_jobs=7).turns == 7
    assert load(concurrency=3).turns == 3


def test_a_token_file_as_windows_saves_it(load, tmp_path):
    file = tmp_path / "token"
    file.write_bytes(b"\xef\xbb\xbf SECRET \r\n")
    settings = load(api_token_file=file)
    assert settings.token == "SECRET"
    assert "SECRET" not in repr(settings)
    with pytest.raises(SetupError, match="set only one"):
        load(api_token="another")


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *[("max_file_size", typed) for typed in ("0", "-1", "50m", "1,5MiB", "1.024", "SECRET")],
        *[("inference_timeout_seconds", typed) for typed in ("0", "nan", "inf", "1,5", "5 years")],
        ("adapter_max_jobs", "0"),
        ("concurrency", "1.5"),
        ("adapter_port", "70000"),
        ("adapter_port", "http://SECRET:8000"),
        ("adapter_log_file_names", "SECRET"),
        ("adapter_spool_root", "~SECRET/spool"),
        ("adapter_upstream_kind", "SECRET"),
        ("adapter_upstream_endpoint", "docling:8000"),
        ("adapter_upstream_endpoint", "http://user:SECRET@docling"),
        ("api_token", "SECRET\nInjected: header"),
        ("api_token", "SECRET-é"),
        ("api_token_file", "/nowhere/SECRET"),
        ("adapter_log_format", "SECRET"),
        ("adapter_log_level", "SECRET"),
        *[
            ("adapter_upstream_options", typed)
            for typed in ("SECRET", "a=", '{"SECRET"', "[1]", "a=1,To_Formats=SECRET", "files=x")
        ],
    ],
)
def test_a_bad_value_gets_one_line_that_names_the_variable_and_not_the_value(load, name, typed):
    with pytest.raises(SetupError, match=rf"^DOCLING_{name.upper()}: [^\n]+$") as error:
        load(**{name: typed})
    assert "SECRET" not in str(error.value)


def test_the_port_that_kubernetes_sets_is_ignored_with_one_warning(load, caplog):
    assert load(adapter_port="tcp://10.96.0.7:80").adapter_port == 8000
    assert load(adapter_port="80").adapter_port == 80
    [warning] = caplog.records
    assert (warning.name, warning.levelname) == ("trio_adapter", "WARNING")
    assert warning.getMessage().startswith("DOCLING_ADAPTER_PORT")


def test_a_remote_kind_needs_an_endpoint(load):
    with pytest.raises(SetupError, match="DOCLING_ADAPTER_UPSTREAM_ENDPOINT"):
        load(adapter_upstream_kind="atlas")


@pytest.mark.parametrize(
    "typed",
    [
        "do_ocr=true,ocr_lang=de,ocr_lang=en,images_scale=1.5",
        "DO_OCR = true; ocr_lang='de'  ocr_lang=en & images_scale=1.5,",
        """'{"do_ocr": true, "ocr_lang": ["de", "en"], "images_scale": 1.5}' """,
        'do_ocr=true,{"ocr_lang": ["de", "en"], "images_scale": 1.5}',
    ],
)
def test_upstream_options(load, typed):
    assert load(adapter_upstream_options=typed).adapter_upstream_options == [
        ("do_ocr", "true"),
        ("ocr_lang", "de"),
        ("ocr_lang", "en"),
        ("images_scale", "1.5"),
    ]


def test_patience_changes_defaults_and_no_variable_that_is_set(load):
    def waits(is_patient=True):
        patience = patience_with(load(), is_patient)
        return patience.slot_wait, patience.abandon_after, patience.attempts

    assert waits(is_patient=False) == (0, 0, 3)
    assert waits() == (100, 60, 3)  # the local Docling has no other callers
    load(adapter_upstream_endpoint="http://docling", adapter_admission_wait_seconds="")
    assert waits() == (100, 60, 18)  # 17 pauses of 2, 10, 50, 60... make 902 s
    load(inference_timeout_seconds="1h")
    assert waits()[2] == 63
    load(adapter_admission_wait_seconds=0, adapter_upstream_max_attempts=3)
    assert waits() == (0, 60, 3)
    load(adapter_admission_wait_seconds=7)
    assert waits(is_patient=False) == (7, 0, 3)


def test_only_a_variable_that_gives_lightrag_less_is_warned_of(load):
    assert not list(shortfalls(load(adapter_upstream_max_attempts=3)))
    settings = load(adapter_upstream_endpoint="http://docling", adapter_admission_wait_seconds=110)
    [sentence] = shortfalls(settings)
    assert sentence.startswith("DOCLING_ADAPTER_UPSTREAM_MAX_ATTEMPTS=3 gives LightRAG less")


def test_an_env_file_that_would_not_be_read_is_refused(tmp_path):
    (tmp_path / "utf-16").write_text("DOCLING_CONCURRENCY=2", "utf-16")
    for file, advice in [(Path(os.devnull), "regular file"), (tmp_path / "utf-16", "UTF-8")]:
        with pytest.raises(SetupError, match=advice):
            Settings.load(file)
