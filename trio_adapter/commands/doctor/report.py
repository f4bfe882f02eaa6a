"""Runs the checks and prints a line for each. No line holds the token."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import click

from trio_adapter.causes.errors import SetupError
from trio_adapter.commands.doctor import options, running_adapter, setup, trial
from trio_adapter.patience import shortfalls
from trio_adapter.settings import Kind, Settings

# Returns what it found, or None if there is nothing to check. A fault is a `SetupError`.
Check = Callable[[Settings], Awaitable[str | None]]

# Each is made only if those before it have passed.
DOCLING_CHECKS: dict[Kind, dict[str, Check]] = {
    Kind.LOCAL: {"docling": trial.check_local},
    Kind.ATLAS: {"docling": setup.check_ready, "token": setup.check_token},
    Kind.DOCLING_SERVE: {
        "docling": setup.check_ready,
        "token": setup.check_token,
        "options": options.check_names,
        "pipeline": options.check_pipeline,
    },
}


async def examine(file: Path | None) -> bool:
    """True if every check passed."""
    try:
        settings = Settings.load()
    except SetupError as fault:
        click.echo(f"FAULT settings: {fault}")
        return False
    click.echo(
        f"ok    settings: upstream {settings.kind}, {settings.adapter_max_jobs} slots,"
        f" {settings.turns} at Docling at once"
    )
    for sentence in shortfalls(settings):
        click.echo(f"      warning: {sentence}")
    passes = partial(_report, settings)
    if file is not None:
        return await passes("file", partial(trial.check_file, file))
    spool_is_well = await passes("spool", setup.check_spool)
    docling_is_well = await _docling_passes(settings)
    return await passes("adapter", running_adapter.check) and docling_is_well and spool_is_well


async def _docling_passes(settings: Settings) -> bool:
    for name, check in DOCLING_CHECKS[settings.kind].items():
        if not await _report(settings, name, check):
            return False
    return True


async def _report(settings: Settings, name: str, check: Check) -> bool:
    try:
        if finding := await check(settings):
            click.echo(f"ok    {name}: {finding}")
    except SetupError as fault:
        click.echo(f"FAULT {name}: {fault}")
        return False
    return True
