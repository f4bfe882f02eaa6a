"""Checks the spool and a remote Docling, without disturbing an adapter that is using them."""

import shutil
from typing import cast

from trio_adapter.errors import SetupError
from trio_adapter.settings import Kind, Settings
from trio_adapter.spool import root as spool_root
from trio_adapter.units import MIB
from trio_adapter.upstream.docling_serve import POLL_ROUTE
from trio_adapter.upstream.kinds import REMOTES, open_upstream
from trio_adapter.upstream.protocol import Interruption
from trio_adapter.upstream.remote import Remote

ANSWER_SECONDS = 10
ENDPOINT = "DOCLING_ADAPTER_UPSTREAM_ENDPOINT"


def without_waiting(settings: Settings) -> Settings:
    """An operator at a terminal wants to hear of an outage, and needs one worker at most."""
    return settings.model_copy(update={"adapter_outage_wait_seconds": 0, "concurrency": 1})


async def check_spool(settings: Settings) -> str:
    """Locks, creates and deletes nothing, so it is safe beside a running adapter."""
    root = settings.adapter_spool_root
    with spool_root.naming_the_variable(root):
        if root.exists():
            spool_root.require_trusted_owner(root)
        place = next(path for path in [root, *root.absolute().parents] if path.exists())
        room = shutil.disk_usage(place).free + spool_root.bytes_held_by_jobs(root)
        spool_root.require_room(settings, place, room)
    return f"{root} has {room // MIB} MiB for the {settings.spool_needed // MIB} MiB needed"


async def check_ready(settings: Settings) -> str:
    status = await _ask(settings, "GET", REMOTES[settings.kind].HEALTH_ROUTE)
    if status == 503:
        raise SetupError(f"Docling is not ready yet. Wait, read its own log, or check {ENDPOINT}")
    if status != 200:
        raise _wrong_server(settings, status)
    return f"{settings.adapter_upstream_endpoint} is ready"


async def check_token(settings: Settings) -> str:
    """Both servers check the token first, so a harmless refusal of the rest shows it passed."""
    if settings.kind is Kind.ATLAS:
        status, passed = (
            await _ask(settings, "POST", REMOTES[Kind.ATLAS].SUBMIT_ROUTE),
            {400, 422, 429},
        )
    else:
        status, passed = await _ask(settings, "GET", POLL_ROUTE + "doctor"), {404}
    if status in {401, 403}:
        problem = "refuses the token" if settings.token else "demands a token"
        raise SetupError(f"Docling {problem}. Set {settings.token_variable} to Docling's own")
    if status == 503 and settings.kind is Kind.ATLAS:
        raise SetupError("Atlas has no token itself. Set DOCLING_API_TOKEN on its side too")
    if status not in passed:
        raise _wrong_server(settings, status)
    return "accepted" if settings.token else "none is set, and Docling asks for none"


async def _ask(settings: Settings, method: str, route: str) -> int:
    async with open_upstream(without_waiting(settings)) as upstream:
        try:
            remote = cast(Remote, upstream.docling)
            async with remote.call(method, route, silence=ANSWER_SECONDS) as answer:
                return answer.status
        except Interruption as interruption:
            reason = interruption.failure.detail  # ours or the system's, never Docling's
    raise SetupError(
        f"{settings.adapter_upstream_endpoint} is unreachable ({reason})."
        f" Start Docling, or change {ENDPOINT}"
    )


def _wrong_server(settings: Settings, status: int) -> SetupError:
    return SetupError(
        f"the server answers {status}, which {settings.kind} would not."
        f" Check {ENDPOINT} and DOCLING_ADAPTER_UPSTREAM_KIND"
    )
