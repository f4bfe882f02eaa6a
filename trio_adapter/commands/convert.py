"""`convert`: sends documents through a running adapter, one after another."""

import secrets
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import httpx

from trio_adapter.settings import Address

POLL_SECONDS = 1
PATIENCE_SECONDS = 30 * 60  # an unclaimed job gives its slot back within the default deadlines
SLOWEST_RESUBMIT = 10


class NotConverted(Exception):
    """The cause, as a sentence."""


def run(files: Sequence[Path], url: str | None, output: Path) -> bool:
    """True if every document was converted."""
    files = list(dict.fromkeys(files))
    for name, count in Counter(file.name for file in files).items():
        if count > 1:
            raise click.UsageError(f"{count} of the files would be written to {name}.zip")
    try:
        output.mkdir(parents=True, exist_ok=True)
        client = httpx.Client(
            base_url=_base_url(url), timeout=httpx.Timeout(300, connect=10), trust_env=False
        )
    except OSError as error:
        raise click.BadParameter(str(error.strerror), param_hint="--output") from None
    except httpx.InvalidURL as error:
        raise click.BadParameter(str(error), param_hint="--url") from None
    with client:
        converted = [_try_to_convert(client, file, output / f"{file.name}.zip") for file in files]
    return all(converted)


def _base_url(url: str | None) -> str:
    if url is None:
        return f"http://127.0.0.1:{Address.load().adapter_port}"
    return url.strip() if "://" in url else f"http://{url.strip()}"


def _try_to_convert(client: httpx.Client, file: Path, target: Path) -> bool:
    try:
        _convert(client, file, target)
    except NotConverted as error:
        cause = str(error)
    except httpx.TransportError as error:
        cause = f"No answer from the adapter at {client.base_url} ({type(error).__name__})."
    except OSError as error:
        cause = str(error)
    else:
        click.echo(click.format_filename(target))
        return True
    click.echo(f"{click.format_filename(file)}: {cause}", err=True)
    return False


def _convert(client: httpx.Client, file: Path, target: Path) -> None:
    task_id = None
    try:
        target.exists()  # raises now, not after the conversion, if the name is too long
        status = _submit(client, file)
        task_id = status["task_id"]
        while status["task_status"] in {"pending", "started"}:
            place = status["task_position"]
            _progress(file, f"number {place} in the queue" if place else "converting")
            status = _status(client.get(f"/v1/status/poll/{task_id}?wait={POLL_SECONDS}"))
        if status["task_status"] != "success":
            raise NotConverted(status["error_message"])
        _download(client, task_id, file, target)
    except (KeyboardInterrupt, OSError):
        if task_id is not None:
            with suppress(httpx.TransportError):
                client.delete(f"/v1/tasks/{task_id}", timeout=5)
        raise
    finally:
        _progress(file, None)


def _submit(client: httpx.Client, file: Path) -> Any:
    give_up = time.monotonic() + PATIENCE_SECONDS
    pause = 1
    while True:
        _progress(file, "uploading")
        with file.open("rb") as content:
            part = (click.format_filename(file.name), content)
            response = client.post("/v1/convert/file/async", files={"files": part})
        if response.status_code in {404, 405}:
            raise _no_adapter(response)
        if response.status_code != 429 or time.monotonic() > give_up:
            return _status(response)
        _progress(file, "waiting for a free slot")
        if pause == 1 and not sys.stderr.isatty():
            click.echo(f"{click.format_filename(file)}: waiting for a free slot", err=True)
        time.sleep(pause)
        pause = min(2 * pause, SLOWEST_RESUBMIT)


def _download(client: httpx.Client, task_id: str, file: Path, target: Path) -> None:
    """Under another name until it is whole, so a cut download never passes for a result."""
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("wb") as zip_file, client.stream("GET", f"/v1/result/{task_id}") as got:
            if got.status_code != 200:
                got.read()
                raise _refusal(got)
            for chunk in got.iter_bytes():
                zip_file.write(chunk)
                _progress(file, f"downloading, {got.num_bytes_downloaded // 1024} KiB")
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _status(response: httpx.Response) -> Any:
    with suppress(ValueError, TypeError):
        if response.status_code == 200 and "task_status" in (status := response.json()):
            return status
    raise _refusal(response)


def _refusal(response: httpx.Response) -> NotConverted:
    with suppress(ValueError, LookupError, TypeError):
        return NotConverted(f"{response.json()['detail']} (HTTP {response.status_code})")
    return _no_adapter(response)


def _no_adapter(response: httpx.Response) -> NotConverted:
    return NotConverted(f"That URL is no adapter (HTTP {response.status_code}). Check --url.")


def _progress(file: Path, state: str | None) -> None:
    if sys.stderr.isatty():
        # repr keeps control characters in a name from acting on the terminal.
        line = f"{file.name[:40]!r}: {state}" if state else ""
        click.echo(f"\r\x1b[K{line}", nl=False, err=True)
