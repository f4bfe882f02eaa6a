"""`lightrag-env`: the lines for the `.env` of a LightRAG that runs beside the adapter."""

import re
import secrets
from pathlib import Path

from pydantic import SecretStr

from trio_adapter.causes.errors import SetupError
from trio_adapter.commands.address import url_of
from trio_adapter.commands.for_lightrag import POLL_SECONDS, variables_for
from trio_adapter.settings import Settings, Variables, fits_a_header


class Key(Variables):
    lightrag_api_key: SecretStr | None = None


def lines(env_file: Path | None) -> list[str]:
    settings = Settings.load(env_file)
    if settings.adapter_port == 0:
        raise SetupError("DOCLING_ADAPTER_PORT: LightRAG needs a fixed port, not 0")
    variables = variables_for(settings, url_of(settings)) | {
        "DOCLING_POLL_INTERVAL_SECONDS": POLL_SECONDS,
        "LIGHTRAG_PARSER": "*:docling-P",
        # Its cache of results notices neither another Docling nor a newer adapter.
        "LIGHTRAG_FORCE_REPARSE_DOCLING": "true",
        "HOST": "127.0.0.1",
        "LIGHTRAG_API_KEY": _quoted(_key(env_file, settings)),
        # By default its chat routes need no key, and any web site may read its answers.
        "WHITELIST_PATHS": "/health",
        "CORS_ORIGINS": "",
    }
    # The empty line is for a file that these are added to, whose last line may have no end.
    return ["", *(f"{name}={value}" for name, value in variables.items())]


def _key(env_file: Path | None, settings: Settings) -> str:
    chosen = Key.load(env_file).lightrag_api_key
    if chosen is None:
        return secrets.token_hex(32)
    key = chosen.get_secret_value()
    if key == settings.token:
        raise SetupError("LIGHTRAG_API_KEY: choose another than Docling's token, or unset it")
    # LightRAG would take "${" for the start of a variable, however it is quoted.
    if not fits_a_header(key) or "${" in key:
        raise SetupError("LIGHTRAG_API_KEY: the key must be one line of ASCII, without ${")
    return key


def _quoted(text: str) -> str:
    """As python-dotenv reads it, with which LightRAG loads the file."""
    if re.fullmatch(r"[\w.+/=-]+", text):
        return text
    escaped = re.sub(r"['\\]", r"\\\g<0>", text)
    return f"'{escaped}'"
