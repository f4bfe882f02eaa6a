"""`compose-env`: the variables that compose.yml needs for a choice of sources."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from pydantic import Field

from trio_adapter.settings import AnySpelling, Kind, SpoolLimits, Variables
from trio_adapter.units import MIB

ADAPTER_URL = "http://docling-lightrag-adapter:8000"
TMPFS_STEP = 256 * MIB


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


def variables(env_file: Path | None) -> dict[str, object]:
    sources, limits = Sources.load(env_file), SpoolLimits.load(env_file)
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
    return {
        "DOCLING_ADAPTER_SCALE": int(adapter_runs),
        "DOCLING_ADAPTER_UPSTREAM_KIND": kind if adapter_runs else "",
        "DOCLING_ADAPTER_UPSTREAM_ENDPOINT": endpoint if adapter_runs else "",
        "LIGHTRAG_DOCLING_ENDPOINT": ADAPTER_URL if adapter_runs else "",
        "DOCLING_ADAPTER_TMPFS_SIZE": f"{_tmpfs_size(limits) // MIB}m",
        "LIGHTRAG_SCALE": int(lightrag_runs),
        "COMPOSE_PROFILES": profile if adapter_runs else "",
    }


def _tmpfs_size(limits: SpoolLimits) -> int:
    """Always more than is needed: the spool shares /tmp. Unused tmpfs costs no memory."""
    return math.ceil((limits.spool_needed + 16 * MIB) / TMPFS_STEP) * TMPFS_STEP
