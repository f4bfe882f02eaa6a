"""`doctor`: says what the terse logs cannot. It never prints the token or Docling's answers."""

import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import httpx
import trio

from trio_adapter.errors import Failure, SetupError
from trio_adapter.settings import Kind, Settings
from trio_adapter.spool import root as spool_root
from trio_adapter.spool.disk import DiskSpool
from trio_adapter.units import MIB
from trio_adapter.upstream.atlas import BUNDLE_ROUTE
from trio_adapter.upstream.attempts import convert
from trio_adapter.upstream.docling_serve import POLL_ROUTE
from trio_adapter.upstream.kinds import make_remote
from trio_adapter.upstream.local.pool import Local, open_local
from trio_adapter.upstream.protocol import Document
from trio_adapter.upstream.turns import Turns

ANSWER_SECONDS = 10
LOCAL_SECONDS = 120
ENDPOINT = "DOCLING_ADAPTER_UPSTREAM_ENDPOINT"


async def examine() -> bool:
    """Print one line for each check. True if all passed."""
    try:
        settings = Settings.load()
    except SetupError as fault:
        click.echo(f"FAULT settings: {fault}")
        return False
    click.echo(
        f"ok    settings: upstream {settings.kind}, {settings.adapter_max_jobs} slots,"
        f" {settings.turns} at Docling at once"
    )
    spool_is_well = await _report("spool", _check_spool, settings)
    if settings.kind is Kind.LOCAL:
        return await _report("docling", _check_local, settings) and spool_is_well
    is_ready = await _report("docling", _check_ready, settings)
    return is_ready and await _report("token", _check_token, settings) and spool_is_well


async def _report(
    name: str, check: Callable[[Settings], Awaitable[str]], settings: Settings
) -> bool:
    try:
        click.echo(f"ok    {name}: {await check(settings)}")
    except SetupError as fault:
        click.echo(f"FAULT {name}: {fault}")
        return False
    return True


async def _check_spool(settings: Settings) -> str:
    """Locks, creates and deletes nothing, so it is safe beside a running adapter."""
    root = settings.adapter_spool_root
    with spool_root.naming_the_variable(root):
        if root.exists():
            spool_root.require_trusted_owner(root)
        place = next(path for path in [root, *root.absolute().parents] if path.exists())
        room = shutil.disk_usage(place).free + spool_root.bytes_held_by_jobs(root)
        spool_root.require_room(settings, place, room)
    return f"{root} has {room // MIB} MiB for the {settings.spool_needed // MIB} MiB needed"


async def _check_local(settings: Settings) -> str:
    async with open_local(settings.model_copy(update={"concurrency": 1})) as local:
        converts = await _converts_a_trial(local, settings)
    if not converts:
        raise SetupError(f"the local Docling does not work. Reinstall the extra, or set {ENDPOINT}")
    return "the local Docling converts; PDF layout and OCR need a full Docling"


async def _converts_a_trial(local: Local, settings: Settings) -> bool:
    async with trio.open_nursery() as errands, Turns(1, LOCAL_SECONDS, errands).take("") as turn:
        with TemporaryDirectory() as folder, trio.move_on_at(turn.deadline), suppress(Failure):
            job = DiskSpool(Path(folder)).new_folder()
            await job.create()
            upload, result = job.upload, job.result
            await upload.write(0, [b"# Doctor\n\nA trial document.\n"])
            await convert("trial", local, Document("trial.md", upload, []), result, turn, settings)
            return True
    return False


async def _check_ready(settings: Settings) -> str:
    status = await _ask(settings, "GET", "/health" if settings.kind is Kind.ATLAS else "/ready")
    if status == 503:
        raise SetupError(f"Docling is not ready yet. Wait, read its own log, or check {ENDPOINT}")
    if status != 200:
        raise _wrong_server(settings, status)
    return f"{settings.adapter_upstream_endpoint} is ready"


async def _check_token(settings: Settings) -> str:
    """Both servers check the token first, so a harmless refusal of the rest shows it passed."""
    if settings.kind is Kind.ATLAS:
        status, passed = await _ask(settings, "POST", BUNDLE_ROUTE), {400, 422, 429}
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
    client = make_remote(settings).client
    try:
        with trio.fail_after(ANSWER_SECONDS):
            async with client, client.stream(method, route) as response:
                return response.status_code
    except trio.TooSlowError:
        reason = f"silent for {ANSWER_SECONDS} s"
    except httpx.ConnectError as error:
        reason = str(error)  # ours or the system's: nothing has been sent or received
    except httpx.TransportError as error:
        reason = type(error).__name__
    raise SetupError(
        f"{settings.adapter_upstream_endpoint} is unreachable ({reason})."
        f" Start Docling, or change {ENDPOINT}"
    )


def _wrong_server(settings: Settings, status: int) -> SetupError:
    return SetupError(
        f"the server answers {status}, which {settings.kind} would not."
        f" Check {ENDPOINT} and DOCLING_ADAPTER_UPSTREAM_KIND"
    )
