"""The `DOCLING_*` variables."""

import json
import logging
import re
from enum import StrEnum
from pathlib import Path
from tempfile import gettempdir
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from trio_adapter.causes.errors import SetupError
from trio_adapter.units import GIB, MIB, parse_seconds, parse_size

DEFAULT_PORT = 8000
FRAMING_ALLOWANCE = MIB
SPOOL_RESERVE = 64 * MIB
BACKOFF_GROWTH = 5
LONGEST_BACKOFF = 60
# LightRAG needs these as the adapter sends them, and the time-out must fit our own deadline.
RESERVED_OPTIONS = frozenset(
    {"file", "files", "target_type", "to_formats", "image_export_mode", "document_timeout"}
)


class Kind(StrEnum):
    ATLAS = "atlas"
    DOCLING_SERVE = "docling-serve"
    LOCAL = "local"


class Recovery(StrEnum):
    """How much of what LightRAG would skip is put where it looks."""

    OFF = "off"
    VISIBLE = "visible"
    ALL = "all"


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


class LogLevel(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARN = "warn"
    WARNING = "warning"
    ERROR = "error"
    CRITICAL = "critical"


def _at_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("no such user after ~; for your own home, write ~/") from None


def _with_scheme(text: str) -> str:
    if not str(text).lower().startswith(("http://", "https://")):
        raise ValueError("start it with http:// or https://")
    return text


def _plain_url(url: HttpUrl) -> HttpUrl:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("write the URL without a user, password, query or fragment")
    return url


def _unless_from_kubernetes(port: object) -> object:
    if not str(port).startswith("tcp://"):
        return port
    logging.getLogger("trio_adapter").warning(
        "DOCLING_ADAPTER_PORT holds the address that Kubernetes sets for a Service named"
        " docling-adapter, so the port is %d",
        DEFAULT_PORT,
    )
    return DEFAULT_PORT


def _form_fields(text: str) -> list[tuple[str, str]]:
    """`name=value` pairs, a JSON object, or both in that order, as compose.yml can give them.

    A list stands for a field that is repeated.
    """
    plain, *objects = re.split(r"(?:^|(?<=\w),\s*)(?=\{)", text, maxsplit=1)
    pairs: list[tuple[str, object]] = []
    for pair in re.split(r"[,;&\s]+(?=[\w-]+\s*=)", plain.strip(",;& ")) if plain else []:
        name, _, value = pair.partition("=")
        pairs.append((name, value.strip().strip("\"'")))
    for name, value in json.loads(objects[0]).items() if objects else []:
        pairs += [(name, each) for each in (value if isinstance(value, list) else [value])]
    fields = [
        (name.strip().lower(), value if isinstance(value, str) else json.dumps(value))
        for name, value in pairs
    ]
    for name, value in fields:
        if not (name.isidentifier() and value):
            raise ValueError("write name=value pairs with commas between them, or a JSON object")
        if name in RESERVED_OPTIONS:
            raise ValueError(f"the adapter sets {name} itself; leave it out")
    return fields


# "Docling_Serve" and "docling serve" both mean "docling-serve".
AnySpelling = BeforeValidator(lambda text: re.sub(r"[\s_]+", "-", text).lower())
Size = Annotated[int, BeforeValidator(parse_size), Field(gt=0)]
Seconds = Annotated[float, BeforeValidator(parse_seconds)]
SecondsOrOff = Annotated[Seconds, BeforeValidator(lambda text: re.sub("(?i)^off$", "0", str(text)))]
Timeout = Annotated[Seconds, Field(gt=0)]
Count = Annotated[int, Field(ge=1)]
Port = Annotated[int, Field(ge=0, le=65535), BeforeValidator(_unless_from_kubernetes)]
Endpoint = Annotated[HttpUrl, BeforeValidator(_with_scheme), AfterValidator(_plain_url)]
Options = Annotated[list[tuple[str, str]], NoDecode, BeforeValidator(_form_fields)]
UserPath = Annotated[Path, AfterValidator(_at_home)]


class Variables(BaseSettings):
    """Variables as people write them: padded, quoted, or empty for unset."""

    model_config = SettingsConfigDict(env_file_encoding="utf-8-sig", extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: dict[str, Any]) -> dict[str, Any]:
        tidied = {}
        for name, value in given.items():
            if isinstance(value, str):
                # `docker run --env-file` leaves quotes in place.
                value = re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip()).strip()
            if value != "":
                tidied[name] = value
        return tidied

    @classmethod
    def load(cls, env_file: Path | None = None) -> Self:
        if env_file and not env_file.is_file():  # pydantic would skip it without a word
            raise SetupError(f"{env_file}: give a regular file, not a pipe or a device")
        try:
            return cls(_env_file=env_file)
        except UnicodeDecodeError:
            raise SetupError(f"{env_file}: save the file as UTF-8") from None
        except ValidationError as error:
            # Pydantic's own text would quote the value, which may be a secret.
            first = error.errors()[0]
            variable = f"{cls.model_config['env_prefix']}{first['loc'][0]}".upper()
            raise SetupError(f"{variable}: {first['msg'].removeprefix('Value error, ')}") from None


class SpoolLimits(Variables):
    """The settings that decide how much spool is needed."""

    model_config = SettingsConfigDict(env_prefix="DOCLING_")

    max_file_size: Size = 50 * MIB
    adapter_max_result_bytes: Size = 100 * MIB
    adapter_max_jobs: Count = 2

    @property
    def slot_share(self) -> int:
        return max(
            2 * self.max_file_size + FRAMING_ALLOWANCE,
            self.max_file_size + self.adapter_max_result_bytes,
        )

    @property
    def spool_needed(self) -> int:
        return self.adapter_max_jobs * self.slot_share + SPOOL_RESERVE


class Address(Variables):
    """Where the adapter listens."""

    model_config = SettingsConfigDict(env_prefix="DOCLING_")

    adapter_host: str = "127.0.0.1"
    adapter_port: Port = DEFAULT_PORT


class Logging(Variables):
    model_config = SettingsConfigDict(env_prefix="DOCLING_")

    adapter_log_format: Annotated[LogFormat, AnySpelling] = LogFormat.TEXT
    adapter_log_level: Annotated[LogLevel, AnySpelling] = LogLevel.INFO
    adapter_log_file_names: bool = False


class Settings(SpoolLimits, Address, Logging):
    adapter_upstream_endpoint: Endpoint | None = None
    adapter_upstream_kind: Annotated[Kind, AnySpelling] | None = None
    adapter_upstream_options: Options = Field(default=[], validate_default=False)
    api_token: SecretStr | None = None
    api_token_file: UserPath | None = None
    concurrency: Count | None = None
    adapter_upstream_backoff_seconds: Seconds = 2

    # The defaults of these three depend on the client, and stand in `patience.py`.
    adapter_upstream_max_attempts: Count | None = None
    adapter_admission_wait_seconds: SecondsOrOff | None = None
    adapter_abandon_after_seconds: SecondsOrOff | None = None

    adapter_outage_wait_seconds: SecondsOrOff = 600
    upload_timeout_seconds: Timeout = 120
    inference_timeout_seconds: Timeout = 900
    adapter_result_ttl_seconds: Timeout = 900
    adapter_download_timeout_seconds: Timeout = 300

    adapter_recover_text: Annotated[Recovery, AnySpelling] = Recovery.VISIBLE
    adapter_local_max_memory: Size | None = None
    adapter_max_inflated_bytes: Size | None = None
    adapter_max_connections: Count = 4096
    adapter_spool_root: UserPath = Field(
        default_factory=lambda: Path(gettempdir(), "docling-adapter")
    )

    @model_validator(mode="after")
    def _settle(self) -> Self:
        if self.kind is not Kind.LOCAL and self.adapter_upstream_endpoint is None:
            raise SetupError(f"DOCLING_ADAPTER_UPSTREAM_ENDPOINT: the kind {self.kind} needs it")
        if self.api_token_file is not None:
            if self.api_token is not None:
                raise SetupError("DOCLING_API_TOKEN and DOCLING_API_TOKEN_FILE: set only one")
            try:
                self.api_token = SecretStr(read_token(self.api_token_file))
            except OSError as error:
                raise SetupError(f"DOCLING_API_TOKEN_FILE: {error.strerror}") from None
        if not fits_a_header(self.token):
            raise SetupError(f"{self.token_variable}: the token must be one line of ASCII")
        return self

    @property
    def kind(self) -> Kind:
        implied = Kind.ATLAS if self.adapter_upstream_endpoint else Kind.LOCAL
        return self.adapter_upstream_kind or implied

    @property
    def turns(self) -> int:
        # docling-serve has a queue of its own.
        return self.concurrency or (self.adapter_max_jobs if self.kind is Kind.DOCLING_SERVE else 1)

    def backoff(self, attempt: int) -> float:
        """The pause after that attempt. The exponent is capped so that it cannot overflow."""
        growth: int = BACKOFF_GROWTH ** min(attempt - 1, 20)
        return min(self.adapter_upstream_backoff_seconds * growth, LONGEST_BACKOFF)

    @property
    def inflation_limit(self) -> int:
        return self.adapter_max_inflated_bytes or max(GIB, 2 * self.adapter_max_result_bytes)

    @property
    def token(self) -> str:
        return self.api_token.get_secret_value() if self.api_token else ""

    @property
    def token_variable(self) -> str:
        return "DOCLING_API_TOKEN_FILE" if self.api_token_file else "DOCLING_API_TOKEN"


def read_token(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace").strip()


def fits_a_header(token: str) -> bool:
    return token.isascii() and token.isprintable()
