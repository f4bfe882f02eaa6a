"""`compose-env`: the variables that compose.yml needs for a choice of sources."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import click
from pydantic import Field

from trio_adapter.commands.for_lightrag import variables_for
from trio_adapter.jobs.preparers import adapters_own_memory, enough_memory
from trio_adapter.settings import (
    AnySpelling,
    Count,
    Kind,
    SecondsOrOff,
    Settings,
    SpoolLimits,
    Timeout,
    Variables,
)
from trio_adapter.units import MIB

ADAPTER_URL = "http://docling-lightrag-adapter:8000"
DEFAULTS = Settings.model_construct()
SIZE_STEP = 256 * MIB
ATLAS_LONGEST_TIMEOUT = 3600
# LightRAG's other bindings need no key, or have credentials of another kind.
BINDINGS_WITH_KEY = {"openai", "azure-openai", "gemini", "jina", "voyageai"}
# compose.yml cannot compare values, so it passes false on like true, as the operator's own option.
FORCED_OCR_IS_FORBIDDEN = (
    "DOCLING_FORCE_OCR: remove this line. With false, a PDF whose text is garbled gets no OCR."
)


class LightragSource(StrEnum):
    CONTAINER = "container"
    LOCALHOST = "localhost"
    DISABLED = "disabled"


class DoclingSource(StrEnum):
    SERVE = "docling-serve"
    GPU = "docling-container-gpu"
    LOCALHOST = "docling-localhost"
    DISABLED = "disabled"


class Sources(Variables):
    lightrag_source: Annotated[LightragSource, AnySpelling] = LightragSource.CONTAINER
    doc_processor_source: Annotated[DoclingSource, AnySpelling] = DoclingSource.SERVE
    docling_localhost_port: Annotated[int, Field(ge=1, le=65535)] = 18159
    # The one printed line that is also a choice. A 0 is left from a time with no adapter.
    docling_adapter_scale: Annotated[int, Field(ge=0)] = 1
    docling_force_ocr: bool | None = None
    llm_binding: Annotated[str, AnySpelling] = "openai"
    embedding_binding: Annotated[str, AnySpelling] = "openai"


class Limits(SpoolLimits):
    """Only these of the settings are read, as the file's own upstream may be out of date."""

    concurrency: Count | None = None
    inference_timeout_seconds: Timeout = DEFAULTS.inference_timeout_seconds
    adapter_outage_wait_seconds: SecondsOrOff = DEFAULTS.adapter_outage_wait_seconds


def variables(env_file: Path | None) -> dict[str, object]:
    sources, limits = Sources.load(env_file), Limits.load(env_file)
    kind, endpoint, profile = {
        DoclingSource.SERVE: (Kind.DOCLING_SERVE, "http://docling-serve:5001", "docling-serve"),
        DoclingSource.GPU: (Kind.ATLAS, "http://docling-gpu:8000", "docling-gpu"),
        DoclingSource.LOCALHOST: (
            Kind.ATLAS,
            f"http://host.docker.internal:{sources.docling_localhost_port}",
            "",
        ),
        DoclingSource.DISABLED: ("", "", ""),
    }[sources.doc_processor_source]
    lightrag_runs = sources.lightrag_source is LightragSource.CONTAINER
    adapter_runs = lightrag_runs and bool(endpoint)
    if adapter_runs and profile == "docling-gpu":
        _warn_of_a_shorter_timeout(limits)
    if sources.docling_force_ocr is False:
        click.echo(FORCED_OCR_IS_FORBIDDEN, err=True)
    settings = DEFAULTS.model_copy(update={**dict(limits), "adapter_upstream_kind": kind})
    for_lightrag = variables_for(settings, ADAPTER_URL)
    keyed = BINDINGS_WITH_KEY if lightrag_runs else set()
    return {
        "DOCLING_ADAPTER_SCALE": max(1, sources.docling_adapter_scale) if adapter_runs else 0,
        "DOCLING_ADAPTER_UPSTREAM_KIND": kind if adapter_runs else "",
        "DOCLING_ADAPTER_UPSTREAM_ENDPOINT": endpoint if adapter_runs else "",
        "DOCLING_ADAPTER_TMPFS_SIZE": f"{_tmpfs_size(limits) // MIB}m",
        "LIGHTRAG_SCALE": int(lightrag_runs),
        "COMPOSE_PROFILES": profile if adapter_runs else "",
        "DOCLING_ADAPTER_MEMORY_LIMIT": f"{_memory_limit(limits) // MIB}m",
        **{f"LIGHTRAG_{name}": each if adapter_runs else "" for name, each in for_lightrag.items()},
        "DOCLING_ATLAS_MAX_FILE_SIZE": limits.max_file_size,
        "DOCLING_ATLAS_TIMEOUT_SECONDS": min(
            math.ceil(limits.inference_timeout_seconds), ATLAS_LONGEST_TIMEOUT
        ),
        "LIGHTRAG_IS_OFF": "" if lightrag_runs else "yes",
        "LLM_NEEDS_KEY": "yes" if sources.llm_binding in keyed else "",
        "EMBEDDING_NEEDS_KEY": "yes" if sources.embedding_binding in keyed else "",
    }


def _warn_of_a_shorter_timeout(limits: Limits) -> None:
    if limits.inference_timeout_seconds > ATLAS_LONGEST_TIMEOUT:
        click.echo(
            "DOCLING_INFERENCE_TIMEOUT_SECONDS: Atlas ends a conversion after "
            f"{ATLAS_LONGEST_TIMEOUT} s at most, so it is given that.",
            err=True,
        )


def _tmpfs_size(limits: Limits) -> int:
    """Always more than is needed: the spool shares /tmp. Unused tmpfs costs no memory."""
    return _rounded_up(limits.spool_needed + 16 * MIB)


def _memory_limit(limits: Limits) -> int:
    """A full tmpfs, the process, each job's buffers, and the children that prepare documents."""
    return _rounded_up(_tmpfs_size(limits) + adapters_own_memory(limits) + enough_memory(limits))


def _rounded_up(size: int) -> int:
    return math.ceil(size / SIZE_STEP) * SIZE_STEP
