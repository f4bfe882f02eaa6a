"""Checks the spool and a remote Docling, without disturbing an adapter that is using them."""

import shutil
from collections.abc import Awaitable, Callable
from typing import cast

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.errors import SetupError
from trio_adapter.settings import Settings
from trio_adapter.spool import root as spool_root
from trio_adapter.units import MIB
from trio_adapter.upstream.kinds import open_upstream
from trio_adapter.upstream.outages.facts import Fact, News
from trio_adapter.upstream.protocol import Setback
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
    async def ask_for_health(remote: Remote) -> None:
        async with remote.call(remote.HEALTH_ROUTE) as answer:
            if answer.status != 200:
                raise Setback(Fact(News.LOST, status=answer.status))

    if (fact := await setback_of(ask_for_health, settings)) is None:
        return f"{settings.adapter_upstream_endpoint} is ready"
    if fact.status == 503:
        raise SetupError(f"Docling is not ready yet. Wait, read its own log, or check {ENDPOINT}")
    raise _no_docling(settings, fact)


async def check_token(settings: Settings) -> str:
    """Sends the trial document. Both servers check the token first, so "busy" will do too."""
    fact = await setback_of(lambda remote: remote.send_trial(), settings)
    if fact and fact.news is News.DENIED:
        problem = "refuses the token" if settings.token else "demands a token"
        raise SetupError(f"Docling {problem}. Set {settings.token_variable} to Docling's own")
    if fact and fact.cause is errors.CredentialRefused:
        raise SetupError("Atlas has no token itself. Set DOCLING_API_TOKEN on its side too")
    if fact and not fact.is_sure:
        raise _no_docling(settings, fact)
    return "accepted" if settings.token else "none is set, and Docling asks for none"


async def setback_of(call: Callable[[Remote], Awaitable[None]], settings: Settings) -> Fact | None:
    async with open_upstream(without_waiting(settings)) as upstream:
        with trio.move_on_after(ANSWER_SECONDS):
            try:
                await call(cast(Remote, upstream.docling))
            except Setback as setback:
                return setback.fact
            return None
    return Fact(News.UNANSWERED, detail="silent for too long")


def _no_docling(settings: Settings, fact: Fact) -> SetupError:
    if fact.status:
        return SetupError(
            f"the server answers {fact.status}, which {settings.kind} would not."
            f" Check {ENDPOINT} and DOCLING_ADAPTER_UPSTREAM_KIND"
        )
    return SetupError(  # with no answer, the detail is ours or the system's, never Docling's
        f"{settings.adapter_upstream_endpoint} is unreachable ({fact.detail})."
        f" Start Docling, or change {ENDPOINT}"
    )
